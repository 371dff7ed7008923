import { setMaxListeners } from "node:events";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { KubedeltaError } from "../../object/errors.js";
import { isObject, type JsonObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import type { Credentials } from "./credentials.js";
import { errorCode, httpFailure, loginFailure, networkFailure, RequestFailure } from "./request-failure.js";
import type { Call, Reply, Transport } from "./transport.js";

export interface Answer {
  readonly body: JsonObject;
  /** The size of the JSON. */
  readonly bytes: number;
}

export interface ApiClient {
  /** @throws RequestFailure once the retries are spent, or KubedeltaError when no credential can be had. */
  get(path: string, accept?: string): Promise<Answer>;
  /** A write. It is repeated only where the server says that it did not act on it. */
  send(path: string, call: Call): Promise<Answer>;
  /** A GET whose answer goes on. It does not queue, and is repeated only for a new credential. @throws as `get` does. */
  open(path: string, accept: string | undefined, signal: AbortSignal): Promise<AsyncIterable<string>>;
  close(): void;
}

export const MAX_IN_FLIGHT = 16;

/** How often a request is repeated for each cause of failure. */
const RETRIES = { throttled: 10, transient: 3, stalled: 1, unauthorized: 1, final: 0 };
type Cause = keyof typeof RETRIES;

interface FailedAttempt {
  readonly cause: Cause;
  readonly failure: RequestFailure;
  readonly retryAfterMs?: number | undefined;
}

const TRANSIENT_CODES = /^(?:ECONNRESET|ECONNREFUSED|ECONNABORTED|EPIPE|EAI_AGAIN|Z_|HPE_)/;
const LONGEST_WAIT_MS = 120_000;

export function createApiClient(
  transport: Transport,
  credentials: Credentials,
  onProgress: (message: string) => void,
): ApiClient {
  const limit = pLimit(MAX_IN_FLIGHT);
  const closing = new AbortController();
  setMaxListeners(MAX_IN_FLIGHT, closing.signal);

  async function attempt(path: string, call: Call): Promise<Answer | FailedAttempt> {
    // A request that is still queued at the end must not run a credential plugin.
    closing.signal.throwIfAborted();
    const credential = await credentials.current();
    closing.signal.throwIfAborted();
    let reply: Reply;
    try {
      reply = await transport.send(path, credential, call);
    } catch (error) {
      if (error instanceof KubedeltaError) throw error;
      return { cause: networkCause(errorCode(error)), failure: networkFailure(error) };
    } finally {
      // A read that was made ahead may outlast its run, which must hear no more of it.
      if (call.method === undefined) closing.signal.throwIfAborted();
    }
    if (reply.status !== 401) {
      credentials.accept(credential);
      return interpret(reply);
    }
    const mayRenew = credentials.reject(credential);
    return { cause: mayRenew ? "unauthorized" : "final", failure: loginFailure(credentials.advice()) };
  }

  // A request keeps its slot while it waits, so that a server which asks for a pause gets fewer requests.
  async function sendWithRetries(path: string, call: Call): Promise<Answer> {
    const spent = new Map<Cause, number>();
    for (;;) {
      const result = await attempt(path, call);
      if ("body" in result) return result;
      const { cause, failure } = result;
      const retries = spent.get(cause) ?? 0;
      const waitMs = result.retryAfterMs ?? backoffMs(retries);
      if (mayHaveWritten(call, cause) || retries >= RETRIES[cause] || waitMs > LONGEST_WAIT_MS) throw failure;
      spent.set(cause, retries + 1);
      if (cause === "unauthorized") continue;
      onProgress(`Trying again: ${failure.message}`);
      await sleep(waitMs, undefined, { signal: closing.signal });
    }
  }

  async function open(
    path: string,
    accept: string | undefined,
    signal: AbortSignal,
    mayRenew = true,
  ): Promise<AsyncIterable<string>> {
    const credential = await credentials.current();
    const response = await transport.open(path, credential, { accept }, signal).catch((error) => {
      throw error instanceof KubedeltaError ? error : networkFailure(error);
    });
    const { statusCode = 0 } = response;
    if (statusCode !== 401) credentials.accept(credential);
    if (statusCode === 200) return response.setEncoding("utf8");
    const body = await buffer(response).then(parseObject, () => undefined);
    if (statusCode !== 401) throw httpFailure(statusCode, body);
    if (credentials.reject(credential) && mayRenew) return open(path, accept, signal, false);
    throw loginFailure(credentials.advice());
  }

  return {
    open,
    get: (path, accept) => limit(() => sendWithRetries(path, { accept })),
    send: (path, call) => limit(() => sendWithRetries(path, call)),
    close() {
      closing.abort();
      transport.close();
    },
  };
}

function interpret({ status, headers, body: raw }: Reply): Answer | FailedAttempt {
  const body = parseObject(raw);
  if (status >= 200 && status <= 202) {
    if (body) return { body, bytes: raw.length };
    return { cause: "transient", failure: new RequestFailure("the answer was cut off, or is not JSON") };
  }
  const retryAfterMs = parseRetryAfter(headers["retry-after"]);
  return { cause: httpCause(status), failure: httpFailure(status, body), retryAfterMs };
}

function httpCause(status: number): Cause {
  if (status === 429) return "throttled";
  return status >= 500 && status !== 501 ? "transient" : "final";
}

function networkCause(code: string): Cause {
  if (code === "ETIMEDOUT") return "stalled";
  return TRANSIENT_CODES.test(code) ? "transient" : "final";
}

/** A write whose answer was lost may have been carried out. */
function mayHaveWritten({ method }: Call, cause: Cause): boolean {
  return method !== undefined && (cause === "transient" || cause === "stalled");
}

function backoffMs(retries: number): number {
  const jitter = 1 + Math.random() / 2;
  return Math.min(100 * 2 ** retries, 2000) * jitter;
}

function parseObject(raw: Buffer): JsonObject | undefined {
  try {
    const value = parseJson(raw.toString());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The header holds seconds or a date. */
function parseRetryAfter(header = ""): number | undefined {
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return waitMs >= 0 ? waitMs : undefined;
}

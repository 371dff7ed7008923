import { setMaxListeners } from "node:events";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { KubedeltaError } from "../../object/errors.js";
import { isObject, type JsonObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import type { Credentials } from "./credentials.js";
import { errorCode, httpFailure, networkFailure, RequestFailure } from "./request-failure.js";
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

/** How often a request is repeated for each kind of trouble. */
const RETRIES = { throttled: 10, transient: 3, stalled: 1, unauthorized: 1, final: 0 };
type Trouble = keyof typeof RETRIES;

interface Setback {
  readonly trouble: Trouble;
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

  async function attempt(path: string, call: Call): Promise<Answer | Setback> {
    const credential = await credentials.current();
    closing.signal.throwIfAborted();
    let reply: Reply;
    try {
      reply = await transport.send(path, credential, call);
    } catch (error) {
      if (error instanceof KubedeltaError) throw error;
      const code = errorCode(error);
      const trouble = code === "ETIMEDOUT" ? "stalled" : TRANSIENT_CODES.test(code) ? "transient" : "final";
      return { trouble, failure: networkFailure(error) };
    }
    if (reply.status !== 401) {
      credentials.accept(credential);
      return interpret(reply);
    }
    return { trouble: credentials.reject(credential) ? "unauthorized" : "final", failure: httpFailure(401, undefined) };
  }

  // A request keeps its slot while it waits, so that a server which asks for a pause gets fewer requests.
  async function persist(path: string, call: Call): Promise<Answer> {
    const spent = new Map<Trouble, number>();
    for (;;) {
      const result = await attempt(path, call);
      if ("body" in result) return result;
      const { trouble, failure, retryAfterMs } = result;
      const retries = spent.get(trouble) ?? 0;
      const waitMs = retryAfterMs ?? Math.min(100 * 2 ** retries, 2000) * (1 + Math.random() / 2);
      const mayHaveActed = call.method !== undefined && (trouble === "transient" || trouble === "stalled");
      if (mayHaveActed || retries >= RETRIES[trouble] || waitMs > LONGEST_WAIT_MS) throw failure;
      spent.set(trouble, retries + 1);
      if (trouble === "unauthorized") continue;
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
    if (statusCode === 401 && credentials.reject(credential) && mayRenew) return open(path, accept, signal, false);
    throw httpFailure(statusCode, body);
  }

  return {
    open,
    get: (path, accept) => limit(() => persist(path, { accept })),
    send: (path, call) => limit(() => persist(path, call)),
    close() {
      closing.abort();
      transport.close();
    },
  };
}

function interpret({ status, headers, body: raw }: Reply): Answer | Setback {
  const body = parseObject(raw);
  if (status >= 200 && status <= 202) {
    if (body) return { body, bytes: raw.length };
    return { trouble: "transient", failure: new RequestFailure("the answer was cut off, or is not JSON") };
  }
  const trouble = status === 429 ? "throttled" : status >= 500 && status !== 501 ? "transient" : "final";
  return { trouble, failure: httpFailure(status, body), retryAfterMs: parseRetryAfter(headers["retry-after"]) };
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

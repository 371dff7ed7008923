import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import type { JsonObject } from "../../object/json.js";
import { budgetMs } from "./review.js";

/** Gives the answer, or undefined when the text is not a review. It must settle once `signal` fires. */
export type Reviewer = (text: string, signal: AbortSignal) => Promise<JsonObject | undefined>;

export const REFUSALS = ["malformed", "too-large", "busy"] as const;
type Refusal = (typeof REFUSALS)[number];

/** A review holds two CRDs, and the API server takes none over 3 MiB. Escapes may add to that. */
const BODY_BYTES = 16 * 2 ** 20;
/** Of all requests that are being read or judged. */
const HELD_BYTES = 4 * BODY_BYTES;
const REFUSED: Readonly<Record<Refusal, readonly [number, string]>> = {
  malformed: [400, "the body is not an AdmissionReview of admission.k8s.io/v1"],
  "too-large": [413, `the body is larger than ${BODY_BYTES} bytes`],
  busy: [503, "too many reviews are under way"],
};

/** The webhook's HTTP side: `POST /validate` and `GET /healthz`. */
export function listenerFor(review: Reviewer, onRefusal: (refusal: Refusal) => void): RequestListener {
  let held = 0;

  function validate(request: IncomingMessage, response: ServerResponse, allowedMs: number): void {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(`there was no verdict within ${allowedMs / 1000} s`), allowedMs);
    const chunks: Buffer[] = [];
    let size = 0;
    const refuse = (refusal: Refusal): void => {
      // The rest of the body is read and dropped, so that the sender gets to see the answer.
      request.removeAllListeners("data").removeAllListeners("end").resume();
      chunks.length = 0;
      onRefusal(refusal);
      send(response, ...REFUSED[refusal]);
    };
    response.on("close", () => {
      held -= size;
      clearTimeout(timer);
      limit.abort("the API server stopped waiting");
    });
    request.on("data", (chunk: Buffer) => {
      if (response.destroyed) return;
      if (size + chunk.length > BODY_BYTES) return refuse("too-large");
      if (held + chunk.length > HELD_BYTES) return refuse("busy");
      size += chunk.length;
      held += chunk.length;
      chunks.push(chunk);
    });
    request.on("end", async () => {
      const body = Buffer.concat(chunks).toString();
      chunks.length = 0;
      const answer = await review(body, limit.signal);
      if (answer) response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
      else refuse("malformed");
    });
  }

  return (request, response) => {
    const [path, query] = (request.url ?? "").split("?");
    if (path === "/healthz") send(response, 200, "ok");
    else if (path !== "/validate") send(response, 404, "reviews go to /validate");
    else if (request.method !== "POST") send(response.setHeader("allow", "POST"), 405, "reviews are sent by POST");
    else validate(request, response, budgetMs(new URLSearchParams(query).get("timeout")));
  };
}

function send(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain" }).end(`${text}\n`);
}

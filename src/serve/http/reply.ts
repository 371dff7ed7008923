import type { OutgoingHttpHeaders } from "node:http";

/** What the computing side needs to know of a request that has passed the guards. */
export interface Question {
  readonly path: string;
  readonly ifNoneMatch?: string | undefined;
}

export interface Reply {
  readonly status: number;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: string | Uint8Array | undefined;
}

/** Asks the computing side, which answers only between two steps of its work. It never rejects. */
export type Ask = (question: Question) => Promise<Reply>;

export function text(status: number, line: string, headers: OutgoingHttpHeaders = {}): Reply {
  return { status, headers: { "content-type": "text/plain; charset=utf-8", ...headers }, body: `${line}\n` };
}

export const FAILED = text(500, "the request failed: see the log");

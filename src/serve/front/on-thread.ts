import { type MessagePort, Worker } from "node:worker_threads";
import { KubedeltaError } from "../../object/errors.js";
import type { Ask, Question } from "../http/reply.js";
import type { Front, FrontOptions } from "./front.js";

export type ToFront = "ready" | "close";

export type FromFront =
  | { readonly type: "listening"; readonly url: string }
  | { readonly type: "refused"; readonly reason: string }
  | { readonly type: "question"; readonly question: Question; readonly replyTo: MessagePort };

/**
 * Runs the front on a thread of its own, which no computation and no collection of this thread's garbage can hold up.
 * The thread logs to standard error. An error in it is left unhandled, so that it ends the process.
 */
export function startFrontThread(options: FrontOptions, ask: Ask): Promise<Front> {
  const { listen, webhook, allowedHosts, tokenFile, token } = options;
  const workerData: FrontOptions = { listen, webhook, allowedHosts, tokenFile, token };
  const thread = new Worker(new URL("./front-thread.js", import.meta.url), { workerData });
  const exited = new Promise((resolve) => thread.once("exit", resolve));
  const tell = (message: ToFront): void => thread.postMessage(message);

  async function close(): Promise<void> {
    tell("close");
    await exited;
  }

  return new Promise((resolve, reject) => {
    thread.on("message", (message: FromFront) => {
      if (message.type === "listening") resolve({ url: message.url, setReady: () => tell("ready"), close });
      else if (message.type === "refused") reject(new KubedeltaError(message.reason));
      else void reply(ask, message.question, message.replyTo);
    });
  });
}

/** The body is handed over as bytes, so that the front neither copies nor encodes a large report. */
async function reply(ask: Ask, question: Question, port: MessagePort): Promise<void> {
  const { body = "", ...head } = await ask(question);
  const bytes = typeof body === "string" ? new TextEncoder().encode(body) : Uint8Array.from(body);
  port.postMessage({ ...head, body: bytes }, [bytes.buffer]);
}

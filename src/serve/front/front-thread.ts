// The entry of a thread. The build puts it beside the command.
import { once } from "node:events";
import { MessageChannel, type MessagePort, parentPort, workerData } from "node:worker_threads";
import { KubedeltaError } from "../../object/errors.js";
import type { Question, Reply } from "../http/reply.js";
import { jsonLog } from "../log.js";
import { startFront } from "./front.js";
import type { FromFront, ToFront } from "./on-thread.js";

function tell(message: FromFront, ...ports: MessagePort[]): void {
  parentPort?.postMessage(message, ports);
}

async function ask(question: Question): Promise<Reply> {
  const { port1, port2 } = new MessageChannel();
  tell({ type: "question", question, replyTo: port2 }, port2);
  const [reply] = await once(port1, "message");
  port1.close();
  return reply;
}

try {
  const log = jsonLog((line) => process.stderr.write(line));
  const front = await startFront(workerData, ask, log);
  parentPort?.on("message", async (message: ToFront) => {
    if (message === "ready") return front.setReady();
    await front.close();
    parentPort?.unref();
  });
  tell({ type: "listening", url: front.url });
} catch (error) {
  if (!(error instanceof KubedeltaError)) throw error;
  tell({ type: "refused", reason: error.message });
}

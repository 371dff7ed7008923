// Real jq, as WebAssembly that sees neither our files nor our environment. It runs in a thread, since only a thread
// can be stopped from outside.
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { Jq, JqResult } from "./model/jq-path.js";

/** Defined by the build of the command, whose URL is not in the folder of the thread. */
declare const KUBEDELTA_JQ_THREAD: string | undefined;

const THREAD_FILE = typeof KUBEDELTA_JQ_THREAD === "string" ? KUBEDELTA_JQ_THREAD : "./jq-thread.mjs";
/** Argo CD's `DefaultJQExecutionTimeout`. */
const RUN_TIMEOUT_MS = 1000;
const START_TIMEOUT_MS = 30_000;

interface Thread {
  readonly worker: Worker;
  readonly port: MessagePort;
  /** The thread sets it to 1 once its answer is on the port. */
  readonly answered: Int32Array;
}

let running: Thread | undefined;

/** The first call loads jq. Each call blocks, since ignore rules are asked in the middle of a comparison. */
export const runJq: Jq = (program, input) => {
  running ??= startThread();
  if (!running) return { aborted: "jq does not start" };
  running.port.postMessage({ program, input });
  const answer = waitForAnswer(running, RUN_TIMEOUT_MS) as JqResult | undefined;
  const result = answer ?? { aborted: "it takes more than a second" };
  if ("aborted" in result) {
    void running.worker.terminate();
    running = undefined;
  }
  return result;
};

function startThread(): Thread | undefined {
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker = new Worker(new URL(THREAD_FILE, import.meta.url), {
    workerData: { port: port2, answered },
    transferList: [port2],
    env: {},
    execArgv: [],
    // What the runtime prints as it aborts is no part of our output.
    stderr: true,
  });
  // A thread that dies gives no answer, which is reported by then.
  worker.on("error", () => {});
  worker.unref();
  const thread = { worker, port: port1, answered };
  if (waitForAnswer(thread, START_TIMEOUT_MS)) return thread;
  void worker.terminate();
  return undefined;
}

function waitForAnswer({ port, answered }: Thread, timeoutMs: number): unknown {
  const deadline = performance.now() + timeoutMs;
  // The signal for the previous answer can arrive late, so waking up proves nothing.
  while (Atomics.exchange(answered, 0, 0) === 0) {
    if (Atomics.wait(answered, 0, 0, deadline - performance.now()) === "timed-out") return undefined;
  }
  return receiveMessageOnPort(port)?.message;
}

// The thread behind jq.ts. It is JavaScript so that Node can start it from the sources too.
import { workerData } from "node:worker_threads";
import { loadJq } from "jq-wasm/inline";

/** @type {{ port: import("node:worker_threads").MessagePort, answered: Int32Array }} */
const { port, answered } = workerData;

/** @param {unknown} message */
function answer(message) {
  port.postMessage(message);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

const jq = await loadJq();
port.on("message", ({ program, input }) => {
  try {
    answer(jq.raw(input, program, ["--compact-output"]));
  } catch {
    answer({ aborted: "it exhausts jq's memory" });
  }
});
answer("ready");

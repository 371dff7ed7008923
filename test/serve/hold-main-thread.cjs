// Preloaded into `serve`. On SIGUSR2 it stands in for a computation that lasts until the file `held` is removed.
const { existsSync, writeFileSync } = require("node:fs");

process.on("SIGUSR2", () => {
  writeFileSync("held", "");
  while (existsSync("held")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
});

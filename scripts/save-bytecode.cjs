// Runs the command with the given arguments, and saves what V8 has compiled by then for src/cli/launch.ts.
const { renameSync, writeFileSync } = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { bytecodeFile, script } = require("../dist/cli.cjs");

process.on("exit", () => {
  // V8 takes only bytecode that was saved under the flags of its start. See src/system/optimizer.ts.
  setFlagsFromString("--turbo-inlining");
  writeFileSync(`${bytecodeFile}.${process.pid}.tmp`, script.createCachedData());
  renameSync(`${bytecodeFile}.${process.pid}.tmp`, bytecodeFile);
});

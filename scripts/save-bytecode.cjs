// Runs the command with the given arguments, and saves what V8 has compiled by then for src/cli/launch.ts.
const { renameSync, writeFileSync } = require("node:fs");
const { bytecodeFile, script } = require("../dist/cli.cjs");

process.on("exit", () => {
  writeFileSync(`${bytecodeFile}.${process.pid}.tmp`, script.createCachedData());
  renameSync(`${bytecodeFile}.${process.pid}.tmp`, bytecodeFile);
});

import { installBinaries, installTools, NO_BINARIES, NO_TOOLS } from "./binaries.js";

export default function setup() {
  const missing = [...(installBinaries() ? [] : [NO_BINARIES]), ...(installTools() ? [] : [NO_TOOLS])].join("\n");
  if (missing === "") return undefined;
  if (process.env.CI === "true") throw new Error(`The live tests may not be skipped in CI. ${missing}`);
  const warn = () => console.warn(`\n${"!".repeat(100)}\nLIVE TESTS ARE SKIPPED. ${missing}\n${"!".repeat(100)}\n`);
  warn();
  return warn;
}

import { installBinaries, NO_BINARIES } from "./binaries.js";

export default function setup() {
  if (installBinaries()) return undefined;
  if (process.env.CI === "true") throw new Error(`The live tests may not be skipped in CI. ${NO_BINARIES}`);
  const warn = () =>
    console.warn(`\n${"!".repeat(100)}\nTHE LIVE TESTS ARE SKIPPED. ${NO_BINARIES}\n${"!".repeat(100)}\n`);
  warn();
  return warn;
}

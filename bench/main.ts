// `npm run bench [NAME...]`. docs/benchmarks.md describes the method.
import { cpus, totalmem } from "node:os";
import { benchDiff } from "./diff.js";

/** Each prints its figures, and returns whether they meet its targets. */
const BENCHMARKS = new Map([["diff", benchDiff]]);

const names = process.argv.length > 2 ? process.argv.slice(2) : [...BENCHMARKS.keys()];
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`);
for (const name of names) {
  const benchmark = BENCHMARKS.get(name);
  if (!benchmark) console.error(`There is no benchmark "${name}". Choose from: ${[...BENCHMARKS.keys()].join(", ")}`);
  if (!(await benchmark?.())) process.exitCode = 1;
}

// `npm run bench [NAME...] [OLD NEW] [--churn=TIME]`. docs/contributing/figures.md describes the method.
import { existsSync, statSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { parseDuration } from "../src/cli/flags.js";
import { benchDiff } from "./diff.js";
import { benchGrowth } from "./growth.js";
import { benchImpact } from "./impact.js";
import { benchPlan } from "./plan.js";
import { benchServe } from "./serve.js";
import { benchStatus } from "./status.js";
import { benchUpgrade } from "./upgrade.js";

/** Each prints its figures, and returns whether they meet its targets. */
const BENCHMARKS = new Map<string, (files: readonly string[]) => Promise<boolean>>([
  ["plan", benchPlan],
  ["diff", benchDiff],
  ["upgrade", benchUpgrade],
  ["impact", benchImpact],
  ["status", benchStatus],
  ["growth", benchGrowth],
  ["serve", () => benchServe(parseDuration(values.churn))],
]);

const { values, positionals: args } = parseArgs({
  allowPositionals: true,
  options: { churn: { type: "string", default: "10m" } },
});
const files = args.filter((arg) => !BENCHMARKS.has(arg) && existsSync(arg) && statSync(arg).isFile());
const named = args.filter((arg) => !files.includes(arg));
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`);
for (const name of named.length > 0 ? named : BENCHMARKS.keys()) {
  const benchmark = BENCHMARKS.get(name);
  if (!benchmark)
    console.error(`There is no file or benchmark "${name}". Choose from: ${[...BENCHMARKS.keys()].join(", ")}`);
  if (!(await benchmark?.(files))) process.exitCode = 1;
}

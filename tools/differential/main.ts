// Really applies generated edits, and holds each prediction against what the server stored. See docs/contributing/testing.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { admissionNeeds } from "../../src/apiserver/admission/index.js";
import { stringifyJson } from "../../src/object/json-text.js";
import { appliesOfSeed } from "../../test/differential/run.js";
import { startControlPlane } from "../../test/support/control-plane.js";

const { values: flags } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    applies: { type: "string", default: "5000" },
    only: { type: "string" },
    /** A folder that receives each miss and each refusal that was not predicted, whole. */
    save: { type: "string" },
    /** A file that receives every apply that held, for the tests that run without a server. */
    record: { type: "string" },
  },
});
const STORIES_BY_ONLY = {
  "built-in": { builtin: true, crds: 0 },
  custom: { builtin: false, crds: 30 },
};
const stories = STORIES_BY_ONLY[flags.only] ?? { builtin: true, crds: 12 };
if (flags.save) mkdirSync(flags.save, { recursive: true });

const plane = await startControlPlane();
const tally: Record<string, Record<string, number>> = {};
const kinds = new Set<string>();
const recorded: string[] = [];
let applies = 0;
let misses = 0;
try {
  for (let seed = Number(flags.seed); applies < Number(flags.applies); seed++) {
    for await (const { step, verdict, detail } of appliesOfSeed(plane, seed, stories)) {
      applies++;
      const row = `${step.builtin ? "built-in" : "custom"}, ${step.applier.serverSide ? "server" : "client"}-side`;
      tally[row] = { ...tally[row], [verdict]: (tally[row]?.[verdict] ?? 0) + 1 };
      if (step.builtin) kinds.add(`${step.manifest.apiVersion} ${step.manifest.kind}`);
      if (verdict === "miss") {
        misses++;
        console.log(`${applies}: seed ${seed}, ${row} ${step.manifest.kind}: ${detail.slice(0, 400)}`);
      }
      // A replay has only the object itself, and nothing else that admission would read.
      if (!detail && admissionNeeds(step.manifest, step.live).length === 0) recorded.push(stringifyJson(step));
      if (detail && flags.save) {
        writeFileSync(join(flags.save, `${verdict}-${applies}.json`), stringifyJson({ detail, ...step }, 1));
      }
    }
  }
} finally {
  await plane.stop();
}
if (flags.record) writeFileSync(flags.record, gzipSync(`${recorded.join("\n")}\n`, { level: 9 }));
console.table(tally);
console.log(`${applies} applies over ${kinds.size} built-in kinds and versions: ${misses} missed`);
process.exitCode = misses > 0 ? 1 : 0;

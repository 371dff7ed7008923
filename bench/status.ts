import { strictEqual } from "node:assert";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeRuns, medianSeconds, peakOf, type Run, timeKubedelta, timeProcess } from "./measure.js";
import { FAULTY_EVERY, OBJECTS_PER_APP, writeStatusSnapshot } from "./status-snapshot.js";

const SIZES = [5000, 20_000, 40_000];
const TARGET_SIZE = 20_000;
const TARGET_RATIO = 3;
/** How much dearer an object may be from 20,000 to 40,000 than from 5,000 to 20,000. Quadratic time would give 2.4. */
const TARGET_GROWTH = 1.5;
const ROUNDS = 5;
/** It keeps nothing, which makes it as fast as parsing can be. */
const PARSE = `for (const line of require("fs").readFileSync(process.argv[1], "utf8").split("\\n")) if (line) JSON.parse(line)`;

/** `status` on a snapshot against only parsing it, and how its time grows. */
export async function benchStatus(): Promise<boolean> {
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-bench-"));
  try {
    const cases = SIZES.map((size) => ({
      size,
      file: join(folder, `${size}`),
      parse: [] as Run[],
      status: [] as Run[],
    }));
    for (const { size, file } of cases) await writeStatusSnapshot(file, size);
    for (let round = 0; round < ROUNDS; round++) {
      for (const { size, file, parse, status } of cases) {
        parse.push(await timeProcess(process.execPath, ["-e", PARSE, file], 0));
        const run = await timeKubedelta(["status", "-A", `--live=${file}`], 1);
        strictEqual(run.stdout.match(/^✗/gm)?.length, Math.ceil(size / OBJECTS_PER_APP / FAULTY_EVERY));
        status.push(run);
      }
    }
    let met = true;
    for (const { size, file, parse, status } of cases) {
      // Each run is held against its neighbour, which shared the machine's load.
      const ratio = medianSeconds(
        status.map((run, round) => ({ ...run, seconds: run.seconds / (parse[round]?.seconds ?? 0) })),
      );
      const peak = peakOf(status);
      console.log(`status: ${size} objects, ${(statSync(file).size / 1e6).toFixed(0)} MB of JSON`);
      console.log(`  parsing     ${describeRuns(parse)}`);
      console.log(`  kubedelta   ${describeRuns(status)}, ${peak.toFixed(0)} MB`);
      console.log(
        `  ratio       ${ratio.toFixed(2)}${size === TARGET_SIZE ? ` (target: at most ${TARGET_RATIO})` : ""}`,
      );
      met &&= size !== TARGET_SIZE || ratio <= TARGET_RATIO;
    }
    const [early = Number.NaN, late = Number.NaN] = cases.slice(1).map(({ size, status }, index) => {
      const smaller = cases[index] ?? { size: 0, status: [] };
      return ((medianSeconds(status) - medianSeconds(smaller.status)) / (size - smaller.size)) * 1e6;
    });
    console.log(
      `  each further object takes ${early.toFixed(0)} µs, then ${late.toFixed(0)} µs: ${(late / early).toFixed(2)} times (target: at most ${TARGET_GROWTH})`,
    );
    return met && late / early <= TARGET_GROWTH;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

import { ok } from "node:assert";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import type { ControlPlane } from "../test/support/control-plane.js";
import { describeRuns, inTurns, medianSeconds, peakOf, type Run, timeKubedelta, timeProcess } from "./measure.js";
import { application } from "./workload.js";

const COPIES = 10;
const TARGET = { growth: 12, megabytes: 500, startMs: 80 };

/** `kubedelta diff --live`: how it grows from the 10,000 objects in `folder` to 100,000, and what one object costs. */
export async function benchSnapshots(plane: ControlPlane, folder: string): Promise<boolean> {
  const at = (name: string): string => join(plane.folder, name);
  async function capture(input: string, name: string): Promise<string> {
    await timeKubedelta(["snapshot", `--kubeconfig=${plane.kubeconfig}`, input, `--output-file=${at(name)}`], 0);
    return at(name);
  }
  async function diff(input: string, snapshot: string, tally: string): Promise<Run> {
    const run = await timeKubedelta(["diff", "--server-side", input, "--live", snapshot], 1);
    ok(run.stdout.includes(`\n${tally}.`), `the report does not say "${tally}"`);
    return run;
  }

  const snapshot = await capture(folder, "large.snapshot");
  multiply(folder, snapshot, at("copies"), at("copies.snapshot"));
  const [large = [], copies = []] = await inTurns(
    [
      () => diff(folder, snapshot, "500 to update, 9,500 unchanged"),
      () => diff(at("copies"), at("copies.snapshot"), "5,000 to update, 95,000 unchanged"),
    ],
    3,
  );
  const growth = medianSeconds(copies) / medianSeconds(large);

  writeFileSync(at("one.yaml"), dump(application(0, 0)[0], { noRefs: true }));
  const small = await capture(at("one.yaml"), "one.snapshot");
  const [one = [], bare = []] = await inTurns(
    [() => diff(at("one.yaml"), small, "1 to update"), () => timeProcess(process.execPath, ["-e", "0"], 0)],
    21,
  );
  const startMs = (medianSeconds(one) - medianSeconds(bare)) * 1000;
  console.log(`diff from a snapshot
  10,000 objects    ${describeRuns(large)}, ${peakOf(large).toFixed(0)} MB
  100,000 objects   ${describeRuns(copies)}, ${peakOf(copies).toFixed(0)} MB (target: at most ${TARGET.megabytes})
  growth            ${growth.toFixed(1)} times (target: at most ${TARGET.growth})
  one object        ${startMs.toFixed(0)} ms more than the ${(medianSeconds(bare) * 1000).toFixed(0)} ms of node -e 0 (target: at most ${TARGET.startMs})`);
  return growth <= TARGET.growth && peakOf(copies) <= TARGET.megabytes && startMs <= TARGET.startMs;
}

/** Each copy of the manifests and of the live objects has namespaces of its own. */
function multiply(folder: string, snapshot: string, toFolder: string, toSnapshot: string): void {
  const lines = readFileSync(snapshot, "utf8").trimEnd().split("\n").slice(0, -1);
  const isCopied = (line: string): boolean => line.includes('"namespace":"team-');
  const [copied, shared] = [lines.filter(isCopied), lines.filter((line) => !isCopied(line))];
  mkdirSync(toFolder);
  writeFileSync(toSnapshot, `${shared.join("\n")}\n`);
  for (let copy = 0; copy < COPIES; copy++) {
    const moved = (text: string): string => text.replaceAll("team-", `team${copy}-`);
    appendFileSync(toSnapshot, moved(`${copied.join("\n")}\n`));
    for (const file of readdirSync(folder))
      writeFileSync(join(toFolder, `${copy}-${file}`), moved(readFileSync(join(folder, file), "utf8")));
  }
  const records = shared.length - 1 + COPIES * copied.length;
  appendFileSync(toSnapshot, `${JSON.stringify({ type: "end", records })}\n`);
}

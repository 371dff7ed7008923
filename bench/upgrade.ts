import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { UpgradeReport } from "../src/report/upgrade-report.js";
import { installBinaries, NO_BINARIES } from "../test/support/binaries.js";
import { generatedRelease } from "./crd-pair.js";
import { describeRuns, inTurns, medianSeconds, peakOf, type Run, timeKubedelta, timeProcess } from "./measure.js";

const TARGET = { ratio: 0.7, megabytes: 400 };

/** `kubedelta upgrade` beside the time that kubectl takes only to parse the same two files. */
export async function benchUpgrade(files: readonly string[]): Promise<boolean> {
  if (files.length !== 0 && files.length !== 2) throw new Error("Give the files OLD and NEW, or neither");
  const binaries = installBinaries();
  if (!binaries) throw new Error(NO_BINARIES);
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-bench-"));
  const save = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  try {
    const pair =
      files.length > 0 ? files : [save("old.yaml", generatedRelease(0)), save("new.yaml", generatedRelease(1))];
    const args = ["upgrade", ...pair, "--fail-on=none"];
    const kubectlArgs = ["label", "--local", `--kubeconfig=${save("kubeconfig", "")}`, "-o=name", "bench=1"];
    const kubectl = (): Promise<Run> =>
      timeProcess(binaries.kubectl, [...kubectlArgs, ...pair.map((file) => `-f=${file}`)], 0);

    // These two runs are not timed.
    const report: UpgradeReport = JSON.parse((await timeKubedelta([...args, "-o", "json"], 0)).stdout);
    const parsed = (await kubectl()).stdout;
    const unseen = report.crds.find(({ name }) => !parsed.includes(`/${name}\n`));
    if (unseen) throw new Error(`kubectl did not read ${unseen.name}`);
    const findings = report.crds.flatMap((crd) => crd.findings);
    if (findings.length === 0) throw new Error("The two files do not differ, so nothing would be compared");

    const [ours = [], theirs = []] = await inTurns([() => timeKubedelta(args, 0), kubectl]);
    const ratio = medianSeconds(ours) / medianSeconds(theirs);
    const megabytes = peakOf(ours);
    const size = pair.reduce((bytes, file) => bytes + statSync(file).size, 0) / 1e6;
    console.log(`upgrade: ${report.crds.length} CRDs in ${size.toFixed(1)} MB; ${report.verdict}, with ${findings.length} findings
  kubectl label --local   ${describeRuns(theirs)}
  kubedelta upgrade       ${describeRuns(ours)}
  ratio                   ${ratio.toFixed(2)} (target: at most ${TARGET.ratio})
  peak memory             ${megabytes.toFixed(0)} MB (target: under ${TARGET.megabytes})`);
    return ratio <= TARGET.ratio && megabytes < TARGET.megabytes;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

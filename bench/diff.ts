import { deepStrictEqual } from "node:assert";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { refOf } from "../src/object/identity.js";
import type { DiffReport } from "../src/report/diff-report.js";
import { type ControlPlane, startControlPlane } from "../test/support/control-plane.js";
import { describeRuns, medianSeconds, type Run, timeKubedelta, timeProcess } from "./measure.js";
import { application, NAMESPACES, ROUTE_CRD } from "./workload.js";

const APPLICATIONS = 250;
const ROUNDS = 5;
const TARGET = { speedUp: 4, megabytes: 300 };

/** `kubedelta diff` beside `kubectl diff --server-side`, on 1,000 objects of which 5% changed. */
export async function benchDiff(): Promise<boolean> {
  const plane = await startControlPlane();
  try {
    const folder = join(plane.folder, "manifests");
    await deploy(plane, folder);
    const edited = writeManifests(folder, (index) => (index % 5 === 0 ? index % 4 : undefined));
    const common = ["diff", "--server-side", `--kubeconfig=${plane.kubeconfig}`, "-f", folder];
    const kubectlArgs = [...common, "--concurrency=8", `--cache-dir=${join(plane.folder, "cache")}`];
    const kubectl = (): Promise<Run> => timeProcess(plane.binaries.kubectl, kubectlArgs, 1);

    // These two runs are not timed. They also warm the server, and kubectl's cache of discovery and OpenAPI.
    const report: DiffReport = JSON.parse((await timeKubedelta([...common, "-o", "json"], 1)).stdout);
    deepStrictEqual(changedInReport(report), edited, "kubedelta does not report exactly the edited objects");
    deepStrictEqual(
      changedInKubectlDiff((await kubectl()).stdout),
      edited,
      "kubectl does not report exactly the edited objects",
    );

    const [ours, theirs]: [Run[], Run[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await timeKubedelta(common, 1));
      theirs.push(await kubectl());
    }
    const speedUp = medianSeconds(theirs) / medianSeconds(ours);
    const megabytes = Math.max(...ours.map(({ peakMegabytes }) => peakMegabytes));
    console.log(`diff: ${report.resources.length} objects on Kubernetes ${report.against.serverVersion}; both tools find the same ${edited.length} changed
  kubectl diff     ${describeRuns(theirs)}
  kubedelta diff   ${describeRuns(ours)}
  speed-up         ${speedUp.toFixed(1)} times (target: at least ${TARGET.speedUp})
  peak memory      ${megabytes.toFixed(0)} MB (target: under ${TARGET.megabytes})`);
    return speedUp >= TARGET.speedUp && megabytes < TARGET.megabytes;
  } finally {
    await plane.stop();
  }
}

async function deploy(plane: ControlPlane, folder: string): Promise<void> {
  async function kubectl(args: string[], input?: string): Promise<void> {
    const { code, stderr } = await plane.kubectl(args, input);
    if (code !== 0) throw new Error(`kubectl ${args.join(" ")} failed: ${stderr}`);
  }
  const namespaces = NAMESPACES.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } }));
  await kubectl(
    ["create", "-f-"],
    JSON.stringify({ apiVersion: "v1", kind: "List", items: [ROUTE_CRD, ...namespaces] }),
  );
  await kubectl(["wait", "--for=condition=Established", "crd", "--all"]);
  mkdirSync(folder);
  writeManifests(folder, () => undefined);
  await kubectl(["apply", "--server-side", "-f", folder]);
}

/** Writes a file for each application, and gives the names of the edited objects. */
function writeManifests(folder: string, editedIn: (index: number) => number | undefined): string[] {
  const edited: string[] = [];
  for (let index = 0; index < APPLICATIONS; index++) {
    const objects = application(index, editedIn(index));
    writeFileSync(
      join(folder, `app-${index}.yaml`),
      objects.map((object) => dump(object, { noRefs: true })).join("---\n"),
    );
    edited.push(
      ...objects
        .filter((_, position) => position === editedIn(index))
        .map(refOf)
        .map(nameOf),
    );
  }
  return edited.sort();
}

function nameOf({ kind, namespace, name }: { kind: string; namespace?: string | undefined; name: string }): string {
  return `${kind}.${namespace}.${name}`;
}

function changedInReport({ resources }: DiffReport): string[] {
  return resources
    .filter(({ action }) => action !== "unchanged")
    .map(nameOf)
    .sort();
}

/** kubectl compares files named GROUP.VERSION.KIND.NAMESPACE.NAME. */
function changedInKubectlDiff(output: string): string[] {
  return [...output.matchAll(/^diff .*\bv1\.(\S+)$/gm)].map(([, name = ""]) => name).sort();
}

import type { Subject } from "../diff/live-state.js";
import { buildDiffReport } from "../diff/report.js";
import { selectManifests } from "../diff/select.js";
import { KubedeltaError } from "../object/errors.js";
import { CRD_KIND, sameKind } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import type { ManifestInput } from "../object/manifest.js";
import type { DiffReport, ResourceDiff } from "../report/diff-report.js";
import { joinInputs, manifestsOf } from "../sources/manifests/parse.js";
import { readManifests } from "../sources/manifests/read.js";
import { gatherLiveState } from "./gather.js";
import { type ConnectionOptions, openLiveSource } from "./live-source.js";
import { loadRulesForDiff } from "./load-rules.js";

/** The flags of `kubedelta diff`. An option that is left out is a flag that was not given. */
export interface DiffOptions extends ConnectionOptions {
  /** Files, folders, or `-` for standard input. */
  readonly files?: readonly string[] | undefined;
  /** Manifests that are already in memory. */
  readonly objects?: readonly JsonObject[] | undefined;
  readonly recursive?: boolean | undefined;
  readonly namespace?: string | undefined;
  /** A label selector, as for `kubectl apply -l`. */
  readonly selector?: string | undefined;
  /** Kinds to leave out, as `Secret`, `secrets`, `cm` or `Certificate.cert-manager.io`. */
  readonly exclude?: readonly string[] | undefined;
  /** A snapshot or `kubectl get` output that stands in for the cluster. */
  readonly live?: string | undefined;
  readonly serverSide?: boolean | undefined;
  readonly fieldManager?: string | undefined;
  readonly forceConflicts?: boolean | undefined;
  /** Strict field validation; on unless false. */
  readonly validate?: boolean | undefined;
  /** Adds a `normalized` note for each difference that the server erases. */
  readonly explain?: boolean | undefined;
  readonly includeObjects?: boolean | undefined;
  readonly showSecrets?: boolean | undefined;
}

/**
 * Predicts what applying the manifests would change. It only reads, and a fault in one object costs one entry.
 * @throws KubedeltaError when the options make no sense, or when the live state cannot be opened.
 */
export async function diff(options: DiffOptions): Promise<DiffReport> {
  checkOptions(options);
  const { manifests, problems } = await readInput(options);
  if (manifests.length + problems.length === 0) throw new KubedeltaError("the input holds no objects");
  const selection = selectManifests(manifests, options);
  const source = await openLiveSource(options);
  try {
    const gathered = await gatherLiveState(selection.applied, source, options);
    const state = { ...gathered, rules: await loadRulesForDiff(gathered) };
    options.onProgress?.(`Comparing ${selection.applied.length} objects`);
    const report = buildDiffReport(state, { ...options, selection, problems, now: new Date().toISOString() });
    return { ...report, resources: await withUpgrades(report.resources, state.subjects) };
  } finally {
    source.close();
  }
}

function checkOptions({ serverSide, forceConflicts, fieldManager, files, live }: DiffOptions): void {
  if (serverSide === false && forceConflicts)
    throw new KubedeltaError("--force-conflicts only works with --server-side");
  if (fieldManager !== undefined && !/^\P{C}{1,128}$/u.test(fieldManager)) {
    throw new KubedeltaError("--field-manager must be 1 to 128 printable characters");
  }
  if (live === "") throw new KubedeltaError("the file name after --live is empty");
  if (live === "-" && files?.includes("-")) {
    throw new KubedeltaError("standard input cannot hold both the manifests and --live");
  }
}

async function readInput({ files = [], objects = [], recursive }: DiffOptions): Promise<ManifestInput> {
  return joinInputs([await readManifests(files, { recursive }), manifestsOf(objects, "objects")]);
}

/** The code that judges upgrades is loaded only when a CRD would change. */
async function withUpgrades(entries: readonly ResourceDiff[], subjects: readonly Subject[]): Promise<ResourceDiff[]> {
  const crds = subjects.filter(({ ref }) => ref.apiVersion === CRD_KIND.apiVersion && ref.kind === CRD_KIND.kind);
  const judged: ResourceDiff[] = [];
  for (const entry of entries) {
    const changes = entry.action !== "unchanged" && entry.action !== "unchecked" && sameKind(entry, CRD_KIND);
    const isSubject = ({ ref, manifest: { location } }: Subject): boolean =>
      ref.name === entry.name && location?.file === entry.file && location?.line === entry.line;
    const subject = changes ? crds.findLast(isSubject) : undefined;
    judged.push(subject ? await (await import("./upgrade-in-diff.js")).withUpgrade(entry, subject) : entry);
  }
  return judged;
}

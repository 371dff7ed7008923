import { basename } from "node:path";
import { manifestsOf } from "../../manifests/parse.js";
import { type ReadOptions, readManifests } from "../../manifests/read.js";
import { KubedeltaError } from "../../object/errors.js";
import { CRD_KIND, groupOf, refOf } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import { ABSENT, type ApiResource, found, type LiveSource, type Lookup, unreadable } from "../../object/live-source.js";
import type { InputProblem, Manifest, ManifestInput } from "../../object/manifest.js";
import { describeLocation, describeProblem } from "../../render/text/summary-text.js";
import { readableApiVersions, resourceFromCrd } from "../../schema/crd-versions.js";
import { KnownBlocks } from "../../yaml/known-blocks.js";
import { type InputOptions, readInput } from "../options/input.js";

/** A file, a folder, `-`, `file://PATH`, `git://REF?path=PATH` or `kube://NAME`; or objects that are in memory. */
export type UpgradeSource = string | readonly JsonObject[];

/** Kustomizations, a chart or an installed release. */
export type RenderedSource = Omit<InputOptions, "files" | "objects" | "recursive">;

/** The CRDs before the upgrade, or after it. */
export interface Side {
  readonly label: string;
  readonly crds: ReadonlyMap<string, Lookup<Manifest>>;
  readonly problems: readonly InputProblem[];
  readonly warnings?: readonly string[] | undefined;
}

interface Sources {
  readonly old?: UpgradeSource | undefined;
  readonly new: UpgradeSource | RenderedSource;
  readonly recursive?: boolean | undefined;
}

const CRDS: ApiResource = { ...CRD_KIND, plural: "customresourcedefinitions", namespaced: false };

/** The NAME of `kube://NAME`. */
export function clusterName(source: UpgradeSource | RenderedSource | undefined): string | undefined {
  return typeof source === "string" ? /^kube:\/\/(.*)$/s.exec(source)?.[1] : undefined;
}

/**
 * The old and the new CRDs. Files are read before the cluster is opened. `kube://NAME` narrows both sides to that CRD.
 * @throws KubedeltaError when a side has no CRD, has one twice, or has one that no server accepts any more.
 */
export async function readSides(
  { old, new: next, recursive }: Sources,
  open: () => Promise<LiveSource>,
  wantsCluster = false,
): Promise<[Side, Side]> {
  const oldName = clusterName(old);
  const newName = clusterName(next);
  const oldIsLive = old === undefined || oldName !== undefined;
  const reading = { recursive, ignores: isSomethingElse, known: new KnownBlocks() };
  const oldFiles = oldIsLive ? undefined : await readSide(old, "old", reading);
  // A chart is rendered for the cluster only when the run reads one anyway.
  const openLive = wantsCluster || oldIsLive ? open : undefined;
  const newCrds =
    newName === undefined ? await readSide(next, "new", reading, openLive) : await liveSide(await open(), [newName]);

  const only = oldName ?? newName;
  const after = narrowedTo(only, newCrds);
  if (oldFiles) return [narrowedTo(only, oldFiles), after];
  const before = await installedSide(await open(), after);
  return [before, after];
}

function narrowedTo(name: string | undefined, side: Side): Side {
  if (name === undefined) return side;
  const crd = crdOf(side, name);
  if (crd.state === "absent") throw new KubedeltaError(`there is no CRD ${name} in ${side.label}`);
  return { ...side, crds: new Map([[name, crd]]) };
}

async function readSide(
  source: UpgradeSource | RenderedSource,
  role: "old" | "new",
  reading: ReadOptions,
  openLive?: () => Promise<LiveSource>,
): Promise<Side> {
  if (typeof source === "string") {
    const input = await readManifests([source], reading);
    return sideOf(input, source === "-" ? "<stdin>" : source);
  }
  if (!isRendered(source)) return sideOf(manifestsOf(source, role), `<${role}>`);
  const { kustomize = [], chart, release } = source;
  const helmLabel = chart ?? (release && `release ${release}`);
  const label = [...kustomize, helmLabel].filter(Boolean).join(", ");
  return sideOf(await readInput(source, openLive), label);
}

function sideOf({ manifests, problems, warnings }: ManifestInput, label: string): Side {
  const placeOf = ({ location }: Manifest): string => (location ? describeLocation(location) : label);
  const crds = new Map<string, Lookup<Manifest>>();
  for (const manifest of manifests) {
    if (isSomethingElse(manifest.object, "")) continue;
    requireCurrentCrd(manifest.object, placeOf(manifest));
    const { name } = refOf(manifest.object);
    const earlier = crds.get(name);
    if (earlier?.state === "found") {
      throw new KubedeltaError(`${placeOf(manifest)}: ${name} is given twice, first at ${placeOf(earlier.value)}`);
    }
    crds.set(name, found(manifest));
  }
  if (crds.size === 0) {
    throw new KubedeltaError(problems.map(describeProblem).join("\n") || `there is no ${CRD_KIND.kind} in ${label}`);
  }
  return { label, crds, problems, warnings };
}

function requireCurrentCrd(object: JsonObject, place: string): void {
  const { apiVersion, kind, name } = refOf(object);
  if (apiVersion === CRD_KIND.apiVersion && kind === CRD_KIND.kind) return;
  const advice = apiVersion.endsWith("/v1beta1") ? ", which Kubernetes has not served since 1.22" : "";
  throw new KubedeltaError(
    `${place}: ${name} is a ${kind} of ${apiVersion}${advice}. Only a ${CRD_KIND.kind} of ${CRD_KIND.apiVersion} can be compared`,
  );
}

export function isRendered(source: UpgradeSource | RenderedSource): source is RenderedSource {
  return typeof source === "object" && !Array.isArray(source);
}

/** A document of no known kind may be a damaged CRD, so it is not passed over. */
function isSomethingElse(object: JsonObject, file: string): boolean {
  const kind = digString(object, "kind");
  const group = groupOf(digString(object, "apiVersion") ?? "");
  if (kind === CRD_KIND.kind || group === groupOf(CRD_KIND.apiVersion)) return false;
  return Boolean(kind) || /^kustomiz(?:ation|econfig)\./.test(basename(file));
}

export async function liveSide(source: LiveSource, names: readonly string[]): Promise<Side> {
  const answers = await source.get(
    CRDS,
    names.map((name) => ({ name })),
  );
  const crds = names.map((name, index) => {
    const answer = answers[index] ?? ABSENT;
    return [name, answer.state === "found" ? found({ object: answer.value }) : answer] as const;
  });
  return { label: describeSource(source), crds: new Map(crds), problems: [] };
}

/** The live counterparts of the new CRDs. A CRD is not new if a plain list that lacks it holds its objects. */
async function installedSide(source: LiveSource, after: Side): Promise<Side> {
  const side = await liveSide(source, [...after.crds.keys()]);
  if (source.info.type !== "list") return side;
  const crds = new Map(side.crds);
  for (const [name, crd] of after.crds) {
    if (crd.state !== "found" || crds.get(name)?.state !== "absent") continue;
    const [apiVersion = ""] = readableApiVersions(crd.value.object);
    const objects = await source.list(resourceFromCrd(crd.value.object, apiVersion));
    if (objects.state === "found" && objects.value.length > 0)
      crds.set(name, unreadable(`${side.label} has its objects, but not the CRD. Export that too, or name OLD`));
  }
  return { ...side, crds };
}

export function describeSource({ info }: LiveSource): string {
  return info.type === "list" ? info.name : `${info.type} ${info.name}`;
}

/** A CRD that a side lacks may be in the part of it that could not be read. */
export function crdOf({ label, crds, problems }: Side, name: string): Lookup<Manifest> {
  return crds.get(name) ?? (problems.length > 0 ? unreadable(`it is not in what could be read of ${label}`) : ABSENT);
}

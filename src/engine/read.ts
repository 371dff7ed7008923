import { omissionsOf } from "../manifests/omissions.js";
import { joinInputs, manifestsOf } from "../manifests/parse.js";
import { readManifests } from "../manifests/read.js";
import { KubedeltaError } from "../object/errors.js";
import { type ManifestInput, withFilesRenamed } from "../object/manifest.js";
import type { Checkout } from "../system/repository.js";
import type { Source, Unit } from "../tools/unit.js";
import { inCheckout, namedFromRoot } from "./checkout.js";
import { AS_GIVEN, type Places, placesAt, placesSince } from "./places.js";
import type { Workspace } from "./workspace.js";

/** As much of a unit as decides its manifests. */
export type Readable = Pick<Unit, "sources" | "repository" | "namespace" | "cluster">;

export interface ReadSettings {
  /** Reads the same sources as they were at this git revision. One that did not exist then is empty. */
  readonly revision?: string | undefined;
  /** A source that this git revision has, and that is gone now, is empty. */
  readonly since?: string | undefined;
  /** Passes on the messages of Helm and Kustomize, which may quote a Secret. */
  readonly showSecrets?: boolean | undefined;
}

/**
 * Every manifest of a unit. A file that cannot be read is a problem.
 * @throws KubedeltaError when a program is missing or fails, or a release cannot be read.
 */
export async function readUnit(
  unit: Readable,
  workspace: Workspace,
  settings: ReadSettings = {},
): Promise<ManifestInput> {
  const { revision, since } = settings;
  if (unit.repository && revision !== undefined)
    throw new KubedeltaError(
      "--base names a revision of the working directory, and this source has its own repository",
    );
  if (unit.repository) return readCheckout(unit, await workspace.checkout(unit.repository), workspace, settings);
  const isInstalled = unit.sources.every(({ type }) => type === "release");
  if (since !== undefined && !isInstalled)
    return readSources(unit, placesSince(await workspace.tree(since)), workspace, settings);
  if (revision === undefined || isInstalled) return readSources(unit, AS_GIVEN, workspace, settings);
  const tree = await workspace.tree(revision);
  return renamingFiles(readSources(unit, placesAt(tree), workspace, settings), tree.describe);
}

/** Files are named from the root of the repository. */
export function readCheckout(
  unit: Readable,
  checkout: Checkout,
  workspace: Workspace,
  settings: ReadSettings = {},
): Promise<ManifestInput> {
  const reading = readSources(inCheckout(checkout, unit), AS_GIVEN, workspace, settings);
  return renamingFiles(reading, (text) => namedFromRoot(checkout, text));
}

/** For what is read from a temporary copy, whose path means nothing to the user. */
async function renamingFiles(
  reading: Promise<ManifestInput>,
  rename: (text: string) => string,
): Promise<ManifestInput> {
  try {
    return withFilesRenamed(await reading, rename);
  } catch (error) {
    throw error instanceof KubedeltaError ? new KubedeltaError(rename(error.message)) : error;
  }
}

async function readSources(
  unit: Readable,
  places: Places,
  workspace: Workspace,
  { showSecrets }: ReadSettings,
): Promise<ManifestInput> {
  async function read(source: Source): Promise<ManifestInput> {
    if (source.type === "files") return readFiles(source, places);
    if (source.type === "objects") return manifestsOf(source.objects, "objects");
    if (source.type === "kustomization") return readKustomization(places.kustomization(source.path), showSecrets);
    const { readChart, readInstalled } = await import("../tools/helm/input.js");
    const target = { namespace: unit.namespace, live: await workspace.live(unit.cluster) };
    if (source.type === "release") return readInstalled(source.release, target);
    const chart = await places.chart(source.chart);
    if (chart === undefined) return joinInputs([]);
    return readChart({ ...source, chart }, { ...target, locate: places.values, showSecrets });
  }

  const inputs: ManifestInput[] = [];
  for (const source of unit.sources) inputs.push(await read(source));
  return {
    ...joinInputs(inputs),
    warnings: inputs.flatMap(({ warnings = [] }) => warnings),
    omissions: inputs.flatMap(({ omissions = [] }) => omissions),
  };
}

async function readFiles({ paths, recursive }: Source & { type: "files" }, places: Places): Promise<ManifestInput> {
  const located = paths.flatMap((path) => places.file(path, recursive) ?? []);
  const input = await readManifests(located, { recursive });
  return { ...input, omissions: await omissionsOf(located, recursive, input.manifests) };
}

async function readKustomization(folder: string | undefined, showSecrets: boolean | undefined): Promise<ManifestInput> {
  if (folder === undefined) return joinInputs([]);
  const { buildKustomization } = await import("../manifests/kustomize/build.js");
  const { omissionsOfKustomization } = await import("../manifests/kustomize/omissions.js");
  const input = await buildKustomization(folder, showSecrets);
  return { ...input, omissions: omissionsOfKustomization(folder) };
}

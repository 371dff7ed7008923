import { omissionsOf } from "../manifests/omissions.js";
import { joinInputs, manifestsOf } from "../manifests/parse.js";
import { type ReadOptions, readManifests } from "../manifests/read.js";
import { withValuesHint, withValuesHints } from "../manifests/stray-values.js";
import { KubedeltaError } from "../object/errors.js";
import { type ManifestInput, withFilesRenamed } from "../object/manifest.js";
import type { Checkout } from "../system/repository.js";
import type { ChartSource, Source, Unit } from "../tools/unit.js";
import { inCheckout, namedFromRoot } from "./checkout.js";
import { AS_GIVEN, type Places, placesAt, placesSince } from "./places.js";
import type { Workspace } from "./workspace.js";

/** As much of a unit as decides its manifests. */
export type Readable = Pick<Unit, "sources" | "repository" | "namespace" | "cluster"> & Partial<Pick<Unit, "owner">>;

export interface ReadSettings {
  /** Reads the same sources as they were at this git revision. One that did not exist then is empty. */
  readonly revision?: string | undefined;
  /** A source that this git revision has, and that is gone now, is empty. */
  readonly since?: string | undefined;
  /** Passes on the messages of Helm and Kustomize, which may quote a Secret. */
  readonly showSecrets?: boolean | undefined;
  /** Lets charts call `lookup`. The caller must then pass its report through `withoutLookedUp`. */
  readonly masksLookups?: boolean | undefined;
  /** For files of manifests. */
  readonly files?: Pick<ReadOptions, "shelvesAfter" | "onBatch">;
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
  if (unit.repository && (revision ?? since) !== undefined)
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
  const reading = readSources(inCheckout(checkout, unit), AS_GIVEN, workspace, {
    ...settings,
    revision: checkout.commit,
  });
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
    throw error instanceof KubedeltaError ? new KubedeltaError(withRunnableAdvice(rename(error.message))) : error;
  }
}

/** Neither Helm nor Kustomize takes a `git://` path, so a command that is advised names the revision apart. */
function withRunnableAdvice(message: string): string {
  return message.replace(
    /(?<=To see it, run `[^`]*)git:\/\/([^`?]+)\?path=\/?([^`]*)`/,
    (_, revision, path) => `./${path}\` in a checkout of ${revision}`,
  );
}

async function readSources(
  unit: Readable,
  places: Places,
  workspace: Workspace,
  settings: ReadSettings,
): Promise<ManifestInput> {
  const { showSecrets } = settings;
  const hasChart = unit.sources.some(({ type }) => type === "chart");

  async function read(source: Source): Promise<ManifestInput> {
    if (source.type === "files") {
      const input = await readFiles(source, places, settings);
      return hasChart ? withValuesHints(input, source.paths) : input;
    }
    if (source.type === "objects") return manifestsOf(source.objects, "objects");
    if (source.type === "kustomization") return readKustomization(places.kustomization(source.path), showSecrets);
    const { readChart, readInstalled } = await import("../tools/helm/input.js");
    const target = { namespace: unit.namespace, live: await workspace.live(unit.cluster) };
    if (source.type === "release") return readInstalled(source.release, target);
    const chart = await places.chart(source.chart);
    if (chart === undefined) return joinInputs([]);
    const whyNoLookup = whyLookupIsOff(source, unit, settings);
    return readChart(
      { ...source, chart },
      { ...target, locate: places.values, showSecrets, whyNoLookup, kubeVersion: workspace.kubeVersion },
    );
  }

  const inputs: ManifestInput[] = [];
  try {
    for (const source of unit.sources) inputs.push(await read(source));
  } catch (error) {
    throw withValuesHint(error, inputs);
  }
  return {
    ...joinInputs(inputs),
    warnings: inputs.flatMap(({ warnings = [] }) => warnings),
    omissions: inputs.flatMap(({ omissions = [] }) => omissions),
  };
}

/** A chart can copy what it looks up into any field, so one from a commit must not read the cluster unasked. */
function whyLookupIsOff({ lookup }: ChartSource, { owner }: Readable, settings: ReadSettings): string | undefined {
  if (owner?.tool === "argocd") return "Argo CD never looks up";
  if (!settings.masksLookups) return "this command does not look up";
  if (lookup !== undefined) return lookup ? undefined : "--lookup=false is given";
  const isCommit = (settings.revision ?? settings.since) !== undefined;
  return isCommit ? "a commit's chart may read the cluster only with --lookup" : undefined;
}

async function readFiles(
  { paths, recursive }: Source & { type: "files" },
  places: Places,
  { files }: ReadSettings,
): Promise<ManifestInput> {
  const located = paths.flatMap((path) => places.file(path, recursive) ?? []);
  const input = await readManifests(located, { ...files, recursive });
  return { ...input, omissions: await omissionsOf(located, recursive, input.manifests) };
}

async function readKustomization(folder: string | undefined, showSecrets: boolean | undefined): Promise<ManifestInput> {
  if (folder === undefined) return joinInputs([]);
  const { buildKustomization } = await import("../manifests/kustomize/build.js");
  const { omissionsOfKustomization } = await import("../manifests/kustomize/omissions.js");
  const input = await buildKustomization(folder, showSecrets);
  return { ...input, omissions: omissionsOfKustomization(folder) };
}

import { statSync } from "node:fs";
import type { Subject } from "../diff/live-state.js";
import { KubedeltaError } from "../object/errors.js";
import { CRD_KIND, refOf, sameKind } from "../object/identity.js";
import type { LiveSource } from "../object/live-source.js";
import type { InputProblem, ManifestInput } from "../object/manifest.js";
import { convertsByWebhook, readableApiVersions, resourceFromCrd } from "../schema/crd-versions.js";
import { openOutput } from "../sources/live/output-file.js";
import { createSnapshotWriter, recordingSource } from "../sources/live/snapshot-writer.js";
import { readManifests } from "../sources/manifests/read.js";
import { gatherLiveState } from "./gather.js";
import type { ConnectionOptions } from "./live-source.js";

export interface SnapshotOptions extends ConnectionOptions {
  /** Files, folders or `-`. The snapshot holds what a diff of them needs. Without any, it holds a whole namespace. */
  readonly files?: readonly string[] | undefined;
  readonly recursive?: boolean | undefined;
  /** The namespace to capture, or that of manifests which state none. Without it, the context's. */
  readonly namespace?: string | undefined;
  /** Captures the whole cluster. */
  readonly allNamespaces?: boolean | undefined;
  /** Also captures every object of the CRDs among `files`, in all namespaces, for `upgrade` to check. */
  readonly customResources?: boolean | undefined;
  /** Without it, standard output. */
  readonly outputFile?: string | undefined;
  /** Stores Secret values, in a file that only its owner can read. */
  readonly includeSecrets?: boolean | undefined;
}

export interface SnapshotSummary {
  readonly objects: number;
  /** Why some of what was looked for is missing, such as a permission that the user lacks. */
  readonly notCaptured: readonly string[];
  /** Parts of the input that could not be read. The snapshot does not cover them. */
  readonly errors: readonly InputProblem[];
  /** What may not be as intended, such as a namespace that does not exist. */
  readonly warnings: readonly string[];
}

/**
 * Saves live state, so that a diff can run without credentials.
 * @throws KubedeltaError when the cluster cannot be used or the file cannot be written. An earlier file then stays.
 */
export async function snapshot(options: SnapshotOptions): Promise<SnapshotSummary> {
  const input = await readInput(options);
  if (input && options.outputFile !== undefined) refuseToOverwrite(input, options.outputFile);
  if (options.customResources && !input?.manifests.some(({ object }) => sameKind(refOf(object), CRD_KIND)))
    throw new KubedeltaError(
      "--custom-resources saves the objects of the CRDs in the input, and there is no CRD in it",
    );
  const output = openOutput(options.outputFile, options.includeSecrets === true);
  try {
    const captured = await capture(input, output.write, options);
    await output.commit();
    return { ...captured, errors: input?.problems ?? [] };
  } finally {
    output.close();
  }
}

async function readInput({
  files = [],
  recursive,
  allNamespaces,
}: SnapshotOptions): Promise<ManifestInput | undefined> {
  if (files.length === 0) return undefined;
  if (allNamespaces) throw new KubedeltaError("a snapshot is of some manifests or of all namespaces: give only one");
  const input = await readManifests(files, { recursive });
  if (input.manifests.length > 0) return input;
  const [problem] = input.problems;
  if (!problem) throw new KubedeltaError(`there is no object in ${files.join(", ")}`);
  throw new KubedeltaError(`${problem.file}${problem.line ? `:${problem.line}` : ""}: ${problem.message}`);
}

function refuseToOverwrite({ manifests }: ManifestInput, outputFile: string): void {
  const output = identityOf(outputFile);
  if (output === undefined) return;
  for (const file of new Set(manifests.flatMap(({ location }) => location?.file ?? []))) {
    if (identityOf(file) === output) throw new KubedeltaError(`--output-file would overwrite the manifests in ${file}`);
  }
}

/** The same for every path to one regular file. */
function identityOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}

async function capture(
  input: ManifestInput | undefined,
  write: (text: string) => Promise<void>,
  options: SnapshotOptions,
): Promise<Omit<SnapshotSummary, "errors">> {
  const { openCluster } = await import("../cluster/cluster-source.js");
  const cluster = await openCluster(options);
  try {
    const namespace = options.namespace || cluster.info.defaultNamespace;
    const info = { ...cluster.info, defaultNamespace: namespace };
    const writer = createSnapshotWriter(write, info, options.includeSecrets === true);
    let warnings: string[] = [];
    if (input) {
      const source = recordingSource(cluster, writer);
      const { subjects } = await gatherLiveState(input.manifests, source, { namespace: options.namespace });
      if (options.customResources) await captureCustomResources(subjects, source);
    } else {
      const { captureNamespace } = await import("./snapshot-namespace.js");
      warnings = await captureNamespace(cluster, options.allNamespaces ? undefined : namespace, writer);
    }
    return { ...(await writer.finish()), warnings };
  } finally {
    cluster.close();
  }
}

/** Only the server can call a conversion webhook, so the objects of a CRD that has one are captured at each version. */
async function captureCustomResources(subjects: readonly Subject[], source: LiveSource): Promise<void> {
  for (const { ref, live } of subjects) {
    if (!sameKind(ref, CRD_KIND) || live.state !== "found") continue;
    const versions = readableApiVersions(live.value);
    for (const apiVersion of convertsByWebhook(live.value) ? versions : versions.slice(0, 1))
      await source.stream(resourceFromCrd(live.value, apiVersion), undefined, () => {});
  }
}

import { statSync } from "node:fs";
import type { Subject } from "../../diff/live-state.js";
import { hasSource, readInput } from "../../engine/input.js";
import { type SurveyOptions, survey } from "../../engine/survey.js";
import { readWebhooks } from "../../engine/webhooks.js";
import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import type { ConnectionOptions } from "../../live/open.js";
import { newSnapshotKey, type SnapshotKey } from "../../live/snapshot/snapshot-key.js";
import { createSnapshotWriter, recordingSource, type SnapshotWriter } from "../../live/snapshot/snapshot-writer.js";
import { KubedeltaError } from "../../object/errors.js";
import { CRD_KIND, refOf, sameKind } from "../../object/identity.js";
import type { LiveSource } from "../../object/live-source.js";
import type { InputProblem, ManifestInput } from "../../object/manifest.js";
import { describeProblem } from "../../render/text/summary-text.js";
import { convertsByWebhook, readableApiVersions, resourceFromCrd } from "../../schema/crd-versions.js";
import { type Output, openOutput } from "../../system/output-file.js";
import { digestRelease } from "../../tools/helm/release-digests.js";
import { withoutBlanks } from "../blank-options.js";
import { type DiffOptions, type SourceOptions, sourcesOf } from "../diff/diff.js";

/** With manifests, `config` or `sources`, it holds what a diff with the same options needs. Without, a whole namespace. */
export interface SnapshotOptions extends ConnectionOptions, SurveyOptions, Pick<DiffOptions, "config" | "sources"> {
  /** Captures the whole cluster. */
  readonly allNamespaces?: boolean | undefined;
  /** Also captures every object of the CRDs among `files`, in all namespaces, for `upgrade` to check. */
  readonly customResources?: boolean | undefined;
  /** Without it, standard output. */
  readonly outputFile?: string | undefined;
  /** Stores Secret values, in a file that only its owner can read. */
  readonly includeSecrets?: boolean | undefined;
  /** Stores digests of the values that are left out, under this key. Without it, `KUBEDELTA_SNAPSHOT_KEY`, if set. */
  readonly snapshotKey?: string | undefined;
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

const NO_CRD = "--custom-resources saves the objects of the CRDs in the input, and there is no CRD in it";

/**
 * Saves live state, so that a diff can run without credentials.
 * @throws KubedeltaError when the cluster cannot be used or the file cannot be written. An earlier file then stays.
 */
export async function snapshot(given: SnapshotOptions): Promise<SnapshotSummary> {
  const options = withoutBlanks(given);
  const ofInput = hasSource(options) || options.config !== undefined || Boolean(options.sources?.length);
  if (ofInput && options.allNamespaces)
    throw new KubedeltaError("a snapshot is of some manifests or of all namespaces: give only one");
  if (!ofInput && options.customResources) throw new KubedeltaError(NO_CRD);
  const sources = ofInput ? sourcesOf(options) : [];
  const key = options.includeSecrets ? undefined : newSnapshotKey(options.snapshotKey);
  const output = openOutput(options.outputFile, options.includeSecrets === true);
  let recording: Promise<Recording> | undefined;
  const start = (): Promise<Recording> => {
    recording ??= startRecording(output.write, options, key);
    return recording;
  };
  try {
    const errors: InputProblem[] = [];
    for (const source of sources)
      errors.push(...(await captureInput(source, async () => (await start()).source, options)));
    const { cluster, writer, namespace } = await start();
    const warnings = ofInput
      ? []
      : await (await import("./namespace.js")).captureNamespace(
          cluster,
          options.allNamespaces ? undefined : namespace,
          writer,
        );
    const captured = await writer.finish();
    await output.commit();
    return { ...captured, errors, warnings };
  } finally {
    output.close();
    (await recording?.catch(() => undefined))?.cluster.close();
  }
}

interface Recording {
  readonly cluster: ClusterSource;
  readonly writer: SnapshotWriter;
  /** The cluster, with each answer written down. */
  readonly source: LiveSource;
  readonly namespace: string;
}

async function startRecording(
  write: Output["write"],
  options: SnapshotOptions,
  key: SnapshotKey | undefined,
): Promise<Recording> {
  const cluster = await (await import("../../live/cluster/cluster-source.js")).openCluster(options);
  const namespace = options.namespace || cluster.info.defaultNamespace;
  const writer = createSnapshotWriter(
    write,
    { ...cluster.info, defaultNamespace: namespace },
    options.includeSecrets === true,
    key && { key, digestRelease },
  );
  return { cluster, writer, namespace, source: recordingSource(cluster, writer) };
}

async function captureInput(
  options: SourceOptions,
  open: () => Promise<LiveSource>,
  { outputFile, customResources }: SnapshotOptions,
): Promise<readonly InputProblem[]> {
  const input = await readInput(options, { open });
  const [problem] = input.problems;
  if (input.manifests.length === 0) {
    throw new KubedeltaError(
      problem ? describeProblem(problem) : `there is no object in ${options.files?.join(", ") || "the input"}`,
    );
  }
  if (outputFile !== undefined) refuseToOverwrite(input, outputFile);
  if (customResources && !input.manifests.some(({ object }) => sameKind(refOf(object), CRD_KIND)))
    throw new KubedeltaError(NO_CRD);
  const source = await open();
  const { subjects } = (await survey(input, source, options)).state;
  await readWebhooks(subjects, source);
  if (customResources) await captureCustomResources(subjects, source);
  return input.problems;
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

/** Only the server can call a conversion webhook, so the objects of a CRD that has one are captured at each version. */
async function captureCustomResources(subjects: readonly Subject[], source: LiveSource): Promise<void> {
  for (const { ref, live } of subjects) {
    if (!sameKind(ref, CRD_KIND) || live.state !== "found") continue;
    const versions = readableApiVersions(live.value);
    for (const apiVersion of convertsByWebhook(live.value) ? versions : versions.slice(0, 1))
      await source.stream(resourceFromCrd(live.value, apiVersion), undefined, () => {});
  }
}

import type { IgnoreRule } from "../../apply/rollout.js";
import { configuredIgnoreRules } from "../../config/ignore-rules.js";
import { configuredSources } from "../../config/sources.js";
import { buildDiffReport, type Findings } from "../../diff/report.js";
import { hasSource, readInput } from "../../engine/input.js";
import { diffSource, type SourceSettings } from "../../engine/predict.js";
import { namedTool, type SurveyOptions } from "../../engine/survey.js";
import { type ConnectionOptions, checkLiveOptions, type LiveOptions, openLiveSource } from "../../live/open.js";
import { KubedeltaError, NoClusterError, refuseIf } from "../../object/errors.js";
import { describeLiveSource, type LiveSource } from "../../object/live-source.js";
import type { DiffReport } from "../../report/diff-report.js";
import { withoutBlanks } from "../blank-options.js";

/** The flags of `kubedelta diff`. An option that is left out is a flag that was not given. */
export interface DiffOptions extends ConnectionOptions, LiveOptions, SurveyOptions {
  /** Without it, `kubedelta.yaml` in the working directory, if there is one. Its sources stand in where no other is given. */
  readonly config?: string | undefined;
  /** Picks some of the configuration's sources by name. */
  readonly sources?: readonly string[] | undefined;
  /** A git revision. What it would change too is marked as drift. Without a cluster, it stands in for one. */
  readonly base?: string | undefined;
  /** False compares with `base` alone, even where there is a kubeconfig. */
  readonly cluster?: boolean | undefined;
  /** Asks the real server, which takes the permission to write. */
  readonly dryRun?: "server" | undefined;
  /** Strict field validation; on unless false. */
  readonly validate?: boolean | undefined;
  /** Adds a `normalized` note for each difference that the server erases. */
  readonly explain?: boolean | undefined;
  readonly includeObjects?: boolean | undefined;
  readonly showSecrets?: boolean | undefined;
}

export type SourceOptions = DiffOptions & SourceSettings & { readonly name?: string };

/**
 * Predicts what applying the manifests would change. It changes nothing, and a fault in one object costs one entry.
 * @throws KubedeltaError when the options make no sense, or when the live state cannot be opened.
 */
export async function diff(given: DiffOptions): Promise<DiffReport> {
  const options = withoutBlanks(given);
  checkLiveOptions(options);
  const ignoreRules = configuredIgnoreRules(options.config);
  const sources = sourcesOf(options, ignoreRules);
  let opening: Promise<LiveSource> | undefined;
  const open = (): Promise<LiveSource> => {
    opening ??= openLiveSource(options);
    return opening;
  };
  try {
    const { base } = options;
    const offline = base !== undefined && (options.cluster === false || (await lacksCluster(open, options)));
    const inputs: Findings[] = [];
    for (const source of sources)
      inputs.push({ ...(await diffInput(source, offline ? undefined : open)), name: source.name });
    const against = offline ? ({ type: "revision", name: base } as const) : describeLiveSource((await open()).info);
    return buildDiffReport(inputs, { ...options, ignoreRules, against, now: new Date().toISOString() });
  } finally {
    (await opening?.catch(() => undefined))?.close();
  }
}

/** The input that the options name, or else each source of the configuration, with the options that apply to all. */
export function sourcesOf(
  options: DiffOptions,
  ignoreRules: readonly IgnoreRule[] = configuredIgnoreRules(options.config),
): SourceOptions[] {
  if (hasSource(options) && options.sources?.length)
    throw new KubedeltaError("--source picks from the configuration, so it does not go with other manifests");
  const given = Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0)),
  );
  const sources: DiffOptions[] = hasSource(options)
    ? [options]
    : configuredSources(options.config, options.sources).map((source) => ({ ...source, ...given }));
  if (sources.length === 0) {
    throw new KubedeltaError(
      "no manifests given. Name a file, a directory or - for standard input, use -k or --chart, or list sources in kubedelta.yaml",
    );
  }
  for (const source of sources) checkOptions(source);
  return sources.map((source) => ({ ...source, ignoreRules }));
}

function checkOptions(options: DiffOptions): void {
  const { serverSide, forceConflicts, fieldManager, files, live, base, cluster, dryRun } = options;
  namedTool(options);
  refuseIf(serverSide === false && forceConflicts, "--force-conflicts only works with --server-side");
  refuseIf(
    fieldManager !== undefined && !/^\P{C}{1,128}$/u.test(fieldManager),
    "--field-manager must be 1 to 128 printable characters",
  );
  refuseIf(live === "-" && files?.includes("-"), "standard input cannot hold both the manifests and --live");
  refuseIf(
    base !== undefined && (files?.includes("-") || options.objects),
    "--base reads the sources again at that revision, which standard input does not have",
  );
  refuseIf(
    cluster === false && (base === undefined || live !== undefined),
    "--no-cluster needs --base, and does not go with --live",
  );
  refuseIf(dryRun && (live !== undefined || cluster === false), "--dry-run=server needs a cluster");
}

/** Only a machine with no kubeconfig at all has no cluster. One that cannot be reached is an error. */
async function lacksCluster(
  open: () => Promise<LiveSource>,
  { kubeconfig, context, dryRun }: DiffOptions,
): Promise<boolean> {
  const lacks = await open().then(
    () => false,
    (error) => error instanceof NoClusterError,
  );
  return lacks && (kubeconfig ?? context ?? dryRun) === undefined;
}

export async function diffInput(
  options: SourceOptions,
  open: (() => Promise<LiveSource>) | undefined,
): Promise<Findings> {
  const { base: revision, name } = options;
  const head = await readInput(options, { open });
  const base = revision === undefined ? undefined : await readInput(options, { open, revision });
  if (head.manifests.length + head.problems.length + (base?.manifests.length ?? 0) === 0) {
    throw new KubedeltaError(`${name === undefined ? "the input" : `the source ${name}`} holds no objects`);
  }
  if (open && !base) return diffSource(head, await open(), options);
  const { diffRevisions, diffSinceBase } = await import("../../engine/base.js");
  const revisions = { name: revision ?? "", base: base ?? head, head };
  return open ? diffSinceBase(revisions, await open(), options) : diffRevisions(revisions, options);
}

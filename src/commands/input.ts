import { refuseIf } from "../object/errors.js";
import type { JsonObject } from "../object/json.js";
import type { LiveSource } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";
import { omissionsOf } from "../sources/manifests/omissions.js";
import { joinInputs, manifestsOf } from "../sources/manifests/parse.js";
import { readManifests } from "../sources/manifests/read.js";
import type { Repository } from "../sources/repository.js";

/** Where manifests come from. */
export interface InputOptions {
  /** Files, folders, `-` for standard input, or `git://REF?path=PATH`. */
  readonly files?: readonly string[] | undefined;
  /** Manifests that are already in memory. */
  readonly objects?: readonly JsonObject[] | undefined;
  readonly recursive?: boolean | undefined;
  /** For manifests that state none, and for a Helm release. */
  readonly namespace?: string | undefined;
  /** Folders to build with Kustomize. */
  readonly kustomize?: readonly string[] | undefined;
  /** A chart to render with Helm, as `release`. */
  readonly chart?: string | undefined;
  /** The version of a chart from a repository. */
  readonly chartVersion?: string | undefined;
  /** The name of a Helm release. With no other source, the installed release's manifest is the input. */
  readonly release?: string | undefined;
  /** Helm's `--values`, `--set` and `--set-string`. */
  readonly values?: readonly string[] | undefined;
  readonly set?: readonly string[] | undefined;
  readonly setString?: readonly string[] | undefined;
  /** A git repository to fetch. The paths then start at its root. */
  readonly repository?: Repository | undefined;
  /** Passes on the messages of Helm and Kustomize, which may quote a Secret. */
  readonly showSecrets?: boolean | undefined;
}

export interface InputSetting {
  /** The live state, opened on first use. Absent when there is none. */
  readonly open?: (() => Promise<LiveSource>) | undefined;
  /** Reads the same sources as they were at this git revision. One that did not exist then is empty. */
  readonly revision?: string | undefined;
}

/** Whether the options name anything to read. */
export function hasSource({ files = [], objects, kustomize = [], chart, release }: InputOptions): boolean {
  return files.length + kustomize.length > 0 || [objects, chart, release].some((source) => source !== undefined);
}

/** Where to read each source. Undefined leaves it out. */
export interface Places {
  file(source: string): string | undefined;
  kustomization(folder: string): string | undefined;
  chart(chart: string): string | undefined;
  values(file: string): Promise<string | undefined>;
}

const AS_GIVEN: Places = {
  file: (source) => source,
  kustomization: (folder) => folder,
  chart: (chart) => chart,
  values: async (file) => file,
};

/** Helm's own rule. */
const RELEASE_NAME = /^(?=.{1,53}$)[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/;

/**
 * Every manifest that the options name. A file that cannot be read is a problem.
 * @throws KubedeltaError when the options make no sense, a program is missing or fails, or a release cannot be read.
 */
export async function readInput(options: InputOptions, { open, revision }: InputSetting = {}): Promise<ManifestInput> {
  checkOptions(options);
  const { release, repository } = options;
  if (repository)
    return (await import("./input-repository.js")).readRepository(repository, options, { open, revision });
  if (release !== undefined && !hasSource({ ...options, release: undefined }))
    return (await import("./input-helm.js")).readInstalled(release, options, await open?.());
  if (revision === undefined) return readSources(options, AS_GIVEN, open);
  return (await import("./input-past.js")).readPast(revision, options, (places) => readSources(options, places, open));
}

async function readSources(options: InputOptions, places: Places, open: InputSetting["open"]): Promise<ManifestInput> {
  const { files = [], objects = [], kustomize = [], recursive, release, showSecrets } = options;
  const paths = files.flatMap((file) => places.file(file) ?? []);
  const inputs = [await readManifests(paths, { recursive }), manifestsOf(objects, "objects")];
  for (const folder of kustomize.flatMap((given) => places.kustomization(given) ?? []))
    inputs.push(await (await import("../sources/kustomize.js")).buildKustomization(folder, showSecrets));
  const chart = options.chart && places.chart(options.chart);
  if (chart && release)
    inputs.push(await (await import("./input-helm.js")).readChart({ chart, release }, options, places, await open?.()));
  const input = joinInputs(inputs);
  const omissions = await omissionsOf(paths, recursive === true, input.manifests);
  return { ...input, warnings: inputs.flatMap(({ warnings = [] }) => warnings), omissions };
}

function checkOptions(options: InputOptions): void {
  const { files, chart, chartVersion, release, values = [], set = [], setString = [] } = options;
  refuseIf(chart !== undefined && release === undefined, "--chart needs --release NAME, which templates depend on");
  refuseIf(
    chart === undefined && (values.length + set.length + setString.length > 0 || chartVersion !== undefined),
    "--values, --set, --set-string and --chart-version only work with --chart",
  );
  refuseIf(
    release !== undefined && !RELEASE_NAME.test(release),
    "--release must be at most 53 lowercase letters, digits, - and ., with a letter or digit at each end. Give its namespace with -n",
  );
  refuseIf(files?.includes("-") && values.includes("-"), "standard input cannot hold both manifests and --values");
}

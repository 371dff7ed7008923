import { omissionsOf } from "../manifests/omissions.js";
import { joinInputs, manifestsOf } from "../manifests/parse.js";
import { readManifests } from "../manifests/read.js";
import { refuseIf } from "../object/errors.js";
import type { LiveSource } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";
import type { InputOptions, Places } from "../tools/input-options.js";

export type { InputOptions, Places };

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
    return (await import("../tools/helm/input.js")).readInstalled(release, options, await open?.());
  if (revision === undefined) return readSources(options, AS_GIVEN, open);
  return (await import("./input-past.js")).readPast(revision, options, (places) => readSources(options, places, open));
}

async function readSources(options: InputOptions, places: Places, open: InputSetting["open"]): Promise<ManifestInput> {
  const { files = [], objects = [], kustomize = [], recursive, release, showSecrets } = options;
  const paths = files.flatMap((file) => places.file(file) ?? []);
  const inputs = [await readManifests(paths, { recursive }), manifestsOf(objects, "objects")];
  for (const folder of kustomize.flatMap((given) => places.kustomization(given) ?? []))
    inputs.push(await (await import("../manifests/kustomize/build.js")).buildKustomization(folder, showSecrets));
  const chart = options.chart && places.chart(options.chart);
  if (chart && release)
    inputs.push(
      await (await import("../tools/helm/input.js")).readChart({ chart, release }, options, places, await open?.()),
    );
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

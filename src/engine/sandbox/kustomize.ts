import { tmpdir } from "node:os";
import { kustomizationsIn, realFolder, usualKustomizationIn } from "../../manifests/kustomize/folder.js";
import { parseManifests } from "../../manifests/parse.js";
import { KubedeltaError } from "../../object/errors.js";
import { digList, entriesOf, type JsonObject } from "../../object/json.js";
import type { Manifest, ManifestInput } from "../../object/manifest.js";
import { RepoTree } from "../../system/repo-tree.js";
import type { KustomizeRequest, Renderers } from "../../tools/renderers.js";
import { kustomizeProgram, type ProgramSettings } from "./kustomize-program.js";
import { traced } from "./origins.js";
import { kustomizationAt, onlyKustomizationIn } from "./read-kustomization.js";
import { type Fetchers, Stage } from "./stage.js";

const ORIGIN_OPTION = "originAnnotations";

export function createKustomizer(
  settings: ProgramSettings,
  fetchers: Fetchers,
): Pick<Renderers, "kustomize" | "transform"> {
  const program = kustomizeProgram(settings);

  async function build(request: KustomizeRequest, task: string, given: readonly Manifest[]): Promise<ManifestInput> {
    const { stage, ...traces } = await prepare(request, given, fetchers).catch((error) => {
      throw error instanceof KubedeltaError ? new KubedeltaError(`cannot ${task}: ${error.message}`) : error;
    });
    const { file, folder } = traces;
    const built = parseManifests(await program({ stage, folder, task }), file);
    const problems = built.problems.map(({ message }) => ({ file, message: `once built: ${message}` }));
    return {
      manifests: built.manifests.map(({ object }) => traced(object, { ...traces, origins: stage.scratch.origins })),
      problems: [...stage.charts.flatMap((chart) => chart.problems), ...problems],
      warnings: stage.charts.flatMap((chart) => chart.warnings ?? []),
      omissions: stage.charts.flatMap((chart) => chart.omissions ?? []),
    };
  }

  return {
    kustomize: (request) => build(request, `build ${request.path}`, []),
    async transform(manifests, overlay) {
      if (manifests.length === 0) return { manifests, problems: [] };
      const request = { tree: new RepoTree(tmpdir(), []), path: ".", kustomization: { resources: [], ...overlay } };
      return build(request, "patch the rendered objects", manifests);
    },
  };
}

async function prepare(request: KustomizeRequest, given: readonly Manifest[], fetchers: Fetchers) {
  const { tree, enableHelm = false } = request;
  const path = realFolder(tree, tree.locate(request.path));
  const kustomization = request.kustomization ?? kustomizationAt(tree, onlyKustomizationIn(tree, path));
  const [file = usualKustomizationIn(path)] = kustomizationsIn(tree, path);
  // Kustomize would no longer see that, once it is asked for origins.
  if (isEmpty(kustomization)) throw new KubedeltaError(`${file} is empty`);
  const options = digList(kustomization, "buildMetadata");
  const keepsAnnotation = options.includes(ORIGIN_OPTION);
  const buildMetadata = keepsAnnotation ? options : [...options, ORIGIN_OPTION];
  const stage = new Stage(tree, fetchers, enableHelm);
  const folder = await stage.root(path, { ...kustomization, buildMetadata }, given);
  return { stage, folder, file: tree.isFile(file) ? file : path, keepsAnnotation };
}

function isEmpty(kustomization: JsonObject): boolean {
  return entriesOf(kustomization).every(([key, value]) => key === "apiVersion" || key === "kind" || value === null);
}

import { tmpdir } from "node:os";
import { kustomizationsIn, realFolder, usualKustomizationIn } from "../../manifests/kustomize/folder.js";
import { parseManifests } from "../../manifests/parse.js";
import { KubedeltaError } from "../../object/errors.js";
import { digList, entriesOf, type JsonObject } from "../../object/json.js";
import type { Manifest, ManifestInput } from "../../object/manifest.js";
import { RepoTree } from "../../system/repo-tree.js";
import type { KustomizeRequest, Renderers } from "../../tools/renderers.js";
import { KustomizeProgram, type ProgramSettings } from "./kustomize-program.js";
import { type Traces, traced } from "./origins.js";
import { kustomizationAt, onlyKustomizationIn } from "./read-kustomization.js";
import { type Fetchers, Stage } from "./stage.js";

const ORIGIN_OPTION = "originAnnotations";

export function createKustomizer(
  settings: ProgramSettings,
  fetchers: Fetchers,
): Pick<Renderers, "kustomize" | "transform"> {
  const program = new KustomizeProgram(settings);

  async function build(request: KustomizeRequest, task: string, given: readonly Manifest[]): Promise<ManifestInput> {
    const helm = request.enableHelm ? await program.helmSettings() : undefined;
    const stage = new Stage(request.tree, fetchers, helm);
    const traces = await fill(stage, request, given).catch((error) => {
      throw error instanceof KubedeltaError ? new KubedeltaError(`cannot ${task}: ${error.message}`) : error;
    });
    const { file, folder } = traces;
    const built = parseManifests(await program.build({ stage, folder, task, isInMemory: given.length > 0 }), file);
    const problems = built.problems.map(({ message }) => ({ file, message: `once built: ${message}` }));
    return {
      manifests: built.manifests.map(({ object }) => traced(object, traces)),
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

async function fill(stage: Stage, request: KustomizeRequest, given: readonly Manifest[]): Promise<Traces> {
  const { tree } = request;
  const path = realFolder(tree, tree.locate(request.path));
  if (!tree.isFolder(path)) throw new KubedeltaError(`the repository has no folder ${path}`);
  const kustomization = request.kustomization ?? kustomizationAt(tree, onlyKustomizationIn(tree, path));
  const [file = usualKustomizationIn(path)] = kustomizationsIn(tree, path);
  // Kustomize would no longer see that, once it is asked for origins.
  if (isEmpty(kustomization)) throw new KubedeltaError(`${file} is empty`);
  const options = digList(kustomization, "buildMetadata");
  const keepsAnnotation = options.includes(ORIGIN_OPTION);
  const buildMetadata = keepsAnnotation ? options : [...options, ORIGIN_OPTION];
  const folder = await stage.root(path, { ...kustomization, buildMetadata }, given);
  return { origins: stage.scratch.origins, folder, file: tree.isFile(file) ? file : path, keepsAnnotation };
}

function isEmpty(kustomization: JsonObject): boolean {
  return entriesOf(kustomization).every(([key, value]) => key === "apiVersion" || key === "kind" || value === null);
}

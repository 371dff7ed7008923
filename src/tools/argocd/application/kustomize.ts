// Matches `kustomize.Build` of Argo CD.
import { posix } from "node:path";
import { KUSTOMIZATION_FILES } from "../../../manifests/kustomize/build.js";
import { kustomizationFiles } from "../../../manifests/kustomize/inputs.js";
import { KubedeltaError } from "../../../object/errors.js";
import { digObject, type JsonObject } from "../../../object/json.js";
import type { RepoTree } from "../../../system/repo-tree.js";
import { allowsHelmInKustomize } from "./installation.js";
import { editKustomization } from "./kustomize-edits.js";
import { kustomizationFileIn, parseMapping, type SourceInFolder, type SourceRenderer } from "./source.js";

interface Build {
  /** Absent where the Application leaves the file as it is. */
  readonly kustomization: JsonObject | undefined;
  readonly files: readonly string[];
  readonly enableHelm: boolean;
}

export const kustomize: SourceRenderer<SourceInFolder> = {
  inputs(source) {
    const { files, kustomization = null, enableHelm } = buildOf(source);
    return { files, settings: { kustomization, enableHelm } };
  },

  async render(source) {
    const { kustomization, enableHelm } = buildOf(source);
    if (!enableHelm) {
      const remedy = "add --enable-helm to kustomize.buildOptions in argocd-cm";
      throw new KubedeltaError(`${source.folder} uses helmCharts, which this Argo CD does not allow: ${remedy}`);
    }
    return source.context.renderers.kustomize({ tree: source.tree, path: source.folder, kustomization, enableHelm });
  },
};

function buildOf(source: SourceInFolder): Build {
  const { tree, folder, spec } = source;
  const file = kustomizationFileIn(tree, folder);
  if (!file) throw new KubedeltaError(`${folder} has no kustomization.yaml: add one, or remove the kustomize settings`);
  const settings = digObject(spec, "kustomize");
  const kustomization = settings && editKustomization(parseMapping(tree.text(file), file), settings, source);
  const files = [file, ...kustomizationFiles(tree, folder, kustomization)];
  // Finding argocd-cm may take a render, so it is asked for only where it matters.
  const enableHelm = !files.some((path) => namesCharts(tree, path)) || allowsHelmInKustomize(source);
  return { kustomization, files, enableHelm };
}

function namesCharts(tree: RepoTree, path: string): boolean {
  const isKustomization = KUSTOMIZATION_FILES.includes(posix.basename(path)) && tree.isFile(path);
  return isKustomization && /^helmCharts:\s+(?!\[\])\S/m.test(tree.text(path));
}

import { KubedeltaError } from "../../../object/errors.js";
import { annotationOf } from "../../../object/identity.js";
import { fitsGlob } from "../model/glob.js";
import { type Source, type SourceRenderer, textOf } from "./source.js";

/** A config management plugin is a program, so it is never run. Its files tell whether a change may touch it. */
export const plugin: SourceRenderer<Source> = {
  inputs({ application, tree, folder }) {
    if (!tree) return { files: [] };
    const stated = annotationOf(application, "argocd.argoproj.io/manifest-generate-paths")?.split(";") ?? [];
    const paths = stated
      .map((path) => path.trim())
      .filter(Boolean)
      .map((path) => (path.startsWith("/") ? tree.locate(path) : tree.locate(folder, path)));
    const named = paths.flatMap((path) => [
      ...tree.filesIn(path),
      ...tree.files.filter((file) => fitsGlob(file, path)),
    ]);
    return { files: [...tree.filesIn(folder), ...named] };
  },

  async render({ spec }) {
    const name = textOf(spec.plugin, "name");
    const what = name ? `the plugin ${name}` : "a plugin";
    const remedy = "Give the output of argocd app manifests to kubedelta diff";
    throw new KubedeltaError(`it is rendered by ${what}, and kubedelta runs no plugins. ${remedy}`);
  },
};

import { realpathSync } from "node:fs";
import { join, posix, relative, sep, win32 } from "node:path";
import { KubedeltaError } from "../../object/errors.js";
import type { RepoTree } from "../../system/repo-tree.js";
import { KUSTOMIZATION_FILES } from "./build.js";

/** The path of what a kustomization in `folder` names. @throws KubedeltaError when it leads out of the repository. */
export function locateFrom(tree: RepoTree, folder: string, name: string, shown = name): string {
  const leadsOut = win32.isAbsolute(name) || name.includes("\\") || posix.join(folder, name).split("/")[0] === "..";
  if (leadsOut) throw new KubedeltaError(`${shown}, which is named in ${folder}/, leads out of the repository`);
  return tree.locate(folder, name);
}

/** Kustomize follows a link to a folder, so that `..` starts from the folder itself. */
export function realFolder(tree: RepoTree, folder: string): string {
  if (!tree.hasLinks || !tree.isFolder(folder)) return folder;
  const real = relative(tree.root, realpathSync(join(tree.root, folder)));
  return tree.locate(...real.split(sep));
}

/** Kustomize wants exactly one. @throws KubedeltaError for a link that leads out of the repository. */
export function kustomizationsIn(tree: RepoTree, folder: string): string[] {
  return KUSTOMIZATION_FILES.map((name) => tree.locate(folder, name)).filter((file) => tree.isFile(file));
}

export function usualKustomizationIn(folder: string): string {
  return posix.join(folder, "kustomization.yaml");
}

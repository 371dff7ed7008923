import { existsSync } from "node:fs";
import { join } from "node:path";
import { KubedeltaError } from "../object/errors.js";
import type { ManifestInput } from "../object/manifest.js";
import { parseManifests } from "./manifests/parse.js";
import { asOperand, runProgram } from "./programs.js";

const FILE_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export function kustomizationIn(folder: string): string | undefined {
  return FILE_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/**
 * Builds with `kustomize`, or else with the one inside `kubectl`.
 * @throws KubedeltaError when neither is installed, or the build fails.
 */
export async function buildKustomization(folder: string): Promise<ManifestInput> {
  const run = { task: `build ${folder}` };
  const text =
    (await runProgram("kustomize", ["build", asOperand(folder)], run)) ??
    (await runProgram("kubectl", ["kustomize", asOperand(folder)], run));
  if (text === undefined) throw new KubedeltaError(`cannot ${run.task}: neither kustomize nor kubectl is on PATH`);
  const file = kustomizationIn(folder) ?? folder;
  const { manifests, problems } = parseManifests(text, file);
  return {
    manifests: manifests.map(({ object }) => ({ object, location: { file }, rendered: true })),
    problems: problems.map(({ message }) => ({ file, message: `once built: ${message}` })),
  };
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { KubedeltaError } from "../../object/errors.js";
import type { ManifestInput } from "../../object/manifest.js";
import { asOperand, NO_KUSTOMIZE, runProgram, verbatim } from "../../system/programs.js";
import { withoutCredentials } from "../../system/url-logins.js";
import { parseManifests } from "../parse.js";
import { describeKustomizeFailure } from "./failure.js";

export const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export function kustomizationIn(folder: string): string | undefined {
  return KUSTOMIZATION_FILES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/**
 * Builds with `kustomize`, or else with the one inside `kubectl`.
 * @throws KubedeltaError when neither is installed, or the build fails.
 */
export async function buildKustomization(folder: string, showSecrets = false): Promise<ManifestInput> {
  const name = withoutCredentials(folder);
  const task = `build ${name}`;
  const buildWith = (program: string, verb: string): Promise<string | undefined> => {
    const build = { folder, command: `${program} ${verb}`, kustomizationIn };
    const describe = showSecrets ? verbatim : (complaint: string) => describeKustomizeFailure(complaint, build);
    return runProgram(program, [verb, asOperand(folder)], { task, describe });
  };
  const text = (await buildWith("kustomize", "build")) ?? (await buildWith("kubectl", "kustomize"));
  if (text === undefined) throw new KubedeltaError(`cannot ${task}: ${NO_KUSTOMIZE}`);
  const file = kustomizationIn(folder) ?? name;
  const { manifests, problems } = parseManifests(text, file);
  return {
    manifests: manifests.map(({ object }) => ({ object, location: { file }, rendered: true })),
    problems: problems.map(({ message }) => ({ file, message: `once built: ${message}` })),
  };
}

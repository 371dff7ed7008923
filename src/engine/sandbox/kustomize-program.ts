import { join, sep } from "node:path";
import type { LimitFunction } from "p-limit";
import { kustomizationIn } from "../../manifests/kustomize/build.js";
import { describeKustomizeFailure } from "../../manifests/kustomize/failure.js";
import { KubedeltaError } from "../../object/errors.js";
import { cached } from "../../object/memoized.js";
import type { Cache } from "../../system/cache.js";
import { temporaryFolder } from "../../system/clean-up.js";
import { runProgram, runRequired, verbatim } from "../../system/programs.js";
import type { Stage } from "./stage.js";

export interface ProgramSettings {
  readonly showSecrets: boolean;
  readonly cache: Cache;
  readonly limit: LimitFunction;
}

export interface Build {
  readonly stage: Stage;
  /** The folder of the scratch copy. */
  readonly folder: string;
  readonly task: string;
}

interface Program {
  readonly name: string;
  readonly verb: string;
  readonly version: string;
}

const TIMEOUT_MS = 300_000;

/** Gives a function that builds a scratch copy, once for each content, and gives what Kustomize prints. */
export function kustomizeProgram({ showSecrets, cache, limit }: ProgramSettings): (build: Build) => Promise<string> {
  const outputs = new Map<string, Promise<Buffer>>();
  let installed: Promise<Program | undefined> | undefined;
  return async (build) => {
    installed ??= findProgram();
    const program = await installed;
    if (!program) throw new KubedeltaError(`cannot ${build.task}: neither kustomize nor kubectl is on PATH`);
    const key = JSON.stringify([program, build.folder, build.stage.scratch.digest()]);
    const make = (): Promise<string> => limit(() => run(program, build, showSecrets));
    const output = await cached(outputs, key, () => cache.remember("kustomize", key, make));
    return output.toString();
  };
}

async function findProgram(): Promise<Program | undefined> {
  const asking = { task: "find the version of Kustomize", describe: verbatim };
  const own = await runProgram("kustomize", ["version"], asking);
  if (own !== undefined) return { name: "kustomize", verb: "build", version: own };
  const version = await runProgram("kubectl", ["version", "--client"], asking);
  return version === undefined ? undefined : { name: "kubectl", verb: "kustomize", version };
}

async function run({ name, verb }: Program, { stage, folder, task }: Build, showSecrets: boolean): Promise<string> {
  const { folder: home, remove } = temporaryFolder("kustomize");
  const build = { folder: join(home, folder), command: `${name} ${verb}`, kustomizationIn };
  const describe = (complaint: string): string => {
    const description = showSecrets ? verbatim(complaint) : describeKustomizeFailure(complaint, build);
    return withOriginalPaths(description, home, stage);
  };
  try {
    stage.scratch.writeTo(home);
    const args = [verb, "--load-restrictor=LoadRestrictionsNone", build.folder];
    return await runRequired(name, args, { task, describe, cwd: home, signal: AbortSignal.timeout(TIMEOUT_MS) });
  } finally {
    remove();
  }
}

function withOriginalPaths(text: string, home: string, { scratch, homes }: Stage): string {
  let result = text.replace(/again[/\\]\d+[/\\]/g, "");
  for (const [path, origin] of scratch.origins) {
    if (!path.startsWith("added/") || origin.type === "file") continue;
    const file = origin.type === "named" ? origin.file : origin.manifest.location?.file;
    result = result.replaceAll(join(home, path), () => file ?? "a rendered object");
  }
  // Later ones first, since `remote-1` is the start of `remote-10`.
  for (const { folder, name } of [...homes.values()].reverse()) {
    const copy = join(home, folder);
    result = result.replaceAll(copy + sep, () => name).replaceAll(copy, () => name || ".");
  }
  return result;
}

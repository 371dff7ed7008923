import { join, sep } from "node:path";
import type { LimitFunction } from "p-limit";
import { kustomizationIn } from "../../manifests/kustomize/build.js";
import { describeKustomizeFailure, describeOverlayFailure } from "../../manifests/kustomize/failure.js";
import { KubedeltaError } from "../../object/errors.js";
import { cached } from "../../object/memoized.js";
import type { Cache } from "../../system/cache.js";
import { temporaryFolder } from "../../system/clean-up.js";
import { NO_KUSTOMIZE, runProgram, runRequired, verbatim } from "../../system/programs.js";
import type { HelmSettings, Stage } from "./stage.js";

export interface ProgramSettings {
  readonly showSecrets: boolean;
  readonly keepsRenders?: boolean | undefined;
  readonly cache: Cache;
  readonly limit: LimitFunction;
}

export interface Build {
  readonly stage: Stage;
  /** The folder of the scratch copy. */
  readonly folder: string;
  readonly task: string;
  readonly isInMemory: boolean;
}

interface Program {
  readonly name: string;
  readonly verb: string;
  readonly version: string;
}

const TIMEOUT_MS = 300_000;

/** `kustomize`, or else the one inside `kubectl`. */
export class KustomizeProgram {
  private readonly settings: ProgramSettings;
  private readonly outputs = new Map<string, Promise<Buffer | string>>();
  private installed: Promise<Program> | undefined;

  constructor(settings: ProgramSettings) {
    this.settings = settings;
  }

  /** What Kustomize prints for a scratch copy. It runs once for each content. */
  async build(build: Build): Promise<string> {
    const { cache, limit, showSecrets, keepsRenders = true } = this.settings;
    const program = await this.program();
    const key = JSON.stringify([program, build.folder, build.stage.scratch.digest()]);
    const make = (): Promise<string> => limit(() => run(program, build, showSecrets));
    const output = await cached(this.outputs, key, () =>
      keepsRenders ? cache.remember("kustomize", key, make) : make(),
    );
    return output.toString();
  }

  async helmSettings(): Promise<HelmSettings> {
    const { version } = await this.program();
    return { passesNamespace: !/\bv(?:[34]|5\.[0-7])\./.test(version) };
  }

  private program(): Promise<Program> {
    this.installed ??= findProgram();
    return this.installed;
  }
}

async function findProgram(): Promise<Program> {
  const asking = { task: "find the version of Kustomize", describe: verbatim };
  const own = await runProgram("kustomize", ["version"], asking);
  if (own !== undefined) return { name: "kustomize", verb: "build", version: own };
  const version = await runProgram("kubectl", ["version", "--client"], asking);
  if (version !== undefined) return { name: "kubectl", verb: "kustomize", version };
  throw new KubedeltaError(`cannot build a kustomization: ${NO_KUSTOMIZE}`);
}

async function run({ name, verb }: Program, request: Build, showSecrets: boolean): Promise<string> {
  const { stage, folder, task, isInMemory } = request;
  const { folder: home, remove } = temporaryFolder("kustomize");
  const build = { folder: join(home, folder), command: `${name} ${verb}`, kustomizationIn };
  const masked = isInMemory ? describeOverlayFailure : describeKustomizeFailure;
  const describe = (complaint: string): string => {
    const description = showSecrets ? verbatim(complaint) : masked(complaint, build);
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

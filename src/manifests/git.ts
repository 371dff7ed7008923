import { spawnSync } from "node:child_process";
import { posix } from "node:path";
import { KubedeltaError } from "../object/errors.js";
import { MANIFEST_FILE, type SourceFile, withoutManifests } from "./files.js";

interface GitObject {
  readonly id: string;
  readonly type: string;
  readonly content: Buffer;
}

/**
 * The file, or the files of the folder, that `git://REF?path=PATH` names in the repository of the working directory.
 * As in git's own `REF:PATH`, a path starts at the repository's root unless it starts with `./` or `../`.
 */
export function gitFiles(source: string, recursive: boolean): SourceFile[] {
  try {
    const { ref, path } = parseSource(source);
    const root = rootOf(ref);
    const [target] = readObjects(root, [path]);
    if (!target) throw new KubedeltaError(whyMissing(ref, path));
    if (target.type === "blob") return [{ name: source, read: () => target.content }];
    const paths = manifestsIn(target.id, recursive).map((name) => (path === "" ? name : `${path}/${name}`));
    if (paths.length === 0) return [withoutManifests(source, recursive)];
    return readObjects(root, paths).map((object, index) => {
      const name = `git://${ref}?path=${paths[index]}`;
      if (object?.type === "blob") return { name, read: () => object.content };
      return { name, fault: "this link leads to no file of the repository" };
    });
  } catch (error) {
    if (error instanceof KubedeltaError) return [{ name: source, fault: error.message }];
    throw error;
  }
}

function parseSource(source: string): { ref: string; path: string } {
  const [, ref, path] = /^git:\/\/([^?]+)\?path=(.+)$/.exec(source) ?? [];
  if (ref === undefined || path === undefined)
    throw new KubedeltaError("write git://REF?path=PATH, such as git://main?path=config/crd. REF is a local revision");
  if (ref.startsWith("-")) throw new KubedeltaError("a revision cannot start with -");
  const normal = posix.normalize(decoded(path)).replace(/^\/+|\/+$/g, "");
  const fromHere = /^\.(?:\/|$)/.test(path) || normal === "..";
  return { ref: decoded(ref), path: fromHere ? `./${normal}` : normal };
}

/** Escapes are optional, so a `%` that starts none stands for itself. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function rootOf(ref: string): string {
  const missing = `the repository has no revision ${ref}. A shallow clone may need to fetch it first`;
  return git(["rev-parse", "--verify", "--quiet", `${ref}^{tree}`], "", missing)
    .toString()
    .trim();
}

function whyMissing(ref: string, path: string): string {
  const advice = path.startsWith(".") ? "" : ". A path starts at the repository's root, or with ./ here";
  return `${ref} has no ${path}${advice}`;
}

function manifestsIn(tree: string, recursive: boolean): string[] {
  return git(["ls-tree", "-z", "--full-tree", ...(recursive ? ["-r"] : []), tree])
    .toString()
    .split("\0")
    .flatMap((entry) => /^\d+ blob \w+\t(.*)$/s.exec(entry)?.[1] ?? [])
    .filter((name) => MANIFEST_FILE.test(name));
}

/** One answer for each path: undefined where it is missing, or is a link that leads out of the tree. */
function readObjects(root: string, paths: readonly string[]): (GitObject | undefined)[] {
  if (paths.some((path) => /[\n\r\0]/.test(path))) throw new KubedeltaError("a path has a line break in it");
  const output = git(["cat-file", "--batch", "--follow-symlinks"], paths.map((path) => `${root}:${path}\n`).join(""));
  let position = 0;
  return paths.map(() => {
    const start = output.indexOf("\n", position) + 1;
    const [, id, type, size] = /^(?:(\w+) )?(\w+) (\d+)\n$/.exec(output.toString("utf8", position, start)) ?? [];
    position = size === undefined ? start : start + Number(size) + 1;
    return id && type ? { id, type, content: output.subarray(start, position - 1) } : undefined;
  });
}

function git(args: readonly string[], input = "", silentFailure = "git failed"): Buffer {
  if (args.some((arg) => arg.includes("\0"))) throw new KubedeltaError(silentFailure);
  const { error, status, stdout, stderr } = spawnSync("git", args, { input, maxBuffer: Number.POSITIVE_INFINITY });
  if ((error as NodeJS.ErrnoException | undefined)?.code === "ENOENT") throw new KubedeltaError("git is not installed");
  if (status === 0) return stdout;
  const [complaint] = (stderr?.toString() || error?.message || "").trim().split("\n");
  throw new KubedeltaError(complaint ? `git: ${complaint.replace(/^(?:fatal|error): /, "")}` : silentFailure);
}

import { posix } from "node:path";
import { KubedeltaError } from "../object/errors.js";
import { type GitRun, git, gitBytes, treeOf } from "../system/git.js";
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
export async function gitFiles(source: string, recursive: boolean): Promise<SourceFile[]> {
  try {
    return await readSource(source, recursive);
  } catch (error) {
    if (error instanceof KubedeltaError) return [{ name: source, fault: error.message }];
    throw error;
  }
}

async function readSource(source: string, recursive: boolean): Promise<SourceFile[]> {
  const { ref, path } = parseSource(source);
  const run = { task: `read the revision ${ref}` };
  const root = await treeOf(ref, run);
  const [target] = await readObjects(root, [path], run);
  if (!target) throw new KubedeltaError(whyMissing(ref, path));
  if (target.type === "blob") return [{ name: source, read: () => target.content }];

  const names = await manifestsIn(target.id, recursive, run);
  if (names.length === 0) return [withoutManifests(source, recursive)];
  const paths = names.map((name) => (path === "" ? name : `${path}/${name}`));
  const objects = await readObjects(root, paths, run);
  return objects.map((object, index) => {
    const name = `git://${ref}?path=${paths[index]}`;
    if (object?.type === "blob") return { name, read: () => object.content };
    return { name, fault: "this link leads to no file of the repository" };
  });
}

function parseSource(source: string): { ref: string; path: string } {
  const [, ref, path] = /^git:\/\/([^?]+)\?path=(.+)$/.exec(source) ?? [];
  if (ref === undefined || path === undefined)
    throw new KubedeltaError("write git://REF?path=PATH, such as git://main?path=config/crd. REF is a local revision");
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

function whyMissing(ref: string, path: string): string {
  const advice = path.startsWith(".") ? "" : ". A path starts at the repository's root, or with ./ here";
  return `${ref} has no ${path}${advice}`;
}

async function manifestsIn(tree: string, recursive: boolean, run: GitRun): Promise<string[]> {
  const depth = recursive ? ["-r"] : [];
  const listing = await git(["ls-tree", "-z", "--full-tree", ...depth, tree], run);
  return listing
    .split("\0")
    .flatMap((entry) => /^\d+ blob \w+\t(.*)$/s.exec(entry)?.[1] ?? [])
    .filter((name) => MANIFEST_FILE.test(name));
}

/** One answer for each path: undefined where it is missing, or is a link that leads out of the tree. */
async function readObjects(root: string, paths: readonly string[], run: GitRun): Promise<(GitObject | undefined)[]> {
  if (paths.some((path) => /[\n\r\0]/.test(path))) throw new KubedeltaError("a path has a line break in it");
  const input = paths.map((path) => `${root}:${path}\n`).join("");
  const output = await gitBytes(["cat-file", "--batch", "--follow-symlinks"], { ...run, input });
  let position = 0;
  return paths.map(() => {
    const start = output.indexOf("\n", position) + 1;
    const header = output.toString("utf8", position, start);
    // An object has "ID TYPE SIZE" and a broken link "REASON SIZE", each with content. A missing path has no size.
    const [, id, type, size] = /^(?:(\w+) )?(\w+) (\d+)\n$/.exec(header) ?? [];
    position = size === undefined ? start : start + Number(size) + 1;
    return id && type ? { id, type, content: output.subarray(start, position - 1) } : undefined;
  });
}

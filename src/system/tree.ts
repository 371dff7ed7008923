import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { KubedeltaError } from "../object/errors.js";
import { temporaryFolder } from "./clean-up.js";
import { type GitRun, git, treeOf } from "./git.js";

/** A temporary copy of the working directory's repository, as it was at one revision. */
export interface Tree {
  readonly revision: string;
  /**
   * Where a path of the work tree is in the copy, whether it existed then or not. Undefined outside the repository.
   * @throws KubedeltaError for a path in a submodule.
   */
  pathOf(path: string): string | undefined;
  isIgnored(path: string): Promise<boolean>;
  /** A text with each path of the copy as `git://REF?path=PATH`. */
  describe(text: string): string;
  remove(): void;
}

/** Each of these would leave out files, or write to the repository. */
const PLAIN_INDEX = [
  "core.sparseCheckout=false",
  "index.sparse=false",
  "core.splitIndex=false",
  "core.fsmonitor=false",
];

export async function openTree(ref: string): Promise<Tree> {
  const task = `read the revision ${ref}`;
  const root = resolve(await git(["rev-parse", "--show-toplevel"], { task }));
  const tree = await treeOf(ref, { task });

  const { folder, remove } = temporaryFolder("revision");
  const copy = join(folder, "tree");
  const describe = (text: string): string =>
    text
      .split(copy + sep)
      .join(`git://${ref}?path=`)
      .split(copy)
      .join(`git://${ref}?path=/`);
  try {
    await exportFiles(tree, folder, { task, cwd: root });
    const listing = await git(["ls-tree", "-r", "-d", "-z", tree], { task, cwd: root });
    const entries = listing.split("\0");
    const submodules = entries.flatMap((entry) => /^160000 \S+ \S+\t(.*)$/s.exec(entry)?.[1] ?? []);
    return {
      revision: ref,
      pathOf(path) {
        const inner = within(root, resolve(path)) ?? (existsSync(path) ? within(root, realpathSync(path)) : undefined);
        if (inner !== undefined && submodules.some((name) => within(join(root, name), join(root, inner)) !== undefined))
          throw new KubedeltaError(`cannot ${task}: ${path} is in a submodule`);
        return inner === undefined ? undefined : join(copy, inner);
      },
      isIgnored: (path) =>
        git(["check-ignore", "--quiet", "--", path], { task }).then(
          () => true,
          () => false,
        ),
      describe,
      remove,
    };
  } catch (error) {
    remove();
    throw error instanceof KubedeltaError ? new KubedeltaError(describe(error.message)) : error;
  }
}

/**
 * Writes a revision's files, or `only` some, to `tree` in an empty folder, and gives that path. It goes through an index
 * of its own, since `git archive` would omit and rewrite files.
 */
export async function exportFiles(
  revision: string,
  folder: string,
  run: Pick<GitRun, "task" | "cwd">,
  only?: readonly string[],
): Promise<string> {
  const copy = join(folder, "tree");
  mkdirSync(copy);
  if (only?.length === 0) return copy;
  const config = [...PLAIN_INDEX, `core.hooksPath=${join(folder, "no-hooks")}`];
  const withOwnIndex = { ...run, config, env: { GIT_INDEX_FILE: join(folder, "index") } };
  await git(["read-tree", revision], withOwnIndex);
  const which = only ? ["-z", "--stdin"] : ["--all"];
  await git(["checkout-index", `--prefix=${copy}/`, ...which], { ...withOwnIndex, input: only?.join("\0") });
  return copy;
}

function within(folder: string, path: string): string | undefined {
  const inner = relative(folder, path);
  return inner.split(sep)[0] === ".." || isAbsolute(inner) ? undefined : inner;
}

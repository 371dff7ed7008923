import { existsSync, lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { KubedeltaError } from "../../object/errors.js";
import { git } from "../../system/git.js";
import { RepoTree } from "../../system/repo-tree.js";
import type { Workspace } from "../workspace.js";

export type Side = "base" | "head";
export const SIDES: readonly Side[] = ["base", "head"];

/** The working directory's repository, before and after the change under review. */
export interface Change extends Readonly<Record<Side, RepoTree>> {
  /** The revision that was asked for, or the default branch. */
  readonly baseName: string;
  readonly commits: { readonly baseCommit?: string; readonly headCommit?: string };
  readonly changedFiles: ReadonlySet<string>;
  readonly remoteUrls: readonly string[];
  /** The branches that the change is on, or is bound for. */
  readonly branches: ReadonlySet<string>;
  readonly warnings: readonly string[];
}

const TASK = "read the repository";
const USUAL_BRANCHES = ["main", "master"];

/**
 * The head is the working tree, with its uncommitted edits. The base is where it left `base`, so that what others have
 * merged since does not read as undone.
 */
export async function openChange(base: string | undefined, workspace: Workspace): Promise<Change> {
  const root = resolve(await git(["rev-parse", "--show-toplevel"], { task: "find the repository" }));
  const ask = (...args: string[]): Promise<string> =>
    git(args, { task: TASK, cwd: root, config: ["core.fsmonitor=false"] });
  const askIfKnown = (...args: string[]): Promise<string> => ask(...args).catch(() => "");
  const baseName = base ?? (await defaultBranch(askIfKnown));
  if (baseName.startsWith("-")) throw new KubedeltaError("a revision cannot start with -");
  const [tip, headCommit, forkPoint, listed, remotes, branches] = await Promise.all([
    askIfKnown("rev-parse", "--verify", "--quiet", `${baseName}^{commit}`),
    askIfKnown("rev-parse", "--verify", "--quiet", "HEAD"),
    askIfKnown("merge-base", baseName, "HEAD"),
    ask("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
    askIfKnown("config", "--get-regexp", String.raw`^remote\..*\.url$`),
    branchesOf(baseName, askIfKnown),
  ]);
  const revision = forkPoint && forkPoint !== tip ? forkPoint : baseName;
  const exported = await workspace.tree(revision);
  const [before, differing] = await Promise.all([
    ask("ls-tree", "-r", "-z", "--name-only", "--full-tree", revision),
    ask("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", revision, "--"),
  ]);
  const baseTree = new RepoTree(exported.pathOf(root) as string, namesIn(before));
  const present = [...new Set(namesIn(listed))].filter((path) => isOnDisk(join(root, path)));
  const head = new RepoTree(root, present);
  const added = head.files.filter((path) => !baseTree.isFile(path));
  const moved = `${baseName} has commits that this change lacks. It is compared with their merge base, ${revision.slice(0, 12)}.`;
  return {
    base: baseTree,
    head,
    baseName,
    commits: { ...(tip && { baseCommit: forkPoint || tip }), ...(headCommit && { headCommit }) },
    changedFiles: new Set([...namesIn(differing), ...added]),
    remoteUrls: remotes.split("\n").flatMap((line) => /^\S+ (.+)$/.exec(line)?.[1] ?? []),
    branches,
    warnings: revision === baseName ? [] : [moved],
  };
}

type Ask = (...args: string[]) => Promise<string>;

async function defaultBranch(ask: Ask): Promise<string> {
  const stated = await ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD");
  if (stated) return stated;
  for (const name of USUAL_BRANCHES) {
    if (await ask("rev-parse", "--verify", "--quiet", `refs/remotes/origin/${name}`)) return `origin/${name}`;
  }
  throw new KubedeltaError("the default branch of the remote origin is not known. Name a revision with --base");
}

/** A base that is no branch, such as a commit, is taken to be on the default one. */
async function branchesOf(baseName: string, ask: Ask): Promise<Set<string>> {
  const [base, current, remoteDefault] = await Promise.all([
    ask("rev-parse", "--symbolic-full-name", baseName),
    ask("symbolic-ref", "--quiet", "HEAD"),
    ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"),
  ]);
  const isBranch = baseName !== "HEAD" && branchOf(base).length > 0;
  const bound = isBranch ? branchOf(base) : [...branchOf(remoteDefault), ...USUAL_BRANCHES];
  return new Set([...bound, ...branchOf(current)]);
}

function branchOf(ref: string): string[] {
  const name = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref)?.[1];
  return name === undefined ? [] : [name];
}

function namesIn(listing: string): string[] {
  return listing.split("\0").filter(Boolean);
}

/** A link that leads nowhere is there too, and must not read as a deleted file. */
function isOnDisk(path: string): boolean {
  try {
    return existsSync(path) || lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

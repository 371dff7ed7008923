import { existsSync, lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { KubedeltaError, refuseIf } from "../../object/errors.js";
import { temporaryFolder } from "../../system/clean-up.js";
import { git } from "../../system/git.js";
import { withoutLogins } from "../../system/programs.js";
import { RepoTree } from "../../system/repo-tree.js";
import { exportFiles } from "../../system/tree.js";

export type Side = "base" | "head";
export const SIDES: readonly Side[] = ["base", "head"];

/** The working directory's repository, before and after the change under review. */
export interface Change extends Readonly<Record<Side, RepoTree>> {
  /** The revision that was asked for, or the default branch. */
  readonly baseName: string;
  readonly commits: { readonly baseCommit?: string; readonly headCommit?: string };
  readonly changedFiles: ReadonlySet<string>;
  /** The submodules of the base that the change moves or removes. Their files are in neither tree. */
  readonly movedSubmodules: readonly string[];
  readonly remoteUrls: readonly string[];
  /** The branches that the change is on, or is bound for. */
  readonly branches: ReadonlySet<string>;
  readonly warnings: readonly string[];
  /** Removes the copy of the base. */
  close(): void;
}

const TASK = "read the repository";
const LINK_MODE = "120000";
const SUBMODULE_MODE = "160000";
const USUAL_BRANCHES = ["main", "master"];

/**
 * The head is the working tree, with its uncommitted edits. The base is where it left `base`, so that what others have
 * merged since does not read as undone.
 */
export async function openChange(base: string | undefined): Promise<Change> {
  const finding = { task: "find the repository", describe: describeNoRepository };
  const root = resolve(await git(["rev-parse", "--show-toplevel"], finding));
  const ask: Ask = (...args) => git(args, { task: TASK, cwd: root, config: ["core.fsmonitor=false"] });
  const askIfKnown: Ask = (...args) => ask(...args).catch(() => "");
  const baseName = base ?? (await defaultBranch(askIfKnown));
  refuseIf(baseName.startsWith("-"), "a revision cannot start with -");
  const [commits, listed, remotes, branches] = await Promise.all([
    commitsOf(baseName, askIfKnown),
    ask("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
    askIfKnown("config", "--get-regexp", String.raw`^remote\..*\.url$`),
    branchesOf(baseName, askIfKnown),
  ]);
  const { baseCommit, headCommit, tip } = commits;
  const asking = Promise.all([
    ask("ls-tree", "-r", "-z", "--full-tree", baseCommit),
    ask("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", baseCommit, "--"),
  ]);
  const present = [...new Set(namesIn(listed))].filter((path) => isOnDisk(join(root, path)));
  const head = new RepoTree(root, present);
  const [entries, differing] = await asking;
  const changed = new Set(namesIn(differing));
  const { folder, remove } = temporaryFolder("base");
  const baseTree = await exportBase(baseCommit, namesIn(entries), changed, head, folder);
  const added = head.files.filter((path) => !baseTree.isFile(path));
  const submodules = namesIn(entries).filter(isSubmodule).map(pathOf);
  const moved = `${baseName} has commits that this change lacks. It is compared with their merge base, ${baseCommit.slice(0, 12)}.`;
  return {
    base: baseTree,
    head,
    baseName,
    commits: { baseCommit, ...(headCommit && { headCommit }) },
    changedFiles: new Set([...changed, ...added]),
    movedSubmodules: submodules.filter((path) => changed.has(path)),
    remoteUrls: remotes.split("\n").flatMap((line) => /^\S+ (.+)$/.exec(line)?.[1] ?? []),
    branches,
    warnings: baseCommit === tip ? [] : [moved],
    close: remove,
  };
}

function describeNoRepository(complaint: string): string {
  return complaint.startsWith("not a git repository")
    ? "finds none here. Run plan in a clone of your GitOps repository, or use diff for loose manifests"
    : withoutLogins(complaint);
}

/** A shallow clone may have no merge base, and is then compared with the base's tip. */
async function commitsOf(baseName: string, ask: Ask): Promise<Record<"tip" | "baseCommit" | "headCommit", string>> {
  const [tip, headCommit, forkPoint] = await Promise.all([
    ask("rev-parse", "--verify", "--quiet", `${baseName}^{commit}`),
    ask("rev-parse", "--verify", "--quiet", "HEAD"),
    ask("merge-base", baseName, "HEAD"),
  ]);
  refuseIf(!tip, `the repository has no revision ${baseName}. A shallow clone may need to fetch it first`);
  return { tip, headCommit, baseCommit: forkPoint || tip };
}

/** Only the files that differ are written out, unless links make the content of one path that of another. */
async function exportBase(
  commit: string,
  entries: readonly string[],
  changed: ReadonlySet<string>,
  head: RepoTree,
  folder: string,
): Promise<RepoTree> {
  const run = { task: TASK, cwd: head.root };
  const blobs = entries.filter((entry) => !isSubmodule(entry));
  const files = blobs.map(pathOf);
  if (head.hasLinks || blobs.some((entry) => entry.startsWith(LINK_MODE)))
    return new RepoTree(await exportFiles(commit, folder, run), files);
  const own = files.filter((path) => changed.has(path));
  const shared = files.filter((path) => !changed.has(path) && head.isFile(path));
  return new RepoTree(await exportFiles(commit, folder, run, own), own, { tree: head, files: shared });
}

function isSubmodule(entry: string): boolean {
  return entry.startsWith(SUBMODULE_MODE);
}

function pathOf(entry: string): string {
  return entry.slice(entry.indexOf("\t") + 1);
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
  const [base, current] = await Promise.all([
    ask("rev-parse", "--symbolic-full-name", baseName),
    ask("symbolic-ref", "--quiet", "HEAD"),
  ]);
  const isBranch = baseName !== "HEAD" && branchOf(base).length > 0;
  if (isBranch) return new Set([...branchOf(base), ...branchOf(current)]);
  const remoteDefault = await ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD");
  return new Set([...branchOf(remoteDefault), ...USUAL_BRANCHES, ...branchOf(current)]);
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

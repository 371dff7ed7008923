import { lstatSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { type Change, openChange } from "../../engine/plan/change.js";
import { git } from "../../system/git.js";
import { RepoTree } from "../../system/repo-tree.js";
import { checkOut, gitForRemote, positionOf } from "../../system/repository.js";
import type { Repository } from "../../system/repository-url.js";
import { sha256 } from "../../system/sha256.js";

/** A text that changes whenever the repository's content does. Without a repository, it is the working directory's. */
export async function stampOfRevision(repository: Repository | undefined, signal: AbortSignal): Promise<string> {
  if (repository) return positionOf(repository, signal);
  const root = await git(["rev-parse", "--show-toplevel"], { task: "find the repository", signal });
  const run = { task: "read the repository", cwd: root, config: ["core.fsmonitor=false"], signal };
  const listing = await git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"], run);
  const files = listing.split("\0").filter(Boolean);
  const stamps = files.map((file) => {
    const stats = lstatSync(join(root, file), { throwIfNoEntry: false });
    return `${file} ${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  });
  return sha256(stamps.join("\n"));
}

/** The repository as it is now, as a change that changes nothing. */
export async function openRevision(repository: Repository | undefined, signal: AbortSignal): Promise<Change> {
  if (!repository) {
    const change = await openChange("HEAD");
    return { ...change, base: change.head, changedFiles: new Set() };
  }
  const branch = await branchOf(repository, signal);
  const { folder, commit, remove } = await checkOut(repository, signal);
  const tree = new RepoTree(folder, filesBelow(folder));
  return {
    base: tree,
    head: tree,
    baseName: branch,
    commits: { baseCommit: commit, headCommit: commit },
    changedFiles: new Set(),
    movedSubmodules: [],
    remoteUrls: [repository.url],
    branches: new Set([branch]),
    warnings: [],
    close: remove,
  };
}

/** Owners name the default branch, where the configuration need not. */
async function branchOf({ url, ref = "HEAD" }: Repository, signal: AbortSignal): Promise<string> {
  if (ref !== "HEAD") return ref.replace(/^refs\/heads\//, "");
  const answer = await gitForRemote(url, ["ls-remote", "--symref", "--", url, ref], { signal });
  return /^ref: refs\/heads\/(\S+)/.exec(answer)?.[1] ?? ref;
}

function filesBelow(root: string, folder = root): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesBelow(root, path) : relative(root, path).split(sep).join("/");
  });
}

import { dirname, join } from "node:path";
import { configuredClusters, configuredRepositories, type MappedRepository } from "../../config/clusters.js";
import { DEFAULT_CONFIG } from "../../config/config-file.js";
import type { ClusterEntry } from "../../config/schema.js";
import type { Change } from "../../engine/plan/change.js";
import { refuseIf } from "../../object/errors.js";
import { git } from "../../system/git.js";
import { pathIn } from "./start.js";

/** What the configuration lets a plan read outside the repository. */
export interface Reach {
  readonly clusters: readonly ClusterEntry[];
  readonly repositories: readonly MappedRepository[];
  readonly warnings: readonly string[];
}

/**
 * The commits under review cannot point a plan at a further clone, context or snapshot of the machine that reviews them.
 * A file that `--config` names, and edits that are not committed, are the user's own.
 */
export async function reachOf(config: string | undefined, change: Change): Promise<Reach> {
  const clusters = configuredClusters(config);
  const repositories = configuredRepositories(config);
  for (const repository of repositories) refuseCommittedClone(repository, change);
  if (clusters.length + repositories.length === 0) return { clusters, repositories, warnings: [] };
  const path = pathIn(change.head, DEFAULT_CONFIG);
  const isUnderReview = config === undefined && (await isChangedByCommits(path, change));
  if (!isUnderReview) return { clusters, repositories, warnings: [] };

  const trusted = reachAtBase(path, change);
  const isTrustedClone = ({ url, path: clone }: MappedRepository): boolean =>
    pathIn(change.head, clone) === "." || trusted.repositories.some((one) => one.url === url && one.path === clone);
  const isTrustedState = ({ name, context, snapshot }: ClusterEntry): boolean =>
    !(context || snapshot) ||
    trusted.clusters.some((one) => one.name === name && one.context === context && one.snapshot === snapshot);
  const unused = [
    ...repositories.filter((one) => !isTrustedClone(one)).map(({ url }) => `the clone of ${url}`),
    ...clusters.filter((one) => !isTrustedState(one)).map(({ name }) => `the live state of ${name}`),
  ];
  return {
    clusters: clusters.map((one) => (isTrustedState(one) ? one : { ...one, context: undefined, snapshot: undefined })),
    repositories: repositories.filter(isTrustedClone),
    warnings: unused.map(
      (what) => `This change names ${what} in ${DEFAULT_CONFIG}. It is used once merged, or with --config.`,
    ),
  };
}

/** git would obey the settings in such a folder, which can name a program to run. */
function refuseCommittedClone({ url, path }: MappedRepository, { head }: Change): void {
  const inner = pathIn(head, path);
  const isCommitted = inner !== undefined && inner !== "." && head.isFolder(inner);
  refuseIf(isCommitted, `the clone of ${url} cannot be ${path}, whose files are part of this repository`);
}

/** `target`: where the file is, if it is a link. */
async function isChangedByCommits(target: string | undefined, { head, commits }: Change): Promise<boolean> {
  const { baseCommit, headCommit } = commits;
  if (!baseCommit || !headCommit) return false;
  const paths = [DEFAULT_CONFIG, ...(target === undefined ? [] : [join(head.root, target)])];
  const args = ["diff", "--name-only", "--no-ext-diff", baseCommit, headCommit, "--", ...paths];
  return (await git(args, { task: "read the repository" })) !== "";
}

function reachAtBase(path: string | undefined, { base }: Change): Omit<Reach, "warnings"> {
  if (path === undefined || !base.isFile(path)) return { clusters: [], repositories: [] };
  const file = join(base.holderOf(path).root, path);
  const folder = dirname(DEFAULT_CONFIG);
  return { clusters: configuredClusters(file, folder), repositories: configuredRepositories(file, folder) };
}

import type { MappedRepository } from "../../config/clusters.js";
import { DEFAULT_CONFIG } from "../../config/config-file.js";
import { configuredIgnoreRules } from "../../config/ignore-rules.js";
import { loadCatalog } from "../../engine/plan/catalog.js";
import { type Change, openChange } from "../../engine/plan/change.js";
import { FileSearch } from "../../engine/plan/file-search.js";
import { identify } from "../../engine/plan/identity.js";
import { planChange, type Review } from "../../engine/plan/plan.js";
import { createRenderers } from "../../engine/renderers.js";
import { openWorkspace, type Workspace } from "../../engine/workspace.js";
import { parseKubeVersion } from "../../live/at-release.js";
import { refuseIf } from "../../object/errors.js";
import type { PlanReport } from "../../report/plan-report.js";
import { DEFAULT_APPROVALS } from "../../upgrade/policy/approvals.js";
import { withApprovalsOf } from "../diff/approvals.js";
import { checkApprovalOptions } from "../options/approvals.js";
import { withoutBlanks } from "../options/blanks.js";
import { liveClustersOf } from "./live-clusters.js";
import { checkOptions, type PlanOptions } from "./options.js";
import { reachOf } from "./reach.js";
import { pathIn, startOf } from "./start.js";

interface OpenReview extends Review {
  readonly renderers: ReturnType<typeof createRenderers>;
}

/**
 * Says what the working directory's repository, as it is now, would do to every cluster that it deploys to.
 * It changes nothing, and an owner that cannot be rendered costs one entry.
 * @throws KubedeltaError when the options make no sense, or the repository or a cluster cannot be read.
 */
export async function plan(given: PlanOptions = {}): Promise<PlanReport> {
  const options = withoutBlanks(given);
  checkOptions(options);
  checkApprovalOptions(options);
  const { config, explain, includeObjects, showSecrets, onProgress, snapshotKey } = options;
  const kubeVersion = parseKubeVersion(options.kubeVersion);
  const settings = {
    kubeVersion,
    ignoreRules: configuredIgnoreRules(config),
    explain,
    includeObjects,
    showSecrets,
    onProgress,
  };
  const change = await openChange(options.base);
  const workspace = openWorkspace({ kubeVersion, snapshotKey, onProgress });
  let review: OpenReview | undefined;
  try {
    refuseIf(
      options.approvals === undefined && pathIn(change.head, DEFAULT_APPROVALS) === undefined,
      `${DEFAULT_APPROVALS} links to a file outside the repository. If that is meant, name it with --approvals`,
    );
    const { clusters, repositories, warnings } = await reachOf(config, change);
    const liveClusters = liveClustersOf(options, clusters);
    refuseIf(
      options.lookup && liveClusters.size === 0,
      "--lookup needs a cluster to read: give --context or --live, without --no-cluster",
    );
    const warned = { ...change, warnings: [...change.warnings, ...warnings, ...unreadSettings(options, change)] };
    review = await openReview(options, warned, repositories, workspace);
    const report = await planChange(review, {
      start: await startOf(options, review.change, review.searches),
      knownClusters: clusters.map(({ name, server, labels, annotations }) => ({ name, server, labels, annotations })),
      liveClusters,
      namedClusters: Object.keys({ ...options.contexts, ...options.snapshots }),
      all: options.all === true,
      lookup: options.lookup === true,
      shard: options.shard,
      settings,
    });
    return await withApprovalsOf({ ...report, ...(kubeVersion && { kubeVersion }) }, options);
  } finally {
    await review?.renderers.close();
    change.close();
    await workspace.close();
  }
}

/** A plan covers the whole repository from any of its folders, but settings are read from the working directory. */
function unreadSettings({ config, approvals }: PlanOptions, { head }: Change): string[] {
  if (pathIn(head, ".") === ".") return [];
  const files = [
    { name: DEFAULT_CONFIG, flag: "--config", given: config },
    { name: DEFAULT_APPROVALS, flag: "--approvals", given: approvals },
  ];
  return files
    .filter(({ name, given }) => given === undefined && head.isFile(name))
    .map(({ name, flag }) => `The ${name} at the repository's root was not read. Run plan there, or give ${flag}.`);
}

async function openReview(
  options: PlanOptions,
  change: Change,
  mapped: readonly MappedRepository[],
  workspace: Workspace,
): Promise<OpenReview> {
  const { offline = false, showSecrets, onProgress, repoUrls = [] } = options;
  const catalog = await loadCatalog();
  const searches = { base: new FileSearch(change.base, catalog), head: new FileSearch(change.head, catalog) };
  const own = mapped.filter(({ path }) => pathIn(change.head, path) === ".");
  const identity = identify(change, [...repoUrls, ...own.map(({ url }) => url)], searches.head);
  const renderers = createRenderers({
    kubeVersion: workspace.kubeVersion,
    offline,
    showSecrets,
    onProgress,
    // What a chart looks up can reach a post-renderer, and any owner that the chart makes.
    keepsRenders: !options.lookup,
    repositories: mapped.filter((one) => !own.includes(one)),
    thisRepository: { root: change.head.root, urls: identity.urls },
  });
  return { change, catalog, searches, identity, renderers, workspace };
}

import type { ConfiguredIgnoreRule } from "../../diff/ignore.js";
import type { ClusterRef } from "../../live/open.js";
import { groupBy } from "../../object/collections.js";
import { KubedeltaError } from "../../object/errors.js";
import { describeLiveSource } from "../../object/live-source.js";
import { misspellingHint } from "../../object/suggest.js";
import { LookedUp } from "../../report/mask-looked-up.js";
import type { PlanCluster, PlanReport, Shard } from "../../report/plan-report.js";
import type { KnownCluster } from "../../tools/discovery.js";
import type { LookupTarget, Renderers } from "../../tools/renderers.js";
import type { DiffSettings, UnitFindings } from "../predict.js";
import type { Workspace } from "../workspace.js";
import type { OwnerCatalog } from "./catalog.js";
import type { Change, Side } from "./change.js";
import { compareOffline } from "./compare.js";
import { compareLive } from "./compare-live.js";
import { type ComparedCluster, consequencesOfPlan } from "./consequences.js";
import { discover, type Start } from "./discover.js";
import type { FileSearch } from "./file-search.js";
import type { GraphSettings } from "./graph.js";
import type { RepositoryIdentity } from "./identity.js";
import { warnOfUnknownClusters, withRegisteredClusters } from "./known-clusters.js";
import { renderAndMatch } from "./matching.js";
import { IN_CLUSTER, targetOf } from "./node.js";
import type { OwnerChange } from "./objects.js";
import { reachedOutOfSight } from "./out-of-sight.js";
import { type Graphs, isComparable, isInShard } from "./pairs.js";
import { buildPlanReport } from "./report.js";
import { type Scan, scanOwners } from "./scan.js";
import { unreadChanges, warnOfUnread } from "./unread.js";
import { warnOfLostDependencies } from "./waiting.js";

/** The repository under review, with the means to read it. */
export interface Review {
  readonly change: Change;
  readonly identity: RepositoryIdentity;
  readonly catalog: OwnerCatalog;
  readonly searches: Readonly<Record<Side, FileSearch>>;
  readonly renderers: Renderers;
  readonly workspace: Workspace;
}

export interface PlanRequest {
  readonly start: Start;
  readonly knownClusters: readonly KnownCluster[];
  /** The live state of a cluster, by the name that discovery gives it. The key `""` stands for the only one. */
  readonly liveClusters: ReadonlyMap<string, ClusterRef>;
  /** The names that flags give, each of which must be a cluster's. */
  readonly namedClusters: readonly string[];
  /** Renders what the change leaves alone too. */
  readonly all: boolean;
  /** Lets the charts of HelmReleases read the live state of their cluster. */
  readonly lookup: boolean;
  readonly shard: Shard | undefined;
  readonly settings: DiffSettings & { readonly ignoreRules: readonly ConfiguredIgnoreRule[] };
}

/** What a change does to every cluster. */
export async function planChange(review: Review, request: PlanRequest): Promise<PlanReport> {
  const lookedUp = new LookedUp();
  try {
    return lookedUp.masked(await unmaskedPlan(review, request, lookedUp));
  } catch (error) {
    throw lookedUp.maskedError(error);
  }
}

async function unmaskedPlan(review: Review, request: PlanRequest, lookedUp: LookedUp): Promise<PlanReport> {
  const { change, identity } = review;
  const inCluster = liveStateOf(IN_CLUSTER, request);
  const known = await withRegisteredClusters(request.knownClusters, inCluster && review.workspace.live(inCluster));
  const graphSettings = graphSettingsOf(review, { ...request, knownClusters: known.clusters }, lookedUp);
  request.settings.onProgress?.("Finding owners");
  const graphs = await discover(change, request.start, review.searches, graphSettings);
  const { pairs, matcher } = await renderAndMatch(graphs, request.all, request.shard);
  const own = pairs.filter(({ node }) => isInShard(node, request.shard));
  const changes = own.filter(isComparable).flatMap((pair) => matcher.changesOf(pair));
  const unread = unreadChanges(change, pairs);
  const pairsByKey = new Map(pairs.map((pair) => [pair.node.key, pair]));
  const warnings = [
    ...change.warnings,
    ...identity.warnings,
    ...graphs.head.warnings,
    ...warnOfUnread(unread, change, pairs, identity),
    ...warnOfLostDependencies(pairsByKey, matcher),
    ...warnOfUnknownClusters(known, graphs.head),
  ];

  const names = [
    ...new Set(pairs.flatMap(({ base, head }) => [head, base].flatMap((node) => (node ? targetOf(node) : [])))),
  ];
  const { clusters, compared, byCluster } = await compareClusters(names.sort(), changes, graphs, review, request);
  const { all: rendersAll, shard, settings } = request;
  const scan = (side: Side): Promise<Scan> => scanOwners(change[side], review.searches[side], graphSettings);
  const outOfSight = await reachedOutOfSight(own, change, scan);
  const facts = {
    changedFiles: change.changedFiles,
    hasUnreadChanges: unread.length > 0,
    outOfSight,
    rendersAll,
    matcher,
    pairsByKey,
  };
  const listsTroubled = rendersAll && settings.kubeVersion !== undefined;
  const findings = { change, shard, clusters, pairs: own, compared, facts, warnings, listsTroubled };
  const report = buildPlanReport(findings, settings);
  return { ...report, ...(await consequencesOfPlan(report, byCluster, graphs)) };
}

function graphSettingsOf(review: Review, request: PlanRequest, lookedUp: LookedUp): GraphSettings {
  const { knownClusters, settings } = request;
  const { identity, catalog, renderers, workspace } = review;
  function lookupTargetOf(cluster: string): LookupTarget | undefined {
    const ref = request.lookup ? liveStateOf(cluster, request) : undefined;
    return ref && { open: () => workspace.live(ref), conceal: (texts) => lookedUp.add(texts) };
  }
  /** A cluster that cannot be reached ends the run later, and only if the change touches it. */
  async function serverVersionOf(cluster: string): Promise<string | undefined> {
    const ref = liveStateOf(cluster, request);
    try {
      return ref && (await workspace.live(ref))?.info.serverVersion;
    } catch (error) {
      if (error instanceof KubedeltaError) return undefined;
      throw error;
    }
  }
  const { isThisRepository, isThisBranch, mentionsThisRepository } = identity;
  let rendered = 0;
  return {
    catalog,
    renderers,
    renders: new Map(),
    clusters: knownClusters,
    isThisRepository,
    isThisBranch,
    mentionsThisRepository,
    lookupTargetOf,
    serverVersionOf,
    onRendered: () => settings.onProgress?.(`Rendering: ${++rendered} done`),
  };
}

async function compareClusters(
  names: readonly string[],
  changes: readonly OwnerChange[],
  graphs: Graphs,
  { workspace, change }: Review,
  request: PlanRequest,
): Promise<{ clusters: PlanCluster[]; compared: Map<OwnerChange, UnitFindings>; byCluster: ComparedCluster[] }> {
  requireClusters(names, request);
  // Another release can refuse what the change leaves alone.
  const predictsAll = request.all && request.settings.kubeVersion !== undefined;
  const changesIn = groupBy(changes, ({ cluster }) => cluster);
  const byCluster: ComparedCluster[] = [];
  const clusters: PlanCluster[] = [];
  const compared = new Map<OwnerChange, UnitFindings>();
  for (const cluster of names) {
    const own = { cluster, changes: changesIn.get(cluster) ?? [], graphs };
    const ref = liveStateOf(cluster, request);
    // A cluster that the change leaves alone need not be reachable.
    const source = ref && own.changes.length > 0 ? await workspace.live(ref) : undefined;
    const results = source
      ? await compareLive(own, source, request.settings)
      : await compareOffline(own, change.baseName, request.settings, predictsAll);
    for (const [one, found] of results) compared.set(one, found);
    const against = source ? describeLiveSource(source.info) : ({ type: "revision", name: change.baseName } as const);
    clusters.push({ name: cluster, against });
    byCluster.push({ name: cluster, source, findings: [...results.values()] });
  }
  return { clusters, compared, byCluster };
}

function liveStateOf(cluster: string, { liveClusters }: PlanRequest): ClusterRef | undefined {
  return liveClusters.get(cluster) ?? liveClusters.get("");
}

/** Which context is which cluster is never guessed. */
function requireClusters(names: readonly string[], { namedClusters }: PlanRequest): void {
  const listed = names.join(", ");
  for (const name of namedClusters) {
    if (name === "" && names.length > 1)
      throw new KubedeltaError(
        `the repository has several clusters (${listed}): say which is meant, as CLUSTER=CONTEXT or CLUSTER=FILE`,
      );
    if (name !== "" && !names.includes(name))
      throw new KubedeltaError(`the repository has no cluster ${name}, only ${listed}${misspellingHint(name, names)}`);
  }
}

import type { ConfiguredDiscovery } from "../../config/discover.js";
import { loadCatalog } from "../../engine/plan/catalog.js";
import type { Change } from "../../engine/plan/change.js";
import { discover } from "../../engine/plan/discover.js";
import { FileSearch } from "../../engine/plan/file-search.js";
import type { OwnerGraph } from "../../engine/plan/graph.js";
import { identify } from "../../engine/plan/identity.js";
import { warnOfUnknownClusters, withRegisteredClusters } from "../../engine/plan/known-clusters.js";
import { IN_CLUSTER, type OwnerNode, targetOf } from "../../engine/plan/node.js";
import { createRenderers } from "../../engine/renderers.js";
import type { Clones } from "../../engine/sandbox/repositories.js";
import { KubedeltaError } from "../../object/errors.js";
import type { LiveSource } from "../../object/live-source.js";
import { misspellingHint } from "../../object/suggest.js";
import type { KnownCluster } from "../../tools/discovery.js";

export interface DiscoverySettings extends ConfiguredDiscovery, Pick<Clones, "repositories"> {
  readonly knownClusters: readonly KnownCluster[];
}

export interface FoundOwners {
  /** Each is rendered, or has failed. */
  readonly owners: readonly OwnerNode[];
  readonly warnings: readonly string[];
}

const WHOLE_REPOSITORY = { given: { base: [], head: [] }, places: ["."] };

/**
 * The owners that deploy to the watched cluster.
 * @throws KubedeltaError when the repository has no owners, or it is not clear which of its clusters is watched.
 */
export async function findOwners(change: Change, settings: DiscoverySettings, live: LiveSource): Promise<FoundOwners> {
  const { repository, repositories, cluster = IN_CLUSTER } = settings;
  const catalog = await loadCatalog();
  const search = new FileSearch(change.head, catalog);
  const identity = identify(change, [], search);
  const { isThisRepository, isThisBranch, mentionsThisRepository, urls } = identity;
  const inCluster = cluster === IN_CLUSTER ? Promise.resolve(live) : undefined;
  const known = await withRegisteredClusters(settings.knownClusters, inCluster);
  // A checkout has no history, so the repository's other revisions are fetched.
  const thisRepository = repository ? undefined : { root: change.head.root, urls };
  const renderers = createRenderers({ repositories, thisRepository });
  try {
    const searches = { base: search, head: search };
    const { head } = await discover(change, WHOLE_REPOSITORY, searches, {
      catalog,
      renderers,
      renders: new Map(),
      clusters: known.clusters,
      isThisRepository,
      isThisBranch,
      mentionsThisRepository,
    });
    const owners = await renderOwners(head, watchedCluster(head, settings.cluster));
    return { owners, warnings: [...identity.warnings, ...head.warnings, ...warnOfUnknownClusters(known, head)] };
  } finally {
    await renderers.close();
  }
}

/** Which of the repository's clusters is watched is never guessed. */
function watchedCluster({ nodes }: OwnerGraph, named: string | undefined): string {
  const names = [...new Set([...nodes.values()].map(targetOf))].sort();
  const listed = names.join(", ");
  if (named === undefined && names.length > 1)
    throw new KubedeltaError(`it has several clusters (${listed}): say which is watched, as --discover=CLUSTER`);
  if (named === undefined || names.includes(named)) return named ?? names[0] ?? IN_CLUSTER;
  const failure = [...nodes.values()].find((node) => node.failure !== undefined)?.failure;
  const lack = `it has no cluster ${named}, only ${listed}${misspellingHint(named, names)}`;
  throw new KubedeltaError(failure === undefined ? lack : `${lack}. An owner has failed: ${failure}`);
}

async function renderOwners(graph: OwnerGraph, cluster: string): Promise<OwnerNode[]> {
  const tried = new Set<OwnerNode>();
  for (;;) {
    const nodes = [...graph.nodes.values()];
    const due = nodes.filter((node) => targetOf(node) === cluster && !tried.has(node));
    if (due.length === 0) return nodes.filter((node) => concerns(node, cluster));
    for (const node of due) tried.add(node);
    await graph.render(due);
  }
}

/** A root is applied by hand, in a way that is not known, so it counts only when it fails. */
function concerns(node: OwnerNode, cluster: string): boolean {
  const isOurs = targetOf(node) === cluster;
  if (node.failure === undefined) return isOurs && node.manifest !== undefined;
  // Argo CD deploys to every cluster from its own.
  const mayHideOurs = node.home === IN_CLUSTER && (node.mayHoldOwners === true || !node.recipe);
  return isOurs || mayHideOurs;
}

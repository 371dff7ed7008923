import type { Findings } from "../diff/report.js";
import { groupOf, kindKey, NAMESPACE_KIND, type ObjectRef, refOf, sameKind } from "../object/identity.js";
import { type LiveSource, unreadable } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";

/** The part of the cluster that one replica reports on. */
export interface Share {
  /** Empty for the whole cluster. */
  readonly namespaces: readonly string[];
  /** With `namespaces`: also the objects that are in none. */
  readonly clusterScoped: boolean;
}

/** Their objects say how others are deployed, from whichever namespace. */
const GITOPS_GROUPS = /^argoproj\.io$|\.fluxcd\.io$/;
const NOT_OURS = unreadable("it is in a namespace that this replica does not watch");

function isInShare({ namespaces, clusterScoped }: Share, ref: ObjectRef): boolean {
  if (namespaces.length === 0) return true;
  if (ref.namespace !== undefined) return namespaces.includes(ref.namespace);
  return clusterScoped || (sameKind(ref, NAMESPACE_KIND) && namespaces.includes(ref.name));
}

/** A source that starts no watch for the input's objects in other namespaces. */
export function withinShare(share: Share, source: LiveSource, input: ManifestInput): LiveSource {
  if (share.namespaces.length === 0) return source;
  const stated = new Set(
    input.manifests.map(({ object }) => refOf(object)).map((ref) => `${kindKey(ref)}/${ref.name}`),
  );
  return {
    ...source,
    async get(resource, names) {
      if (!resource.namespaced || GITOPS_GROUPS.test(groupOf(resource.apiVersion))) return source.get(resource, names);
      const ours = names.filter(
        ({ namespace = "", name }) =>
          share.namespaces.includes(namespace) || !stated.has(`${kindKey(resource)}/${name}`),
      );
      const answers = await source.get(resource, ours);
      const byName = new Map(answers.map((answer, index) => [ours[index], answer]));
      return names.map((name) => byName.get(name) ?? NOT_OURS);
    },
  };
}

export function shareOf(share: Share, findings: Findings): Findings {
  // A kind that is not served has no known scope, and its objects must not drop out of every replica's report.
  const entries = [...findings.entries].filter(
    ([{ ref, kind }]) => isInShare(share, ref) || (ref.namespace === undefined && kind.resource.state !== "found"),
  );
  return {
    ...findings,
    entries: new Map(entries),
    removals: findings.removals.filter(({ ref }) => isInShare(share, ref)),
  };
}

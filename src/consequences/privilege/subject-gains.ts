import { includesByName } from "../../apiserver/rbac/default-roles.js";
import { type Grant, grantsOf, Policy, roleNameOf } from "../../apiserver/rbac/policy.js";
import { appliesInNamespace } from "../../apiserver/rbac/resources.js";
import { ALL, type Right, rightsOfRole } from "../../apiserver/rbac/rights.js";
import { aggregates, type RoleName, roleKey } from "../../apiserver/rbac/roles.js";
import { type RbacSubject, subjectKey } from "../../apiserver/rbac/subjects.js";
import { groupBy } from "../../object/collections.js";
import { refOf } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from "../../object/kinds.js";
import { memoized, weaklyMemoized } from "../../object/memoized.js";
import { type ObjectChange, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import type { Blame } from "../rule.js";
import { type KnownRoles, readRoles } from "./known-roles.js";

const RULES = ["rules"];
const AGGREGATION = [["aggregationRule"], ["metadata", "labels"]];
const BINDING = [["subjects"], ["roleRef"]];
const EVERYTHING: Right = { verb: ALL, group: ALL, resource: ALL };

/** What one subject may do afterwards, and could not before. */
export interface SubjectGain {
  readonly subject: RbacSubject;
  readonly rights: readonly Right[];
  /** New grants of roles whose rules could not be read. */
  readonly unread: readonly Grant[];
  readonly causes: readonly Blame[];
}

export async function subjectGains(cluster: Cluster): Promise<SubjectGain[]> {
  const newGrants = cluster.changesOf(ROLE_BINDING, CLUSTER_ROLE_BINDING).flatMap(newGrantsOf);
  const grants = [...newGrants, ...(await grantsOfWidenedRoles(cluster))];
  if (grants.length === 0) return [];
  const namespaces = [...new Set(grants.flatMap(({ namespace }) => namespace ?? []))];
  const [roles, ...bindings] = await Promise.all([
    readRoles(cluster, namespaces),
    cluster.list(CLUSTER_ROLE_BINDING),
    ...namespaces.map((namespace) => cluster.list(ROLE_BINDING, namespace)),
  ]);
  const formerBindings = bindings.flatMap(({ before }) => before);
  const context: Context = {
    cluster,
    roles,
    policy: new Policy(roles.before, formerBindings),
    newGrants: new Set(newGrants),
    blameRole: roleBlamer(cluster, roles),
  };
  const gains = grants.flatMap((grant) => gainThrough(grant, context) ?? []);
  return [...groupBy(gains, ({ subject }) => subjectKey(subject)).values()].map((some) => ({
    subject: some[0].subject,
    rights: some.flatMap(({ rights }) => rights),
    unread: some.flatMap(({ unread }) => unread),
    causes: some.flatMap(({ causes }) => causes),
  }));
}

function newGrantsOf(change: ObjectChange): Grant[] {
  const { before, after } = change;
  if (!after || !touches(change, ...BINDING)) return [];
  const keyOf = ({ subject, role }: Grant): string => `${roleKey(role)} ${subjectKey(subject)}`;
  const former = new Set((before ? grantsOf(before) : []).map(keyOf));
  return grantsOf(after).filter((grant) => !former.has(keyOf(grant)));
}

const widensRules = weaklyMemoized((change: ObjectChange): boolean => {
  const { before, after } = change;
  if (!after || !touches(change, RULES)) return false;
  const rights = rightsOfRole(after);
  return (before ? rights.beyond(rightsOfRole(before)) : rights.all).length > 0;
});

/** A ClusterRole's labels decide which others take its rules. */
function mayWiden(change: ObjectChange): boolean {
  if (!change.after) return false;
  return widensRules(change) || (change.ref.namespace === undefined && touches(change, ...AGGREGATION));
}

async function grantsOfWidenedRoles(cluster: Cluster): Promise<Grant[]> {
  const roles = cluster.changesOf(ROLE).filter(mayWiden);
  const clusterRoles = await widenedClusterRoles(cluster);
  const widened = new Set([...roles.map(({ ref }) => ref), ...clusterRoles].map(roleKey));
  const namespaces = new Set(roles.map(({ ref }) => ref.namespace));
  const listings = await Promise.all(
    clusterRoles.length > 0
      ? [cluster.list(CLUSTER_ROLE_BINDING), cluster.list(ROLE_BINDING)]
      : [...namespaces].map((namespace) => cluster.list(ROLE_BINDING, namespace)),
  );
  const isConcerned = (binding: JsonObject): boolean => widened.has(roleKey(roleNameOf(binding)));
  return listings.flatMap(({ after }) => after.filter(isConcerned)).flatMap(grantsOf);
}

async function widenedClusterRoles(cluster: Cluster): Promise<RoleName[]> {
  const changes = cluster.changesOf(CLUSTER_ROLE).filter(mayWiden);
  if (changes.length === 0) return [];
  const roles = await readRoles(cluster, []);
  const candidates = [...changes.map(({ ref }) => ref), ...roles.after.aggregating()];
  return candidates.filter((role) => roles.widening(role).length > 0);
}

interface Context {
  readonly cluster: Cluster;
  readonly roles: KnownRoles;
  /** As it is before the apply. */
  readonly policy: Policy;
  readonly newGrants: ReadonlySet<Grant>;
  readonly blameRole: (role: RoleName) => readonly Blame[];
}

function gainThrough(grant: Grant, context: Context): SubjectGain | undefined {
  const { cluster, roles, policy } = context;
  const { subject, role, namespace, binding } = grant;
  const isNew = context.newGrants.has(grant);
  const change = isNew ? cluster.changeOf(refOf(binding)) : undefined;
  const causes = [...(change ? [{ change, paths: BINDING }] : []), ...context.blameRole(role)];
  if (isNew && roles.isUnread(role)) {
    return hasRoleAlready(grant, policy) ? undefined : { subject, rights: [], unread: [grant], causes };
  }
  const offered = isNew ? roles.after.rightsOf(role).all : roles.widening(role);
  const effective = namespace === undefined ? offered : withinNamespace(offered);
  const rights = policy.lacking([subject], effective, namespace).map((right) => ({ ...right, namespace }));
  return rights.length > 0 ? { subject, rights, unread: [], causes } : undefined;
}

const withinNamespace = weaklyMemoized((rights: readonly Right[]) => rights.filter(appliesInNamespace));

function hasRoleAlready({ subject, role, namespace }: Grant, policy: Policy): boolean {
  if (policy.lacking([subject], [EVERYTHING], namespace).length === 0) return true;
  return policy.grantsTo([subject], namespace).some((held) => includesByName(held.role, role));
}

/** The changes to a role, and to those that it aggregates, that make it grant more. */
function roleBlamer(cluster: Cluster, roles: KnownRoles): Context["blameRole"] {
  const blameOf = memoized((role: JsonObject): Blame[] => {
    const name = refOf(role);
    const widening = roles.widening(name);
    const contributes = (source: JsonObject): boolean => {
      const rights = aggregates(source) ? roles.after.rightsOf(refOf(source)) : rightsOfRole(source);
      return widening.some((right) => rights.covers(right));
    };
    return roles.after.sourcesOf(name).flatMap((source) => {
      const change = cluster.changeOf(refOf(source));
      if (!change || !mayWiden(change) || !contributes(source)) return [];
      return { change, paths: widensRules(change) ? [RULES] : AGGREGATION };
    });
  });
  return (name) => {
    const role = roles.after.get(name);
    return role ? blameOf(role) : [];
  };
}

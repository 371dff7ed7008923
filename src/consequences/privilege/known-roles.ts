import { isDefaultRole, USER_FACING_OUTLINES } from "../../apiserver/rbac/default-roles.js";
import { type Right, rightsOfRole } from "../../apiserver/rbac/rights.js";
import { aggregates, type RoleName, Roles, roleKey } from "../../apiserver/rbac/roles.js";
import { type ObjectRef, refOf } from "../../object/identity.js";
import { CLUSTER_ROLE, ROLE } from "../../object/kinds.js";
import { cached } from "../../object/memoized.js";
import type { Sides } from "../change.js";
import type { Cluster, Listing } from "../cluster.js";

export interface KnownRoles extends Sides<Roles> {
  /** Whether the role is taken to exist, with rules that could not be read. */
  isUnread(role: RoleName): boolean;
  /** What the role grants afterwards, and did not before. */
  widening(role: RoleName): readonly Right[];
}

export function roleRefOf(role: RoleName): ObjectRef {
  return { ...(role.namespace === undefined ? CLUSTER_ROLE : ROLE), namespace: role.namespace, name: role.name };
}

/** Every ClusterRole, and the Roles of some namespaces. */
export async function readRoles(cluster: Cluster, namespaces: readonly string[]): Promise<KnownRoles> {
  const scopes = [undefined, ...namespaces];
  const listings = await Promise.all(scopes.map((scope) => cluster.list(scope ? ROLE : CLUSTER_ROLE, scope)));
  const complete = new Set(scopes.filter((_, index) => listings[index]?.isComplete));
  const read = listings.flatMap(({ before, after }) => [...before, ...after]);
  const readKeys = new Set(read.map((role) => roleKey(refOf(role))));
  const sides = rolesOf(listings, readKeys);
  const widenings = new Map<string, readonly Right[]>();
  // A list that a user made by hand seldom holds the roles that every server has.
  const mayExist = (role: RoleName): boolean =>
    isDefaultRole(role) || !complete.has(role.namespace) || cluster.isUnpredicted(roleRefOf(role));
  return {
    ...sides,
    isUnread: (role) => !readKeys.has(roleKey(role)) && mayExist(role),
    widening: (role) =>
      cached(widenings, roleKey(role), () => {
        const had = sides.before.rightsOf(role);
        const has = sides.after.rightsOf(role);
        return had === has ? [] : has.beyond(had);
      }),
  };
}

function rolesOf(listings: readonly Listing[], readKeys: ReadonlySet<string>): Sides<Roles> {
  const outlines = USER_FACING_OUTLINES.filter((role) => !readKeys.has(roleKey(refOf(role))));
  const before = [...outlines, ...listings.flatMap((listing) => listing.before)];
  const after = [...outlines, ...listings.flatMap((listing) => listing.after)];
  const explained = new Roles(before);
  // What the controller stored, and no role at hand accounts for, comes from one that was not read.
  const unexplained = (name: RoleName): readonly Right[] => {
    const role = explained.get(name);
    return role && aggregates(role) ? rightsOfRole(role).beyond(explained.rightsOf(name)) : [];
  };
  return { before: new Roles(before, unexplained), after: new Roles(after, unexplained) };
}

import type { Grant } from "../../apiserver/rbac/policy.js";
import { Rights, rightKey } from "../../apiserver/rbac/rights.js";
import { roleKey } from "../../apiserver/rbac/roles.js";
import { rankOf } from "../../apiserver/rbac/sensitivity.js";
import { inNamespaces, rightsInBrief } from "../../apiserver/rbac/words.js";
import { groupBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING, SERVICE_ACCOUNT } from "../../object/kinds.js";
import { type ObjectChange, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import { roleRefOf } from "../privilege/known-roles.js";
import { powersGained } from "../privilege/pod-powers.js";
import { type SubjectGain, subjectGains } from "../privilege/subject-gains.js";
import type { ConsequenceRule, Finding } from "../rule.js";
import { someOf } from "../some-of.js";
import { isUnknownAt } from "../unknowns.js";
import { templatePathOf, WORKLOADS } from "../workloads.js";

const POWERS_SAID = 4;
const GRANTING = [["rules"], ["subjects"], ["roleRef"]];

export const privilege: ConsequenceRule = {
  id: "privilege",
  summary:
    "A ServiceAccount, user or group gains rights that no binding gave it before, or the Pods of a workload gain " +
    "access to their host or may run as root.",
  advice:
    "Check that it needs each of them. Prefer a RoleBinding to a ClusterRoleBinding, and named verbs and resources " +
    "to wildcards. Whoever can read Secrets or create Pods in a namespace can act as any ServiceAccount there.",
  async find(cluster) {
    noteUnknowns(cluster);
    const gains = (await subjectGains(cluster)).map((gain) => ({ gain, rank: rankOfGain(gain) }));
    gains.sort((a, b) => a.rank - b.rank);
    const subjects = gains.map(({ gain }) => subjectFinding(gain)).filter(({ ref }) => !cluster.deletionOf(ref));
    return [...subjects, ...cluster.changesOf(...WORKLOADS).flatMap(workloadFindings)];
  },
};

/** Two values that are not known read as the same, though the one may name another subject or right. */
function noteUnknowns(cluster: Cluster): void {
  for (const change of cluster.changesOf(ROLE, CLUSTER_ROLE, ROLE_BINDING, CLUSTER_ROLE_BINDING)) {
    if (GRANTING.some((path) => touches(change, path) && isUnknownAt(change.after, path))) {
      cluster.gaps.add(`some of what ${describeRef(change.ref)} grants is not known`);
    }
  }
}

/** A role that was not read may grant anything. */
function rankOfGain({ rights, unread }: SubjectGain): number {
  if (unread.length > 0) return 0;
  return rights.reduce((least, right) => Math.min(least, rankOf(right)), Number.POSITIVE_INFINITY);
}

function subjectFinding({ subject, rights, unread, causes }: SubjectGain): Finding {
  const widest = new Rights(rights).widest();
  const roles = [...groupBy(unread, ({ role }) => roleKey(role)).values()].map(unreadRoleText);
  const parts = [
    ...(roles.length > 0 ? [`the rights of ${someOf(roles)}`] : []),
    ...(widest.length > 0 ? [rightsInBrief(widest)] : []),
  ];
  const grantKeys = unread.map(({ role, namespace }) => `${roleKey(role)} ${namespace ?? ""}`);
  return {
    ref: { apiVersion: subject.kind === SERVICE_ACCOUNT.kind ? SERVICE_ACCOUNT.apiVersion : "", ...subject },
    severity: "caution",
    clause: `gains ${parts.join("; ")}`,
    causes,
    identity: [...new Set([...grantKeys, ...widest.map(rightKey)])].sort(),
  };
}

function unreadRoleText(grants: readonly [Grant, ...Grant[]]): string {
  const [{ role }] = grants;
  const name = describeRef(roleRefOf(role));
  if (role.namespace !== undefined) return name;
  const namespaces = grants.flatMap(({ namespace }) => namespace ?? []);
  return `${name} ${namespaces.length < grants.length ? "across the cluster" : inNamespaces(namespaces)}`;
}

function workloadFindings(change: ObjectChange): Finding[] {
  const { ref, before, after } = change;
  if (!after || !touches(change, [...templatePathOf(ref), "spec"])) return [];
  const powers = powersGained(before, after);
  if (powers.length === 0) return [];
  const words = powers.map((power) => power.words);
  return [
    {
      ref,
      severity: "caution",
      clause: `gains ${someOf(words, POWERS_SAID)}`,
      causes: [{ change, paths: powers.flatMap(({ paths }) => paths) }],
      identity: powers.map(({ id }) => id).sort(),
    },
  ];
}

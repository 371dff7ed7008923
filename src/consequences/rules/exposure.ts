import { describeRef } from "../../object/identity.js";
import { GATEWAY, NETWORK_POLICY, SERVICE } from "../../object/kinds.js";
import { touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import { hostExposure } from "../exposure/hosts.js";
import { listenerExposure } from "../exposure/listeners.js";
import { policyExposure } from "../exposure/network-policies.js";
import { ROUTE_KINDS } from "../exposure/routes.js";
import { serviceExposure } from "../exposure/services.js";
import { isUpdate } from "../rollouts.js";
import type { ConsequenceRule } from "../rule.js";
import { isUnknownAt } from "../unknowns.js";

export const exposure: ConsequenceRule = {
  id: "exposure",
  summary:
    "A way into the cluster opens or closes: a load balancer, a node port, an external IP, a Gateway's listener, or " +
    "a host of an Ingress or a route. Or Pods are no longer restricted by any NetworkPolicy.",
  advice:
    "Where one opens, check that what is behind it is meant to be reached from there. Where one closes, move its " +
    "clients and DNS records first: a load balancer that is made again seldom gets its old address.",
  async find(cluster) {
    noteUnknowns(cluster);
    const [hosts, policies] = await Promise.all([hostExposure(cluster), policyExposure(cluster)]);
    return [...serviceExposure(cluster), ...listenerExposure(cluster), ...hosts, ...policies];
  },
};

/** Two values that are not known read as the same, though a host or an address may go with the one. */
function noteUnknowns(cluster: Cluster): void {
  const updates = cluster.changesOf(SERVICE, GATEWAY, NETWORK_POLICY, ...ROUTE_KINDS).filter(isUpdate);
  for (const change of updates) {
    if (touches(change, ["spec"]) && isUnknownAt(change.after, ["spec"])) {
      cluster.gaps.add(`some values in the spec of ${describeRef(change.ref)} are not known`);
    }
  }
}

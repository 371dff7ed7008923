import type { KindRef } from "../object/identity.js";

/** Widespread custom kinds that are cluster-scoped, though their names do not say so. */
const CLUSTER_SCOPED = new Set([
  "CiliumBGPAdvertisement",
  "CiliumBGPClusterConfig",
  "CiliumBGPPeerConfig",
  "CiliumClusterwideNetworkPolicy",
  "CiliumL2AnnouncementPolicy",
  "CiliumLoadBalancerIPPool",
  "CompositeResourceDefinition",
  "Composition",
  "ConstraintTemplate",
  "EC2NodeClass",
  "GatewayClass",
  "VolumeSnapshotClass",
  "VolumeSnapshotContent",
]);

/** A guess for a custom kind whose CRD is not at hand. The kinds of Cluster API are named for clusters, and are namespaced. */
export function isLikelyClusterScoped({ apiVersion, kind }: KindRef): boolean {
  if (apiVersion.includes("cluster.x-k8s.io/")) return false;
  if (apiVersion.startsWith("karpenter.sh/")) return true;
  return /^Cluster[A-Z]/.test(kind) || CLUSTER_SCOPED.has(kind);
}

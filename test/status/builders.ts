import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { status } from "../../src/commands/status/status.js";

export const NOW = "2026-01-05T12:00:00Z";
export const ago = (seconds: number) => new Date(Date.parse(NOW) - seconds * 1000).toISOString().replace(".000", "");
export const OLD = ago(7200);
export const FRESH = ago(60);
export const GROUP = "example.com";
export const RBAC = "rbac.authorization.k8s.io/v1";
export const SCALE = {
  specReplicasPath: ".spec.replicas",
  statusReplicasPath: ".status.replicas",
  labelSelectorPath: ".status.selector",
};

/** Maps are merged, anything else is replaced, and `undefined` removes. */
export function merged(base, patch) {
  const isMap = (value) => value?.constructor === Object;
  if (!isMap(base) || !isMap(patch)) return patch;
  return { ...base, ...Object.fromEntries(Object.keys(patch).map((key) => [key, merged(base[key], patch[key])])) };
}

export const specEntry = (time, more = {}) => ({
  manager: "deployer",
  operation: "Update",
  time,
  fieldsV1: { "f:spec": { "f:replicas": {} } },
  ...more,
});
export const statusEntry = (time, manager = "manager") =>
  specEntry(time, { manager, subresource: "status", fieldsV1: { "f:status": { "f:replicas": {}, "f:version": {} } } });
export const written = (...managedFields) => ({ metadata: { managedFields } });
export const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  metadata: { ownerReferences: [{ apiVersion, kind, name, uid }] },
});
export const named = (name: string) => ({ metadata: { name, uid: `uid-${name}` } });

/** An object in `shop` that nobody has touched for two hours. */
export function object(apiVersion: string, kind: string, name: string, ...patches) {
  const managedFields = [specEntry(OLD), statusEntry(OLD)];
  const metadata = { name, namespace: "shop", uid: `${kind}-${name}`, generation: 1, creationTimestamp: OLD };
  return patches.reduce(merged, { apiVersion, kind, metadata: { ...metadata, managedFields } });
}
export const CLUSTER_SCOPED = { metadata: { namespace: undefined } };

export function crd(kind = "Collector", subresources: object = { status: {}, scale: SCALE }) {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [{ name: "v1", served: true, storage: true, subresources }];
  const spec = { group: GROUP, scope: "Namespaced", names: { kind, plural }, versions };
  return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.${GROUP}`, CLUSTER_SCOPED, { spec });
}

/** Healthy with `deployment()`. */
export const collector = (...patches) =>
  object(
    `${GROUP}/v1`,
    "Collector",
    "edge",
    { spec: { replicas: 3 }, status: { replicas: 3, selector: "app=edge" } },
    ...patches,
  );

export const replicas = (count: number, ready = count) => ({
  spec: { replicas: count },
  status: { replicas: count, readyReplicas: ready || undefined, availableReplicas: ready || undefined },
});

export function deployment(...patches) {
  const labels = { app: "edge" };
  const spec = { selector: { matchLabels: labels }, template: { metadata: { labels } } };
  return object("apps/v1", "Deployment", "edge-pods", ownedBy(collector()), { spec }, replicas(3), ...patches);
}
export const UNOWNED = { metadata: { ownerReferences: undefined } };

export const hpa = ({ apiVersion, kind, metadata: { name } }, ...patches) =>
  object(
    "autoscaling/v2",
    "HorizontalPodAutoscaler",
    "auto",
    { spec: { scaleTargetRef: { apiVersion, kind, name } } },
    ...patches,
  );

export function operator(image: string, ...patches) {
  const pod = { serviceAccountName: "operator", containers: [{ name: "manager", image }] };
  const home = { metadata: { namespace: "operators" }, spec: { template: { spec: pod } } };
  return object("apps/v1", "Deployment", "collector-operator", home, ...patches);
}

/** What lets `operator()` write the status of Collectors. */
export function rbac(rule = {}, bindingPatch: object = CLUSTER_SCOPED) {
  const rules = [{ apiGroups: [GROUP], resources: ["collectors/status"], verbs: ["patch"], ...rule }];
  const binding = {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "operator" },
    subjects: [{ kind: "ServiceAccount", namespace: "operators", name: "operator" }],
  };
  return [
    object(RBAC, "ClusterRole", "operator", CLUSTER_SCOPED, { rules }),
    object(RBAC, "ClusterRoleBinding", "operator", binding, bindingPatch),
  ];
}

/** An operator that was rolled back, and has left a Collector alone since. */
export const frozen = () => [
  crd(),
  ...rbac(),
  operator("operator:0.129.1"),
  collector({ spec: { replicas: 5 }, status: { replicas: 2, version: "0.136.0" } }),
  deployment(),
  hpa(collector(), { status: { desiredReplicas: 5, lastScaleTime: OLD } }),
];

export const listOf = (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });

export async function statusOfText(text: string, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-test-"));
  try {
    writeFileSync(join(folder, "live"), text);
    return await status({ live: join(folder, "live"), now: NOW, ...options });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const statusOf = (items, options = {}) => statusOfText(listOf(items), options);

import { appendFile } from "node:fs/promises";
import { createSnapshotWriter } from "../src/live/snapshot/snapshot-writer.js";
import { CRD_KIND, NAMESPACE_KIND, refOf } from "../src/object/identity.js";
import { isList, isObject, type Json, type JsonObject } from "../src/object/json.js";
import { AUTOSCALER } from "../src/object/kinds.js";
import { found } from "../src/object/live-source.js";
import { builtinResource } from "../src/schema/builtin/index.js";
import { WORKLOAD_KINDS } from "../src/status/inventory.js";
import { RBAC_KINDS } from "../src/status/operator.js";
import { crd, GROUP, OLD, operator, rbac } from "../test/status/builders.js";

/** A Collector, its Deployment, its autoscaler and two Pods. */
export const OBJECTS_PER_APP = 5;
export const FAULTY_EVERY = 50;
const APPS_PER_NAMESPACE = 10;
const COLLECTOR = { apiVersion: `${GROUP}/v1`, kind: "Collector" };
const POD = { apiVersion: "v1", kind: "Pod" };

/** What `snapshot -A` would save of a cluster with this many objects, besides one operator. */
export async function writeStatusSnapshot(file: string, objects: number): Promise<void> {
  const info = {
    type: "cluster",
    name: "bench",
    defaultNamespace: "default",
    secretValuesWithheld: false,
    managedFieldsStripped: false,
  } as const;
  const writer = createSnapshotWriter((text) => appendFile(file, text), info, false);
  const builtIns = [CRD_KIND, NAMESPACE_KIND, POD, AUTOSCALER, ...WORKLOAD_KINDS, ...RBAC_KINDS];
  const resources = [
    { ...COLLECTOR, plural: "collectors", namespaced: true },
    ...builtIns.flatMap((kind) => builtinResource(kind) ?? []),
  ];
  for (const resource of resources) await writer.resource(resource, found(resource));
  await writer.discovery({});
  await writer.objects([crd(), ...rbac(), operator("operator:0.129.1")]);
  for (let index = 0; index < objects / OBJECTS_PER_APP; index++) await writer.objects(appOf(index));
  for (const resource of resources) await writer.list(resource, undefined, found(0));
  await writer.finish();
}

function appOf(index: number): JsonObject[] {
  const [name, namespace] = [`app-${index}`, `team-${Math.floor(index / APPS_PER_NAMESPACE)}`];
  const frozen = index % FAULTY_EVERY === 0;
  const labels = { "app.kubernetes.io/name": name, "app.kubernetes.io/managed-by": "collector-operator" };
  const conditions = (...types: string[]) =>
    types.map((type) => ({ type, status: "True", reason: "AsExpected", lastTransitionTime: OLD }));
  const resources = { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } };
  const env = ["REGION", "TEAM", "LOG_LEVEL"].map((key) => ({ name: key, value: `${key}-${index}` }));
  const container = {
    name: "collector",
    image: "collector:0.129.1",
    ports: [{ name: "otlp", containerPort: 4317, protocol: "TCP" }],
    env,
    resources,
  };
  const pod = { containers: [container], serviceAccountName: name, restartPolicy: "Always", dnsPolicy: "ClusterFirst" };

  function stored(
    type: object,
    suffix: string,
    manager: string,
    spec: JsonObject,
    status: JsonObject,
    owner?: JsonObject,
  ): JsonObject {
    const entry = { operation: "Update", fieldsType: "FieldsV1", time: OLD };
    const managedFields = [
      { ...entry, manager, fieldsV1: fieldsOf({ metadata: { labels }, spec }) },
      { ...entry, manager: "controller", subresource: "status", fieldsV1: fieldsOf({ status }) },
    ];
    const ownerReferences = owner
      ? [{ ...refOf(owner), namespace: undefined, uid: `uid-${name}`, controller: true }]
      : [];
    const identity = { name: name + suffix, namespace, uid: `uid-${name}${suffix}`, resourceVersion: `${index}` };
    const metadata = {
      ...identity,
      generation: type === POD ? 1 : 2,
      creationTimestamp: OLD,
      labels,
      ownerReferences,
      managedFields,
    };
    return { ...type, metadata, spec, status } as JsonObject;
  }

  const collector = stored(
    COLLECTOR,
    "",
    "deployer",
    { replicas: frozen ? 5 : 2, mode: "deployment", env, resources },
    {
      replicas: frozen ? 1 : 2,
      selector: `app.kubernetes.io/name=${name}`,
      version: frozen ? "0.136.0" : "0.129.1",
      conditions: conditions("Ready"),
    },
  );
  const counts = { replicas: 2, readyReplicas: 2, availableReplicas: 2, updatedReplicas: 2, observedGeneration: 2 };
  const metrics = [
    { type: "Resource", resource: { name: "cpu", target: { type: "Utilization", averageUtilization: 80 } } },
  ];
  return [
    collector,
    stored(
      { apiVersion: "apps/v1", kind: "Deployment" },
      "-pods",
      "manager",
      { replicas: 2, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
      { ...counts, conditions: conditions("Available", "Progressing") },
      collector,
    ),
    stored(
      AUTOSCALER,
      "-auto",
      "manager",
      { scaleTargetRef: { ...COLLECTOR, name }, minReplicas: 2, maxReplicas: 9, metrics },
      { desiredReplicas: frozen ? 5 : 2, lastScaleTime: OLD, conditions: conditions("AbleToScale", "ScalingActive") },
      collector,
    ),
    ...["-a", "-b"].map((suffix) =>
      stored(POD, suffix, "kube-controller-manager", pod, {
        phase: "Running",
        conditions: conditions("Initialized", "Ready", "ContainersReady", "PodScheduled"),
      }),
    ),
  ];
}

function fieldsOf(value: Json | undefined): JsonObject {
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [`f:${key}`, fieldsOf(child)]));
  const items = isList(value) ? value.filter(isObject) : [];
  const keyOf = ({ name, type }: JsonObject): string => `k:${JSON.stringify(name ? { name } : { type })}`;
  return Object.fromEntries(items.map((item) => [keyOf(item), { ".": {}, ...fieldsOf(item) }]));
}

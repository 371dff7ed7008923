import type { KindRef } from "../../object/identity.js";
import { dig, digList, digString, type JsonObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import { builtinType } from "../../schema/builtin/index.js";
import type { Item } from "../inventory.js";
import { type Condition, conditionsIn, describeCondition } from "./conditions.js";
import { outdatedStatus } from "./generation.js";
import { degraded, healthy, numberAt, progressing, suspended, type Verdict } from "./verdict.js";
import {
  cronJobHealth,
  daemonSetHealth,
  deploymentHealth,
  jobHealth,
  podHealth,
  replicaSetHealth,
  statefulSetHealth,
} from "./workloads.js";

const BY_KIND = new Map<string, (object: JsonObject) => Verdict>([
  ["Deployment.apps", deploymentHealth],
  ["StatefulSet.apps", statefulSetHealth],
  ["DaemonSet.apps", daemonSetHealth],
  ["ReplicaSet.apps", replicaSetHealth],
  ["ReplicationController", replicaSetHealth],
  ["Job.batch", jobHealth],
  ["CronJob.batch", cronJobHealth],
  ["Pod", podHealth],
  ["Service", serviceHealth],
  ["Ingress.networking.k8s.io", addressHealth],
  ["PersistentVolumeClaim", volumeHealth],
  ["PersistentVolume", volumeHealth],
  ["HorizontalPodAutoscaler.autoscaling", autoscalerHealth],
  ["PodDisruptionBudget.policy", budgetHealth],
  ["Node", nodeHealth],
  ["Namespace", () => healthy("it is active")],
  ["ResourceQuota", () => healthy("it exists")],
  ["CustomResourceDefinition.apiextensions.k8s.io", definitionHealth],
  ["FlowSchema.flowcontrol.apiserver.k8s.io", flowSchemaHealth],
  ["PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io", () => healthy("it exists")],
  ["ValidatingAdmissionPolicy.admissionregistration.k8s.io", policyHealth],
  ["APIService.apiregistration.k8s.io", apiServiceHealth],
]);

/** Undefined for a kind that is left to the conventions. */
export function builtinVerdict(item: Item): Verdict | undefined {
  const judge = BY_KIND.get(item.kindKey);
  if (judge) return outdatedStatus(item.object) ?? judge(item.object);
  return hasNoStatus(item) ? healthy("it exists, and its kind has no status") : undefined;
}

/** Whether it is a built-in kind, such as ConfigMap, that has done all it can do once it exists. */
export function hasNoStatus(kind: KindRef): boolean {
  const type = builtinType(kind);
  return type !== undefined && !type.schema.properties?.has("status");
}

function serviceHealth(object: JsonObject): Verdict {
  const needsAddress = digString(object.spec, "type") === "LoadBalancer";
  return needsAddress ? addressHealth(object) : healthy("it needs no load balancer");
}

function addressHealth({ status }: JsonObject): Verdict {
  const addresses = digList(status, "loadBalancer", "ingress");
  const port = addresses.flatMap((address) => digList(address, "ports")).find((one) => digString(one, "error"));
  if (port)
    return degraded(`port ${numberAt(port, "port")} of its load balancer has failed: ${digString(port, "error")}`);
  return addresses.length > 0
    ? healthy("its load balancer has an address")
    : progressing("it waits for a load balancer");
}

function volumeHealth({ status }: JsonObject): Verdict {
  const phase = digString(status, "phase") ?? "Pending";
  const message = `it is ${phase}`;
  if (phase === "Lost" || phase === "Failed") return degraded(message);
  const changes = conditionsIn(status).filter((condition) => condition.status === "True");
  const failure = changes.find(({ type }) => type.endsWith("Error"));
  if (failure) return degraded(describeCondition(failure));
  // FileSystemResizePending waits for a Pod to mount the volume, which need never happen.
  const change = changes.find(({ type }) => type === "Resizing" || type === "ModifyingVolume");
  if (change) return progressing(describeCondition(change));
  return phase === "Pending" ? progressing(message) : healthy(message);
}

/** autoscaling/v1 has no field for the conditions, so the server puts them in an annotation. */
function autoscalerConditions({ metadata, status }: JsonObject): Condition[] {
  const annotation = digString(metadata, "annotations", "autoscaling.alpha.kubernetes.io/conditions");
  if (annotation === undefined) return conditionsIn(status);
  try {
    return conditionsIn({ conditions: parseJson(annotation) });
  } catch {
    return conditionsIn(status);
  }
}

function autoscalerHealth(object: JsonObject): Verdict {
  const conditions = autoscalerConditions(object).filter(
    ({ type }) => type === "AbleToScale" || type === "ScalingActive",
  );
  const failure = conditions.find(({ reason }) => /^(Failed|Invalid|Ambiguous)/.test(reason));
  if (failure) return degraded(describeCondition(failure));
  const disabled = conditions.find(({ reason }) => reason === "ScalingDisabled");
  if (disabled) return suspended(describeCondition(disabled));
  const inactive = conditions.find(({ type, status }) => type === "ScalingActive" && status === "False");
  if (inactive) return progressing(describeCondition(inactive));
  const working = conditions.findLast((condition) => condition.status === "True");
  return working ? healthy(describeCondition(working)) : progressing("it has not computed a scale yet");
}

function budgetHealth({ status }: JsonObject): Verdict {
  const failure = conditionsIn(status).find(({ reason }) => reason === "SyncFailed");
  if (failure) return degraded(describeCondition(failure));
  if (!numberAt(status, "observedGeneration")) return progressing("its controller has not seen it yet");
  const current = numberAt(status, "currentHealthy") ?? 0;
  const desired = numberAt(status, "desiredHealthy") ?? 0;
  const message = `${current} of the ${desired} Pods that it needs are healthy`;
  return current < desired ? progressing(message) : healthy(message);
}

function nodeHealth({ spec, status }: JsonObject): Verdict {
  const conditions = conditionsIn(status);
  const ready = conditions.find(({ type }) => type === "Ready");
  if (!ready) return progressing("its kubelet has not reported yet");
  if (ready.status !== "True") return degraded(describeCondition(ready));
  const trouble = conditions.find((one) => /Pressure$|^NetworkUnavailable$/.test(one.type) && one.status === "True");
  if (trouble) return degraded(describeCondition(trouble));
  const isCordoned = dig(spec, "unschedulable") === true;
  return isCordoned ? suspended("it is cordoned") : healthy(describeCondition(ready));
}

function definitionHealth({ status }: JsonObject): Verdict {
  const conditions = conditionsIn(status);
  const find = (type: string, truth: string) => conditions.find((one) => one.type === type && one.status === truth);
  const fault = find("NamesAccepted", "False") ?? find("NonStructuralSchema", "True");
  if (fault) return degraded(describeCondition(fault));
  if (find("Terminating", "True")) return progressing("it is being deleted");
  return find("Established", "True") ? healthy("it is established") : progressing("it is not established yet");
}

function apiServiceHealth({ status }: JsonObject): Verdict {
  const available = conditionsIn(status).find(({ type }) => type === "Available");
  if (!available) return progressing("it has not been probed yet");
  const message = describeCondition(available);
  return available.status === "True" ? healthy(message) : progressing(message);
}

function flowSchemaHealth({ status }: JsonObject): Verdict {
  const dangling = conditionsIn(status).find(({ type }) => type === "Dangling");
  if (!dangling) return progressing("its priority level has not been looked up yet");
  return dangling.status === "False" ? healthy("its priority level exists") : degraded(describeCondition(dangling));
}

function policyHealth({ status }: JsonObject): Verdict {
  if (!numberAt(status, "observedGeneration")) return progressing("its expressions have not been type-checked yet");
  const [warning] = digList(status, "typeChecking", "expressionWarnings");
  if (!warning) return healthy("its expressions pass the type check");
  return degraded(`${digString(warning, "fieldRef")} fails the type check: ${digString(warning, "warning")}`);
}

// Runs the plugins that are on by default, in the order of k8s.io/kubernetes/pkg/kubeapiserver/options/plugins.go.

import { type KindRef, kindKey, refOf } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { adminAccessNeeds } from "../kinds/device-access.js";
import { Draft } from "../kinds/draft.js";
import { type Field, readOnly } from "../kinds/field.js";
import { familyNeeds } from "../kinds/service-addresses.js";
import { allocationNeeds } from "../kinds/service-allocation.js";
import type { Outcome } from "../outcome.js";
import type { ListRequest, WriteRequest } from "../request.js";
import { defaultIngressClass } from "./default-ingress-class.js";
import { defaultStorageClass } from "./default-storage-class.js";
import { defaultTolerationSeconds } from "./default-toleration-seconds.js";
import { claimLimitRanger, podLimitRanger } from "./limit-ranger.js";
import { persistentVolumeClaimResize } from "./persistent-volume-claim-resize.js";
import type { Plugin } from "./plugin.js";
import { namespaceSecurity, podSecurity, templateSecurity } from "./pod-security/plugin.js";
import { podPriority, singleDefaultPriority } from "./priority.js";
import { resourceQuota } from "./quota/plugin.js";
import { quotaRecount } from "./quota/recount.js";
import { runtimeClass } from "./runtime-class.js";
import { serviceAccount } from "./service-account.js";
import { storageObjectInUseProtection } from "./storage-object-in-use-protection.js";
import { taintNodesByCondition } from "./taint-nodes-by-condition.js";

const WORKLOAD = [templateSecurity("spec", "template")];

/** By `Kind.group`, in the order in which the server runs them. */
const PLUGINS = new Map<string, readonly Plugin[]>(
  Object.entries({
    Pod: [podLimitRanger, serviceAccount, podSecurity, podPriority, defaultTolerationSeconds, runtimeClass],
    PersistentVolumeClaim: [
      claimLimitRanger,
      defaultStorageClass,
      storageObjectInUseProtection("kubernetes.io/pvc-protection"),
      persistentVolumeClaimResize,
    ],
    PersistentVolume: [storageObjectInUseProtection("kubernetes.io/pv-protection")],
    "VolumeAttributesClass.storage.k8s.io": [storageObjectInUseProtection("kubernetes.io/vac-protection")],
    Node: [taintNodesByCondition],
    Namespace: [namespaceSecurity],
    ResourceQuota: [quotaRecount],
    PodTemplate: [templateSecurity("template")],
    ReplicationController: WORKLOAD,
    "ReplicaSet.apps": WORKLOAD,
    "Deployment.apps": WORKLOAD,
    "StatefulSet.apps": WORKLOAD,
    "DaemonSet.apps": WORKLOAD,
    "Job.batch": WORKLOAD,
    "CronJob.batch": [templateSecurity("spec", "jobTemplate", "spec", "template")],
    "Ingress.networking.k8s.io": [defaultIngressClass],
    "PriorityClass.scheduling.k8s.io": [singleDefaultPriority],
  }),
);

function pluginsOf(key: string): Plugin[] {
  return [...(PLUGINS.get(key) ?? []), resourceQuota];
}

/** The lists that `admit` and `prepareBuiltin` may ask their clusterView for. The manifest has its namespace. */
export function admissionNeeds(manifest: JsonObject, live: JsonObject | undefined): ListRequest[] {
  const key = kindKey(refOf(manifest));
  const stated = readOnly(manifest);
  const stored = live && readOnly(live);
  const ofRecreation = stored && mayBeRecreated(key, stated, stored) ? needsOf(key, stated, undefined) : [];
  return [...needsOf(key, stated, stored), ...ofRecreation];
}

/** Where this is false, the needs depend only on whether there is a live object. */
export function needsReadLiveFields(kind: KindRef): boolean {
  const key = kindKey(kind);
  return key === "Service" || key.startsWith("ResourceClaim") || (PLUGINS.get(key) ?? WORKLOAD) !== WORKLOAD;
}

/** Covers the kinds whose create consults more than their update. */
function mayBeRecreated(key: string, stated: Field, stored: Field): boolean {
  if (key !== "Service") return key === "Pod";
  const address = stated.at("spec", "clusterIP").text;
  return address !== "" && address !== stored.at("spec", "clusterIP").text;
}

function needsOf(key: string, stated: Field, stored: Field | undefined): ListRequest[] {
  const needs = pluginsOf(key).flatMap((plugin) => plugin.needs?.(stated, stored) ?? []);
  if (key.startsWith("ResourceClaim")) return [...needs, ...adminAccessNeeds(stated, stored)];
  return key === "Service" ? [...needs, ...familyNeeds(stated, stored), ...allocationNeeds(stated, stored)] : needs;
}

/**
 * What the default plugins and the mutating policies do to a decoded and defaulted object. Validating policies judge
 * it later, at the end of `write`.
 */
export function admit(request: WriteRequest): Outcome {
  return request.clusterView.policies?.admit(request, runPlugins) ?? runPlugins(request);
}

function runPlugins(request: WriteRequest): Outcome {
  const draft = new Draft(request, "admission");
  for (const plugin of PLUGINS.get(kindKey(request.type)) ?? []) plugin.admit?.(draft);
  return draft.outcome;
}

/** What the same plugins say to the object once the kind's own rules have prepared it. */
export function validateAdmission(request: WriteRequest): Outcome {
  const draft = new Draft(request, "admission");
  for (const plugin of pluginsOf(kindKey(request.type))) plugin.validate?.(draft);
  return draft.outcome;
}

/** A server-side apply that changes nothing is admitted all the same. Only a claim can fail at that. */
export function readmit(request: WriteRequest): Outcome {
  const draft = new Draft(request, "admission");
  if (kindKey(request.type) === "PersistentVolumeClaim") claimLimitRanger.validate?.(draft);
  return draft.outcome;
}

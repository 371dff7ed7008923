// Matches the evaluators in k8s.io/kubernetes/pkg/quota/v1/evaluator/core, and objectCountEvaluator.

import {
  type Amounts,
  amountsIn,
  amountsWhere,
  larger,
  NO_AMOUNTS,
  plus,
  wholeQuantity,
} from "../../../object/amounts.js";
import { annotationOf, groupOf, kindKey } from "../../../object/identity.js";
import { dig, digList, digString, type Json, type JsonObject } from "../../../object/json.js";
import type { ApiResource } from "../../../object/live-source.js";
import type { Quantity } from "../../../object/quantity.js";
import { POD_RESOURCE } from "../../kinds/resources.js";
import { podAmounts } from "../pod-amounts.js";

interface Evaluator {
  /** The names under which a quota limits the kind, besides its `count/`. */
  readonly names: RegExp;
  readonly usage: (object: JsonObject) => Amounts;
}

const ONE = wholeQuantity(1);
/** A claim for all devices of a class counts as the most that it can get. */
const ALL_DEVICES = 32;
const COMPUTE = /^(?:cpu|memory|ephemeral-storage)$/;

const EVALUATORS = new Map<string, Evaluator>([
  [
    "Pod",
    {
      names:
        /^(?:pods|(?:requests\.|limits\.)?(?:cpu|memory|ephemeral-storage)|(?:requests\.)?hugepages-.*|requests\..*\/.*)$/,
      usage: podUsage,
    },
  ],
  ["Service", { names: /^services(?:\.nodeports|\.loadbalancers)?$/, usage: serviceUsage }],
  [
    "PersistentVolumeClaim",
    {
      names: /(?:^|\.storageclass\.storage\.k8s\.io\/)(?:persistentvolumeclaims|requests\.storage)$/,
      usage: claimUsage,
    },
  ],
  ["ResourceClaim.resource.k8s.io", { names: /\.deviceclass\.resource\.k8s\.io\/devices$/, usage: deviceUsage }],
  ["ConfigMap", countedAs("configmaps")],
  ["ReplicationController", countedAs("replicationcontrollers")],
  ["ResourceQuota", countedAs("resourcequotas")],
  ["Secret", countedAs("secrets")],
]);

function countedAs(name: string): Evaluator {
  return { names: new RegExp(`^${name}$`), usage: () => new Map([[name, ONE]]) };
}

function countName({ apiVersion, plural }: ApiResource): string {
  const group = groupOf(apiVersion);
  return group ? `count/${plural}.${group}` : `count/${plural}`;
}

/** Whether a name in a quota's `hard` is about objects of this kind. */
export function isAbout(name: string, resource: ApiResource): boolean {
  return name === countName(resource) || EVALUATORS.get(kindKey(resource))?.names.test(name) === true;
}

/** What an object takes from the quotas that match it, under every name that a quota may use. */
export function usageOf(object: JsonObject, resource: ApiResource): Amounts {
  const usage = EVALUATORS.get(kindKey(resource))?.usage(object) ?? NO_AMOUNTS;
  return new Map([...usage, [countName(resource), ONE]]);
}

/** `pod` has been through admission, which adds a LimitRange's defaults and a RuntimeClass's overhead. */
export function podUsage(pod: JsonObject): Amounts {
  const usage = new Map([["count/pods", ONE]]);
  const phase = dig(pod, "status", "phase");
  if (phase === "Succeeded" || phase === "Failed") return usage;
  usage.set("pods", ONE);
  const overhead = amountsIn(dig(pod, "spec", "overhead"));
  for (const [name, amount] of plus(podAmounts(pod, "requests", POD_RESOURCE), overhead)) {
    if (COMPUTE.test(name) || name.startsWith("hugepages-")) usage.set(name, amount);
    if (!name.includes("kubernetes.io/") || name.startsWith("deviceclass.")) usage.set(`requests.${name}`, amount);
  }
  const limits = podAmounts(pod, "limits", POD_RESOURCE);
  const overheadOfLimited = amountsWhere(overhead, (name) => Boolean(limits.get(name)?.nanos));
  for (const [name, amount] of plus(limits, overheadOfLimited)) {
    if (COMPUTE.test(name)) usage.set(`limits.${name}`, amount);
  }
  return usage;
}

function serviceUsage(service: JsonObject): Amounts {
  const type = dig(service, "spec", "type");
  const ports = digList(service, "spec", "ports");
  const allocates =
    type === "NodePort" || (type === "LoadBalancer" && dig(service, "spec", "allocateLoadBalancerNodePorts") !== false);
  const nodePorts = allocates ? ports : ports.filter((port) => dig(port, "nodePort"));
  return new Map([
    ["services", ONE],
    ["services.loadbalancers", wholeQuantity(type === "LoadBalancer" ? 1 : 0)],
    ["services.nodeports", wholeQuantity(nodePorts.length)],
  ]);
}

function claimUsage(claim: JsonObject): Amounts {
  const requests = amountsIn(dig(claim, "spec", "resources", "requests"));
  // A volume keeps the size that it was given, even when a failed expansion is taken back.
  const size = larger(requests, amountsIn(dig(claim, "status", "allocatedResources"))).get("storage");
  const className =
    annotationOf(claim, "volume.beta.kubernetes.io/storage-class") ?? digString(claim, "spec", "storageClassName");
  const usage = new Map<string, Quantity>();
  for (const prefix of className ? ["", `${className}.storageclass.storage.k8s.io/`] : [""]) {
    usage.set(`${prefix}persistentvolumeclaims`, ONE);
    if (size) usage.set(`${prefix}requests.storage`, inWholeBytes(size));
  }
  return usage;
}

function inWholeBytes({ nanos, notation }: Quantity): Quantity {
  return { nanos: ((nanos + ONE.nanos - 1n) / ONE.nanos) * ONE.nanos, notation };
}

/** Of a request's alternatives, the largest counts in each class. */
function deviceUsage(claim: JsonObject): Amounts {
  return digList(claim, "spec", "devices", "requests")
    .map((request) => {
      const alternatives = digList(request, "firstAvailable");
      if (alternatives.length === 0) return devicesOf(dig(request, "exactly") ?? request);
      return alternatives.map(devicesOf).reduce(larger);
    })
    .reduce(plus, NO_AMOUNTS);
}

function devicesOf(request: Json): Amounts {
  const count = dig(request, "allocationMode") === "All" ? ALL_DEVICES : dig(request, "count");
  return amountsIn({ [`${digString(request, "deviceClassName")}.deviceclass.resource.k8s.io/devices`]: count ?? 1 });
}

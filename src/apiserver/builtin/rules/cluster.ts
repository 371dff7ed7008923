// Matches defaults.go and conversion.go in k8s.io/kubernetes/pkg/apis/core/v1 for Secrets, Namespaces, LimitRanges and
// Nodes, and k8s.io/kubernetes/pkg/apis/rbac/v1/defaults.go and k8s.io/kubernetes/pkg/apis/resource/v1/defaults.go.

import { dig, digList, digObject, digString, type Json, type JsonObject, withValue } from "../../../object/json.js";
import { type RuleContext, type Rules, withDefault } from "../rule.js";
import { encodeBase64 } from "../scalars.js";

const NAME_LABEL = ["metadata", "labels", "kubernetes.io/metadata.name"];

export const CLUSTER_RULES: Rules = {
  "core.v1.Secret": stringData,
  "core.v1.Namespace": nameLabel,
  "core.v1.LimitRangeItem": containerLimits,
  "core.v1.NodeSpec": podRanges,
  "core.v1.NodeStatus": (status) => withDefault(status, ["allocatable"], status.capacity),
  "rbac.v1.Subject": (subject) =>
    subject.kind === "User" || subject.kind === "Group"
      ? withDefault(subject, ["apiGroup"], "rbac.authorization.k8s.io")
      : subject,
  "resource.v1.ExactDeviceRequest": deviceCount,
  "resource.v1.DeviceSubRequest": deviceCount,
  "resource.v1.DeviceTaint": taintTime,
};

/** `stringData` is only a way to write `data`. */
function stringData(secret: JsonObject, context: RuleContext): JsonObject {
  const strings = digObject(secret, "stringData");
  if (!strings) return secret;
  context.note("normalized", ["stringData"], "is stored in data, as base64");
  const encoder = new TextEncoder();
  const encoded = Object.entries(strings).map(([key, text]) => [key, encodeBase64(encoder.encode(String(text)))]);
  const data = { ...digObject(secret, "data"), ...Object.fromEntries(encoded) };
  return { ...withValue(secret, ["stringData"], undefined), data };
}

function nameLabel(namespace: JsonObject, context: RuleContext): JsonObject {
  const name = digString(namespace, "metadata", "name");
  if (name === undefined) return namespace;
  if ((dig(namespace, ...NAME_LABEL) ?? name) !== name) {
    context.note("ineffective", NAME_LABEL, "is always the name of the namespace");
  }
  return withValue(namespace, NAME_LABEL, name);
}

/** The default limit falls back on the maximum, and the default request on that limit and then on the minimum. */
function containerLimits(item: JsonObject): JsonObject {
  if (item.type !== "Container") return item;
  const limited = withAmounts(item, "default", "max");
  return withAmounts(withAmounts(limited, "defaultRequest", "default"), "defaultRequest", "min");
}

function withAmounts(item: JsonObject, target: string, source: string): JsonObject {
  const amounts: [string, Json][] = Object.entries(digObject(item, source) ?? {});
  return amounts.reduce((result, [name, amount]) => withDefault(result, [target, name], amount), item);
}

/** `podCIDR` is the first of `podCIDRs`, and wins where they disagree. */
function podRanges(spec: JsonObject, context: RuleContext): JsonObject {
  const [first] = digList(spec, "podCIDRs");
  if (spec.podCIDR === undefined) return withDefault(spec, ["podCIDR"], first || undefined);
  if (spec.podCIDR === first) return spec;
  if (first !== undefined) context.note("ineffective", ["podCIDRs"], "does not start with podCIDR, which overrules it");
  return { ...spec, podCIDRs: [spec.podCIDR] };
}

function deviceCount(request: JsonObject): JsonObject {
  return request.allocationMode === "ExactCount" ? withDefault(request, ["count"], 1) : request;
}

function taintTime(taint: JsonObject, context: RuleContext): JsonObject {
  if (!taint.timeAdded) context.note("unknown", ["timeAdded"], "will be the time of the write");
  return taint;
}

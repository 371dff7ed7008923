// Matches Convert_v1_HorizontalPodAutoscaler_To_autoscaling_HorizontalPodAutoscaler in
// k8s.io/kubernetes/pkg/apis/autoscaling/v1 and its inverse, and DropRoundTripHorizontalPodAutoscalerAnnotations in
// k8s.io/kubernetes/pkg/apis/autoscaling.

import {
  dig,
  digObject,
  digString,
  isList,
  isObject,
  type Json,
  type JsonObject,
  jsonEqual,
  withValue,
} from "../../../object/json.js";
import { type RuleContext, type Rules, withAnnotation, withDefaults, withoutAnnotations } from "../rule.js";
import { type Layout, readGoJson, writeGoJson } from "./go-json.js";

// autoscaling/v1 carries what only v2 has fields for as JSON in annotations.
const PREFIX = "autoscaling.alpha.kubernetes.io/";
const METRICS = `${PREFIX}metrics`;
const BEHAVIOR = `${PREFIX}behavior`;
const CURRENT_METRICS = `${PREFIX}current-metrics`;
const TOLERANCES = [`${PREFIX}scale-down-tolerance`, `${PREFIX}scale-up-tolerance`];
const ROUND_TRIP_ANNOTATIONS = [METRICS, BEHAVIOR, CURRENT_METRICS, `${PREFIX}conditions`, ...TOLERANCES];
const CPU_TARGET = ["spec", "targetCPUUtilizationPercentage"];

const SELECTOR: Layout = {
  "matchLabels?": "labels",
  "matchExpressions?": [{ key: "string", operator: "string", "values?": ["string"] }],
};
const RESOURCE = { name: "string", "targetAverageUtilization?": "int", "targetAverageValue?": "quantity" } as const;
const METRIC: Layout = {
  type: "string",
  "object?": {
    target: { kind: "string", name: "string", "apiVersion?": "string" },
    metricName: "string",
    targetValue: "quantity",
    "selector?": SELECTOR,
    "averageValue?": "quantity",
  },
  "pods?": { metricName: "string", targetAverageValue: "quantity", "selector?": SELECTOR },
  "resource?": RESOURCE,
  "containerResource?": { ...RESOURCE, container: "string" },
  "external?": {
    metricName: "string",
    "metricSelector?": SELECTOR,
    "targetValue?": "quantity",
    "targetAverageValue?": "quantity",
  },
};
const SCALING: Layout = {
  "StabilizationWindowSeconds*": "int",
  "SelectPolicy*": "string",
  "Policies*": [{ Type: "string", Value: "int", PeriodSeconds: "int" }],
  "Tolerance*": "quantity",
};
const DOUBLING = { Type: "Percent", Value: 100, PeriodSeconds: 15 };
const SCALING_DEFAULTS: Readonly<Record<string, JsonObject>> = {
  ScaleUp: {
    StabilizationWindowSeconds: 0,
    SelectPolicy: "Max",
    Policies: [{ Type: "Pods", Value: 4, PeriodSeconds: 15 }, DOUBLING],
    Tolerance: null,
  },
  ScaleDown: { StabilizationWindowSeconds: null, SelectPolicy: "Max", Policies: [DOUBLING], Tolerance: null },
};

export const AUTOSCALER_RULES: Rules = {
  "autoscaling.v2.HorizontalPodAutoscaler": (object, context) =>
    withoutAnnotations(object, ROUND_TRIP_ANNOTATIONS, context),
  "autoscaling.v2.HPAScalingRules": emptyPolicies,
  "autoscaling.v1.HorizontalPodAutoscaler": throughV2,
};

/** Only a missing list gets the default. An empty one reaches validation, and later steps could no longer see it. */
function emptyPolicies(rules: JsonObject, context: RuleContext): JsonObject {
  if (jsonEqual(context.stated.policies, [])) context.refuse(["policies"], "must have at least one item", []);
  return rules;
}

function throughV2(object: JsonObject, context: RuleContext): JsonObject {
  let result = withoutAnnotations(object, TOLERANCES, context);
  result = metrics(result, context);
  result = behavior(result, context);
  result = currentMetrics(result);
  // The default CPU target may have been filled in only to be taken out again.
  return jsonEqual(result, context.stated) ? context.stated : result;
}

/** A CPU target moves from the annotation to the spec, whose default holds only where there is no metric at all. */
function metrics(object: JsonObject, context: RuleContext): JsonObject {
  const text = digString(object, "metadata", "annotations", METRICS);
  if (text === undefined) return object;
  const all = readGoJson(text, [METRIC]);
  if (!isList(all) || all.length === 0) return withRoundTripAnnotation(object, METRICS, undefined, context);
  const others = all.filter((metric) => cpuTargetOf(metric) === undefined);
  const target = all.map(cpuTargetOf).find((each) => each !== undefined) ?? dig(context.stated, ...CPU_TARGET);
  const result = withValue(object, CPU_TARGET, typeof target === "number" ? target : undefined);
  return withRoundTripAnnotation(result, METRICS, others.length > 0 ? others : undefined, context);
}

function cpuTargetOf(metric: Json): Json | undefined {
  const isCpu = dig(metric, "type") === "Resource" && dig(metric, "resource", "name") === "cpu";
  return isCpu ? dig(metric, "resource", "targetAverageUtilization") : undefined;
}

/** The object is stored as v2, so reading it back fills in that version's defaults. */
function behavior(object: JsonObject, context: RuleContext): JsonObject {
  const text = digString(object, "metadata", "annotations", BEHAVIOR);
  if (text === undefined) return object;
  const stated = readGoJson(text, { "ScaleUp*": SCALING, "ScaleDown*": SCALING });
  if (!isObject(stated) || !(stated.ScaleUp || stated.ScaleDown)) {
    return withRoundTripAnnotation(object, BEHAVIOR, undefined, context);
  }
  const directions = Object.entries(SCALING_DEFAULTS).map(([name, defaults]) => [
    name,
    withDefaults(digObject(stated, name) ?? {}, defaults),
  ]);
  return withRoundTripAnnotation(object, BEHAVIOR, Object.fromEntries(directions), context);
}

function currentMetrics(object: JsonObject): JsonObject {
  const utilization = dig(object, "status", "currentCPUUtilizationPercentage");
  if (utilization === undefined || dig(object, "metadata", "annotations", CURRENT_METRICS) !== undefined) return object;
  const resource = { name: "cpu", currentAverageUtilization: utilization, currentAverageValue: "0" };
  return withAnnotation(object, CURRENT_METRICS, writeGoJson([{ type: "Resource", resource }]));
}

function withRoundTripAnnotation(
  object: JsonObject,
  name: string,
  value: Json | undefined,
  context: RuleContext,
): JsonObject {
  const path = ["metadata", "annotations", name];
  const text = value === undefined ? undefined : writeGoJson(value);
  if (text === undefined) {
    context.note("ineffective", path, "holds nothing that the server keeps in it, and is dropped");
  } else if (text !== dig(object, ...path)) context.note("normalized", path, "is JSON, which the server writes anew");
  return withAnnotation(object, name, text);
}

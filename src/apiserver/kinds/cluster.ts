// Matches ValidateNodeUpdate, ValidateLimitRange, ValidateResourceQuota and ValidateEventCreate in
// k8s.io/kubernetes/pkg/apis/core/validation, k8s.io/kubernetes/pkg/registry/core/namespace/strategy.go, and the
// validation of the flowcontrol, node and scheduling groups.

import { checkOneOf, checkRequirementValues, checkUnique, forbidField, requireField, requireOnlyIf } from "./checks.js";
import { checkImmutableOnceSet, isSame } from "./compare.js";
import { checkResourceName } from "./container.js";
import type { Draft } from "./draft.js";
import type { Field } from "./field.js";
import { checkTolerations } from "./pod-spec.js";
import type { RulesByKind } from "./rules.js";

const HIGHEST_USER_PRIORITY = 1_000_000_000;
/** From the lowest to the highest. */
const LIMIT_ORDER = ["min", "defaultRequest", "default", "max"];
const SUBJECT_FIELDS = { User: "user", Group: "group", ServiceAccount: "serviceAccount" };
const QUOTA_RESOURCE =
  /^(?:(?:requests\.|limits\.)?(?:cpu|memory|ephemeral-storage)|(?:requests\.)?(?:storage|hugepages-.*)|pods|services(?:\.nodeports|\.loadbalancers)?|replicationcontrollers|resourcequotas|secrets|configmaps|persistentvolumeclaims|.*\/.*)$/;

export const CLUSTER_RULES: RulesByKind = {
  Namespace: { prepare: prepareFinalizers },
  Node: {
    prepare(draft) {
      const source = draft.at("spec", "configSource");
      if (!source.exists || draft.live?.at(...source.path).exists) return;
      draft.set(source, undefined);
      draft.note("ineffective", source, "belongs to a feature that was removed, so the server drops it");
    },
    validate: (node) => checkUnique(node.at("spec", "taints").children, "key", "effect"),
    validateUpdate(node, live) {
      for (const name of ["podCIDRs", "providerID"]) {
        checkImmutableOnceSet(node.at("spec", name), live.at("spec", name));
      }
      const id = node.at("spec", "externalID");
      const was = live.at("spec", "externalID");
      if (!isSame(id, was)) id.refuse("cannot be changed", "immutable");
    },
  },
  "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io": {
    validate(level) {
      if (level.at("spec", "type").text === "Limited") {
        requireField(level.at("spec", "limited"), "when type is Limited");
        forbidField(level.at("spec", "exempt"), "when type is Limited");
      }
      const queuing = level.at("spec", "limited", "limitResponse", "queuing");
      const response = level.at("spec", "limited", "limitResponse", "type").text;
      if (response) requireOnlyIf(response === "Queue", queuing, `when type is ${response}`);
      const hand = queuing.at("handSize");
      if (hand.number > queuing.at("queues").number) hand.refuse("must be at most the number of queues");
    },
  },
  "FlowSchema.flowcontrol.apiserver.k8s.io": {
    validate(schema) {
      for (const subject of schema.at("spec", "rules").children.flatMap((rule) => rule.at("subjects").children)) {
        const kind = subject.at("kind").text;
        for (const [its, name] of Object.entries(SUBJECT_FIELDS)) {
          requireOnlyIf(kind === its, subject.at(name), `when kind is ${kind}`);
        }
      }
    },
  },
  LimitRange: {
    validate(range) {
      const limits = range.at("spec", "limits").children;
      checkUnique(limits, "type");
      for (const limit of limits) checkLimit(limit);
    },
  },
  ResourceQuota: {
    validate(quota) {
      for (const limit of quota.at("spec", "hard").children) checkQuotaResource(limit);
      for (const expression of quota.at("spec", "scopeSelector", "matchExpressions").children) {
        checkRequirementValues(expression);
        const scope = expression.at("scopeName").text;
        if (/Terminating|BestEffort|Affinity/.test(scope)) {
          checkOneOf(expression.at("operator"), ["Exists"], `for ${scope}`);
        }
      }
    },
    validateUpdate(quota, live) {
      const scopesOf = (object: Field): string =>
        [...new Set(object.at("spec", "scopes").children.map(({ text }) => text))].sort().join();
      if (scopesOf(quota) !== scopesOf(live)) quota.at("spec", "scopes").refuse("cannot be changed", "immutable");
    },
  },
  "RuntimeClass.node.k8s.io": {
    validate(runtimeClass) {
      checkTolerations(runtimeClass.at("scheduling", "tolerations"));
      for (const amount of runtimeClass.at("overhead", "podFixed").children) checkResourceName(amount);
    },
  },
  "PriorityClass.scheduling.k8s.io": {
    validate(priorityClass) {
      const name = priorityClass.at("metadata", "name");
      const value = priorityClass.at("value");
      if (/^system-(?:cluster|node)-critical$/.test(name.text)) return;
      if (name.text.startsWith("system-")) name.refuse('may not start with "system-"');
      if (value.number > HIGHEST_USER_PRIORITY) value.refuse(`must be at most ${HIGHEST_USER_PRIORITY}`);
    },
  },
  Event: { validate: checkEventNamespace },
  "Event.events.k8s.io": {
    validateCreate(event) {
      for (const name of ["eventTime", "type", "action", "reason", "reportingController", "reportingInstance"]) {
        requireField(event.at(name));
      }
    },
  },
};

function checkEventNamespace(event: Field): void {
  if (event.at("eventTime").text) return;
  const own = event.at("metadata", "namespace");
  const subject = event.at("involvedObject", "namespace");
  if ((subject.text || "default") !== own.text) subject.refuse("must be the event's own namespace");
}

function prepareFinalizers(draft: Draft): void {
  const finalizers = draft.at("spec", "finalizers");
  const names = finalizers.children.map(({ text }) => text);
  if (!draft.live) {
    if (!names.includes("kubernetes")) {
      draft.append(finalizers, ["kubernetes"], "gains the finalizer that every namespace has");
    }
    return;
  }
  const kept = draft.live.at("spec", "finalizers");
  if (isSame(finalizers, kept)) return;
  if (names.some((name) => !kept.children.some(({ text }) => text === name))) {
    draft.note("ineffective", finalizers, "is ignored: only the finalize subresource can change it");
  }
  draft.set(finalizers, kept.value);
}

function checkQuotaResource(limit: Field): void {
  if (!QUOTA_RESOURCE.test(String(limit.step))) limit.refuse("is not a resource that can be limited");
}

function checkLimit(limit: Field): void {
  const type = limit.at("type");
  if (!type.text.includes("/")) checkOneOf(type, ["Container", "Pod", "PersistentVolumeClaim"]);
  if (type.text === "Pod") {
    for (const name of ["default", "defaultRequest"]) forbidField(limit.at(name), "when type is Pod");
  }
  if (type.text === "PersistentVolumeClaim" && !limit.at("min", "storage").exists) {
    requireField(limit.at("max", "storage"), "without min.storage");
  }
  const checkName = type.text === "Container" || type.text === "Pod" ? checkResourceName : checkQuotaResource;
  for (const [index, name] of LIMIT_ORDER.entries()) {
    for (const amount of limit.at(name).children) {
      checkName(amount);
      checkNotAbove(amount, limit, LIMIT_ORDER.slice(index + 1));
    }
  }
}

function checkNotAbove(amount: Field, limit: Field, boundNames: readonly string[]): void {
  const exceeded = boundNames.find((name) => {
    const bound = limit.at(name, amount.step);
    return bound.exists && bound.amount < amount.amount;
  });
  if (exceeded) amount.refuse(`must be at most its ${exceeded}`);
}

import { kindKey } from "../../object/identity.js";
import { isObject, type Json, type JsonObject, jsonEqual } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import type { Outcome, Refusal } from "../outcome.js";
import type { WriteRequest } from "../request.js";
import { ACCESS_RULES } from "./access.js";
import { AUTOSCALING_RULES } from "./autoscaling.js";
import { checkSyntax } from "./checks.js";
import { CLUSTER_RULES } from "./cluster.js";
import { freeze } from "./compare.js";
import { CONFIG_RULES } from "./config.js";
import { CRD_RULES } from "./crd.js";
import { DEVICE_RULES } from "./devices.js";
import { Draft } from "./draft.js";
import { EXTENSION_RULES } from "./extensions.js";
import type { Field } from "./field.js";
import { JOB_RULES } from "./job.js";
import { NETWORK_RULES } from "./network.js";
import { POD_RULES } from "./pod.js";
import { dropPodRemainders } from "./pod-gates.js";
import type { KindRules } from "./rules.js";
import { SERVICE_RULES } from "./service.js";
import { STORAGE_RULES } from "./storage.js";
import type { KindFacts } from "./table.js";
import { checkTabled, dropGated, factsOf, isNewerServer, treeOf } from "./tabled.js";
import { WORKLOAD_RULES } from "./workloads.js";

const RULES = new Map(
  Object.entries({
    ...ACCESS_RULES,
    ...AUTOSCALING_RULES,
    ...CLUSTER_RULES,
    ...CONFIG_RULES,
    ...CRD_RULES,
    ...DEVICE_RULES,
    ...EXTENSION_RULES,
    ...JOB_RULES,
    ...NETWORK_RULES,
    ...POD_RULES,
    ...SERVICE_RULES,
    ...STORAGE_RULES,
    ...WORKLOAD_RULES,
  }),
);

const STANDARD_OR_QUALIFIED = /^(?:kubernetes|orphan|foregroundDeletion)$|\//;
const NO_FACTS: KindFacts = {};

/** What a built-in kind does to a decoded, defaulted and admitted object: its strategy, then its validation. */
export function prepareBuiltin(request: WriteRequest): Outcome {
  const { type } = request;
  const known = factsOf(type);
  const facts = known ?? NO_FACTS;
  // Another version of a kind may have another shape, which its rules would misread.
  const rules = (known && RULES.get(kindKey(type))) ?? {};
  const draft = new Draft(request, "strategy");
  if (type.hasStatusSubresource) resetStatus(draft, known ? facts.initialStatus : {});
  const podSpec = facts.podSpec === undefined ? undefined : draft.at(...facts.podSpec.split("."));
  (rules.dropGated ?? dropGated)(draft, treeOf(type));
  if (podSpec) dropPodRemainders(draft, podSpec);
  rules.prepare?.(draft);

  validate(draft, facts, rules);
  if (draft.refusals.length > 0) {
    // Whatever the live object already does, its server allows: by a gate, a later release or an exemption for old data.
    const before = request.live && new Draft({ ...request, object: request.live }, "strategy");
    if (before) validate(before, facts, rules);
    const liveFlaws = before?.refusals ?? [];
    const allowed = new Set(liveFlaws.map(fingerprint));
    draft.forgive((refusal) => allowed.has(fingerprint(refusal)) || !!rules.waives?.(refusal, draft, liveFlaws));
  }

  const object = draft.at();
  if (draft.live) {
    for (const pattern of facts.immutable ?? []) {
      const steps = pattern.split(".");
      freeze(object.at(...steps), draft.live.at(...steps));
    }
    rules.validateUpdate?.(object, draft.live);
  } else {
    checkName(object.at("metadata", "name"), facts);
    rules.validateCreate?.(object);
  }
  return draft.outcome;
}

function validate(draft: Draft, facts: KindFacts, rules: KindRules): void {
  const object = draft.at();
  const doubt = (field: Field, reason: string): void => draft.note("unknown", field, reason);
  checkTabled(object, treeOf(draft.type), isNewerServer(draft.surroundings.serverVersion) ? doubt : undefined);
  for (const finalizer of facts.qualifiesFinalizers ? object.at("metadata", "finalizers").children : []) {
    if (!STANDARD_OR_QUALIFIED.test(finalizer.text))
      finalizer.refuse("must have a domain prefix, as in example.com/name");
  }
  rules.validate?.(object);
}

/** Leaves out indexes, which an edit elsewhere in a list shifts. */
function fingerprint({ path, reason, value = null }: Refusal): string {
  return canonicalJson([path.filter((step) => typeof step !== "number"), reason, value]);
}

function checkName(name: Field, { name: rule }: KindFacts): void {
  if (!rule) return;
  if (rule.maxLength && name.text.length > rule.maxLength) name.refuse(`must be at most ${rule.maxLength} characters`);
  else checkSyntax(name, rule.syntax);
}

function resetStatus(draft: Draft, initial: JsonObject | undefined): void {
  if (!draft.live && !initial) return;
  const status = draft.at("status");
  const kept = draft.live ? draft.live.at("status").value : initial;
  if (jsonEqual(status.value, kept)) return;
  if (asksForMore(status.value, kept)) {
    draft.note("ineffective", status, "is ignored: only the status subresource can write it");
  }
  draft.set(status, kept);
}

/** Generated manifests often hold a status of zero values, which asks for nothing. */
function asksForMore(stated: Json | undefined, kept: Json | undefined): boolean {
  if (isObject(stated)) {
    return Object.entries(stated).some(([key, child]) => asksForMore(child, isObject(kept) ? kept[key] : undefined));
  }
  return (Array.isArray(stated) ? stated.length > 0 : Boolean(stated)) && !jsonEqual(stated, kept);
}

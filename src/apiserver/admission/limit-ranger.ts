// Matches PodMutateLimitFunc, PodValidateLimitFunc and PersistentVolumeClaimValidateLimitFunc in
// k8s.io/kubernetes/plugin/pkg/admission/limitranger.

import { REQUESTED_STORAGE } from "../kinds/claim.js";
import type { Draft } from "../kinds/draft.js";
import type { Field } from "../kinds/field.js";
import { containersOf } from "../kinds/pod-spec.js";
import { inNamespaceOf, listOrNoteUnknown, nameOf, type Plugin } from "./plugin.js";

const ANNOTATION = ["metadata", "annotations", "kubernetes.io/limit-ranger"];
const CONTAINER_NOUNS = { containers: "container", initContainers: "init container" };
/** Each list of a container's resources, and the field of a LimitRange that holds its defaults. */
const DEFAULTS = [
  { list: "requests", source: "defaultRequest", noun: "request" },
  { list: "limits", source: "default", noun: "limit" },
];

function limitsOf(range: Field, type: string): Field[] {
  return range.at("spec", "limits").children.filter((limit) => limit.at("type").text === type);
}

export const podLimitRanger: Plugin = {
  needs: (pod, live) => (live ? [] : [inNamespaceOf(pod, "LimitRange")]),
  admit(draft) {
    if (draft.live) return;
    const containers = draft.at("spec", "containers");
    const need = inNamespaceOf(draft.at(), "LimitRange");
    const ranges =
      listOrNoteUnknown(draft, need, containers, "may gain resources from a LimitRange, or be refused by one") ?? [];
    const defaulting = ranges.filter(hasDefaults);
    if (defaulting.length > 1) {
      const reason = "takes defaults from several LimitRanges, in an order that the server does not fix";
      draft.note("unknown", containers, reason);
    }
    for (const range of defaulting) fillDefaults(draft, range);
    for (const range of ranges) checkPod(draft, range);
  },
};

function hasDefaults(range: Field): boolean {
  return limitsOf(range, "Container").some((limit) => limit.at("defaultRequest").exists);
}

function fillDefaults(draft: Draft, range: Field): void {
  const summary: string[] = [];
  for (const [list, noun] of Object.entries(CONTAINER_NOUNS)) {
    for (const container of draft.at("spec", list).children) {
      const filled = fillContainerDefaults(draft, container, range);
      summary.push(...filled.map((resources) => `${resources} for ${noun} ${container.at("name").text}`));
    }
  }
  if (summary.length === 0) return;
  draft.fill(draft.at(...ANNOTATION), `LimitRanger plugin set: ${summary.join("; ")}`, "records what a LimitRange set");
}

/** Returns what it set in the words of the server's annotation, such as `cpu, memory request`. */
function fillContainerDefaults(draft: Draft, container: Field, range: Field): string[] {
  const [limit] = limitsOf(range, "Container");
  const filled: string[] = [];
  for (const { list, source, noun } of DEFAULTS) {
    const stated = container.at("resources", list);
    const missing = limit?.at(source).children.filter(({ step }) => !stated.at(step).exists) ?? [];
    for (const { step, text } of missing) draft.fill(stated.at(step), text, `comes from LimitRange ${nameOf(range)}`);
    const names = missing.map(({ step }) => step).sort();
    if (names.length > 0) filled.push(`${names.join(", ")} ${noun}`);
  }
  return filled;
}

function checkPod(draft: Draft, range: Field): void {
  const spec = draft.at("spec");
  for (const limit of limitsOf(range, "Container")) {
    for (const container of containersOf(spec)) checkContainer(container.at("resources"), limit, range);
  }
  if (limitsOf(range, "Pod").length > 0) {
    const reason = `may be refused by the limits for a whole Pod in LimitRange ${nameOf(range)}`;
    draft.note("unknown", spec.at("containers"), reason);
  }
}

function checkContainer(resources: Field, limit: Field, range: Field): void {
  const refuse = (field: Field, rule: string): void =>
    field.refuse(`${rule} under LimitRange ${nameOf(range)}`, "forbidden");
  for (const min of limit.at("min").children) {
    const request = resources.at("requests", min.step);
    if (!request.exists || request.amount < min.amount) refuse(request, `must be at least ${min.text}`);
  }
  for (const max of limit.at("max").children) {
    const stated = resources.at("limits", max.step);
    if (!stated.exists || stated.amount > max.amount) refuse(stated, `must be at most ${max.text}`);
  }
  for (const ratio of limit.at("maxLimitRequestRatio").children) {
    const request = resources.at("requests", ratio.step);
    const stated = resources.at("limits", ratio.step);
    if (request.amount === 0n || stated.amount === 0n || stated.amount * 10n ** 9n > ratio.amount * request.amount) {
      refuse(stated, `must be set, and at most ${ratio.text} times the request,`);
    }
  }
}

export function changesSize(claim: Field, live: Field | undefined): boolean {
  const storage = claim.at(...REQUESTED_STORAGE);
  return !live || (storage.exists && storage.amount !== live.at(...REQUESTED_STORAGE).amount);
}

export const claimLimitRanger: Plugin = {
  needs: (claim, live) => (changesSize(claim, live) ? [inNamespaceOf(claim, "LimitRange")] : []),
  admit(draft) {
    if (!changesSize(draft.at(), draft.live)) return;
    const storage = draft.at(...REQUESTED_STORAGE);
    const need = inNamespaceOf(draft.at(), "LimitRange");
    for (const range of listOrNoteUnknown(draft, need, storage, "may be refused by a LimitRange") ?? []) {
      for (const limit of limitsOf(range, "PersistentVolumeClaim")) checkStorage(storage, limit, range);
    }
  },
};

function checkStorage(storage: Field, limit: Field, range: Field): void {
  const min = limit.at("min", "storage");
  const max = limit.at("max", "storage");
  const under = `under LimitRange ${nameOf(range)}`;
  if (storage.amount < min.amount) storage.refuse(`must be at least ${min.text} ${under}`, "forbidden");
  if (max.exists && storage.amount > max.amount) storage.refuse(`must be at most ${max.text} ${under}`, "forbidden");
}

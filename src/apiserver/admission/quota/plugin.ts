// Matches CheckRequest in k8s.io/apiserver/pkg/admission/plugin/resourcequota.

import { type Amounts, minus } from "../../../object/amounts.js";
import { kindKey, refOf } from "../../../object/identity.js";
import { isObject, type JsonObject } from "../../../object/json.js";
import type { Draft } from "../../kinds/draft.js";
import type { Field } from "../../kinds/field.js";
import { containersOf } from "../../kinds/pod-spec.js";
import { POD_RESOURCE } from "../../kinds/resources.js";
import { changesSize } from "../limit-ranger.js";
import { inNamespaceOf, listIfReadable, listOrNoteUnknown, type Plugin } from "../plugin.js";
import { describeExcess, excessesOf, standingOf } from "./room.js";
import { isInScope } from "./scopes.js";
import { isAbout, usageOf } from "./usage.js";

/** The kinds that use more than a place in a count, and so may use more after an update. */
const METERED = new Set(["Pod", "Service", "PersistentVolumeClaim"]);
const IGNORED = new Set(["Event", "Event.events.k8s.io"]);
/** Under a quota on one of these, every container must state it. */
const REQUIRED = /^(?:(requests|limits)\.)?(cpu|memory)$/;

export const resourceQuota: Plugin = {
  needs(object, live) {
    const isNamespaced = !object.at("metadata", "namespace").isEmpty;
    return isNamespaced && (!live || mayGrow(object, live)) ? [inNamespaceOf(object, "ResourceQuota")] : [];
  },
  validate(draft) {
    if (!draft.type.namespaced || IGNORED.has(kindKey(draft.type)) || !isEvaluated(draft)) return;
    for (const { value } of quotasOf(draft)) {
      if (isObject(value) && isInScope(draft.object, value)) checkQuota(draft, value);
    }
  },
};

function mayGrow(object: Field, live: Field): boolean {
  const kind = object.at("kind").text;
  if (object.at("apiVersion").text !== "v1" || !METERED.has(kind)) return false;
  return kind !== "Service" || [object, live].some(isExposed);
}

function isExposed(service: Field): boolean {
  return ["NodePort", "LoadBalancer"].includes(service.at("spec", "type").text);
}

/** A Pod's resources change only through a subresource, but a deadline moves it to another scope. */
function isEvaluated(draft: Draft): boolean {
  if (!draft.live) return true;
  if (kindKey(draft.type) !== "Pod") return mayGrow(draft.at(), draft.live);
  return draft.at("spec", "activeDeadlineSeconds").exists !== draft.live.at("spec", "activeDeadlineSeconds").exists;
}

/** Quotas that cannot be read are worth a note only on the writes that quotas commonly refuse. */
function quotasOf(draft: Draft): Field[] {
  const object = draft.at();
  const need = inNamespaceOf(object, "ResourceQuota");
  if (!isCommonlyRefused(draft)) return listIfReadable(draft, need);
  const doubt = "may have a ResourceQuota that refuses the object";
  return listOrNoteUnknown(draft, need, object.at("metadata", "namespace"), doubt) ?? [];
}

function isCommonlyRefused(draft: Draft): boolean {
  const { live, type } = draft;
  if (!live) return METERED.has(kindKey(type));
  if (type.kind === "Service")
    return isExposed(draft.at()) && draft.at("spec", "type").text !== live.at("spec", "type").text;
  return changesSize(draft.at(), live);
}

function checkQuota(draft: Draft, quota: JsonObject): void {
  const title = `ResourceQuota ${refOf(quota).name}`;
  const standing = draft.clusterView.standingOf?.(quota) ?? standingOf(quota);
  const limited = [...standing.hard.keys()].filter((name) => isAbout(name, draft.type));
  if (kindKey(draft.type) === "Pod") requireResources(draft.at("spec"), limited, title);
  const unreported = limited.filter((name) => !standing.used.has(name));
  if (unreported.length > 0) {
    draft.at().refuse(`is refused until the status of ${title} has the use of ${unreported.join(", ")}`, "forbidden");
    return;
  }
  const added = addedUsage(draft, quota);
  const excesses = excessesOf(standing, added);
  for (const excess of excesses) draft.at().refuse(`exceeds ${title}: it takes ${describeExcess(excess)}`, "forbidden");
  const isRequired = (name: string): boolean => REQUIRED.test(name) && isAbout(name, draft.type);
  const doubtful = standing.uncounted.filter((name) => isRequired(name) || (added.get(name)?.nanos ?? 0n) > 0n);
  if (excesses.length === 0 && doubtful.length > 0) {
    const reason = `has ${title}, which may refuse the object: its use of ${doubtful.join(", ")} is not counted yet`;
    draft.note("unknown", draft.at("metadata", "namespace"), reason);
  }
}

/** An object that enters a quota's scope brings all its usage. */
function addedUsage({ object, live, type, clusterView }: Draft, quota: JsonObject): Amounts {
  const usage = usageOf(object, type);
  const before = live?.value ?? clusterView.replaced;
  return isObject(before) && isInScope(before, quota) ? minus(usage, usageOf(before, type)) : usage;
}

function requireResources(spec: Field, limited: readonly string[], title: string): void {
  const podLevel = ["requests", "limits"].flatMap((list) => spec.at("resources", list).children);
  if (podLevel.some(({ step }) => POD_RESOURCE.test(String(step)))) return;
  for (const name of limited) {
    const [, list = "requests", resource] = REQUIRED.exec(name) ?? [];
    if (!resource) continue;
    for (const container of containersOf(spec)) {
      const field = container.at("resources", list, resource);
      if (!field.exists) field.refuse(`is required: under ${title}, each container must specify ${name}`, "forbidden");
    }
  }
}

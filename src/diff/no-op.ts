// Most objects of a large input are as their last server-side apply left them. Proving that is several times cheaper
// than predicting them. test/differential/shortcuts.ts holds the two equal.

import { decodePart } from "../apiserver/builtin/decode.js";
import { encodeFields } from "../apiserver/merge/fields-v1.js";
import { keyedPath } from "../apiserver/merge/keyed-path.js";
import { mergeTypeOf } from "../apiserver/merge/merge-type.js";
import { type FieldOwner, isApplyOf, ownersOf } from "../apiserver/merge/owners.js";
import { fieldToken } from "../apiserver/merge/parts.js";
import { type Differing, differingValues } from "../apiserver/merge/restated.js";
import { typeCheck } from "../apiserver/merge/type-check.js";
import { clientSideManagers } from "../apply/server-side.js";
import { withoutManagedFields } from "../object/bookkeeping.js";
import { inNamespace, LAST_APPLIED_PATH } from "../object/identity.js";
import { dig, getKey, isList, isObject, type Json, type JsonObject, jsonEqual } from "../object/json.js";
import { isTooDeep, MAX_DEPTH } from "../object/limits.js";
import { isByHand } from "../object/managers.js";
import { formatPath } from "../object/path.js";
import { isSensitive } from "../report/mask-secrets.js";
import { type BuiltinSchema, QUANTITY } from "../schema/builtin/table.js";
import { hasRules } from "../schema/has-rules.js";
import { childSchema, type ResourceType, type Schema } from "../schema/schema.js";
import { hasExactFacts } from "./baseline.js";
import type { CompareSettings } from "./compare.js";
import { type Entry, unchangedEntry } from "./entry.js";
import type { Subject } from "./live-state.js";

/** Even an apply that changes nothing can fail on these, or call for a note. */
const ALWAYS_PREDICTED = new Set(["CustomResourceDefinition", "PersistentVolumeClaim", "Secret", "ServiceAccount"]);

/** The limit on depth counts managedFields too, which repeat the object at most five levels further down. */
const SURELY_SHALLOW = MAX_DEPTH - 5;

/** The entry of an object that surely stays as it is, with nothing to remark. Undefined where it must be predicted. */
export function provenUnchanged(subject: Subject, settings: CompareSettings): Entry | undefined {
  if (subject.live.state !== "found" || subject.manifest.unknown?.length || !isPlainApply(settings)) return undefined;
  const { type, deployedBy, info } = settings;
  const { manager } = deployedBy.detected;
  const owners = ownersOf(subject.live.value);
  const own = owners.find((owner) => isApplyOf(owner, manager));
  if (!own || !owners.every((owner) => isQuiet(owner, type)) || clientSideManagers(owners).length > 0) return undefined;

  const live = withoutManagedFields(subject.live.value);
  if (info.secretValuesWithheld && isSensitive(live)) return undefined;
  const manifest = inNamespace(subject.manifest.object, subject.ref.namespace);
  if (manifest.status !== undefined || !isSettled(live, type, info.serverVersion)) return undefined;
  const mergeType = mergeTypeOf(type);
  const differing = differingValues(manifest, live, own.fields, mergeType, info.serverVersion);
  const isErased = (one: Differing): boolean => isStoredSo(one, type) && !isContested(one, owners, own);
  if (!differing?.every(isErased)) return undefined;
  const respelled = differing.filter(({ applied }) => typeof applied !== "object");
  const erasedPaths = respelled.map(({ path }) => formatPath(keyedPath(live, path, mergeType)));
  return unchangedEntry(subject, deployedBy, type, erasedPaths);
}

/** Nothing but the merge and the kind's schema has a say. */
function isPlainApply(settings: CompareSettings): boolean {
  const { type, deployedBy, rollout, apply, imagined, crdChanges, view, info } = settings;
  if (deployedBy.detected.mode !== "server-side" || rollout || apply || imagined || view.policies) return false;
  if (type.origin === "custom") return !crdChanges && !hasRules(type.schema);
  // What only the cluster's OpenAPI describes may get defaults that it does not list.
  return hasExactFacts(info) && !type.isPublished && !ALWAYS_PREDICTED.has(type.kind);
}

/** A person's edit gets a note, and so may fields that are owned at another version. */
function isQuiet({ manager, apiVersion }: FieldOwner, type: ResourceType): boolean {
  return apiVersion === type.apiVersion && !isByHand(manager);
}

function isSettled(live: JsonObject, type: ResourceType, serverVersion: string | undefined): boolean {
  if (dig(live, "metadata", "deletionTimestamp") !== undefined) return false;
  if (dig(live, ...LAST_APPLIED_PATH) !== undefined || isTooDeep(live, SURELY_SHALLOW)) return false;
  if (type.origin === "built-in") return true;
  return typeCheck(live, mergeTypeOf(type), { allowDuplicates: true, serverVersion }).length === 0;
}

/** True for a quantity that the server respells, and for an atomic value that it adds defaults to, as in `live`. */
function isStoredSo({ path, applied, live }: Differing, type: ResourceType): boolean {
  let schema: Schema | undefined = type.schema;
  for (const step of path) schema = typeof step === "number" ? schema?.items : childSchema(schema, step);
  if (!schema || type.origin !== "built-in") return false;
  const mayBeErased =
    typeof applied === "object" ? isWithin(applied, live) : (schema as BuiltinSchema).typeName === QUANTITY;
  return mayBeErased && jsonEqual(decodePart(applied, schema, type), live);
}

/** Whether `whole` holds all that `part` states, spelled the same. */
function isWithin(part: Json, whole: Json | undefined): boolean {
  if (isList(part)) return isList(whole) && part.every((item, index) => isWithin(item, whole[index]));
  if (!isObject(part)) return part === whole;
  return isObject(whole) && Object.entries(part).every(([key, value]) => isWithin(value, getKey(whole, key)));
}

/** The server finds conflicts by the text, before it decodes it. */
function isContested({ path }: Differing, owners: readonly FieldOwner[], own: FieldOwner): boolean {
  const token = fieldToken(String(path[0]));
  return owners.some((owner) => owner !== own && token in encodeFields(owner.fields));
}

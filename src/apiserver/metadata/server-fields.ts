// Matches WipeObjectMetaSystemFields and BeforeUpdate in k8s.io/apiserver/pkg/registry/rest, and
// ValidateNoNewFinalizers in k8s.io/apimachinery/pkg/api/validation.

import { dig, digList, digObject, type JsonDraft, type JsonObject } from "../../object/json.js";
import type { Outcome, Refusal } from "../outcome.js";

const SERVER_FIELDS = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "selfLink",
];
const PRECONDITIONS = ["uid", "resourceVersion"];

/** Puts back the metadata that only the server writes, and checks the preconditions that a manifest sets by stating it. */
export function restoreServerFields(object: JsonObject, live: JsonObject | undefined, merged: boolean): Outcome {
  const stated = digObject(object, "metadata") ?? {};
  const metadata: JsonDraft = { ...stated };
  for (const field of SERVER_FIELDS) {
    // A create by server-side apply does not wipe the marks of deletion.
    if (merged && !live && field.startsWith("deletion")) continue;
    const value = dig(live, "metadata", field);
    if (value !== undefined) metadata[field] = value;
    else if (field in metadata) delete metadata[field];
  }
  const refusals = live ? [...checkPreconditions(stated, live), ...checkNoNewFinalizers(stated, live)] : [];
  return { object: { ...object, metadata }, effects: [], refusals };
}

function checkPreconditions(stated: JsonObject, live: JsonObject): Refusal[] {
  const failed = PRECONDITIONS.filter((field) => stated[field] && stated[field] !== dig(live, "metadata", field));
  const reason = "is not that of the live object: remove it from the manifest";
  return failed.map((field) => ({ cause: "invalid", path: ["metadata", field], reason }));
}

function checkNoNewFinalizers(stated: JsonObject, live: JsonObject): Refusal[] {
  if (!dig(live, "metadata", "deletionTimestamp")) return [];
  const held = digList(live, "metadata", "finalizers");
  if (digList(stated, "finalizers").every((finalizer) => held.includes(finalizer))) return [];
  const reason = "may gain no entry, because the object is being deleted";
  return [{ cause: "forbidden", path: ["metadata", "finalizers"], reason }];
}

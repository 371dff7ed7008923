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

/** Puts back the metadata that only the server writes, and checks the preconditions that a manifest sets by stating it. */
export function restoreServerFields(object: JsonObject, live: JsonObject | undefined, merged: boolean): Outcome {
  const stated = digObject(object, "metadata") ?? {};
  const metadata: JsonDraft = { ...stated };
  const refusals: Refusal[] = [];
  for (const field of SERVER_FIELDS) {
    // A create by server-side apply does not wipe the marks of deletion.
    if (merged && !live && field.startsWith("deletion")) continue;
    const value = dig(live, "metadata", field);
    if (value !== undefined) metadata[field] = value;
    else if (field in metadata) delete metadata[field];
  }
  for (const field of live ? ["uid", "resourceVersion"] : []) {
    if (stated[field] && stated[field] !== metadata[field]) {
      const reason = "is not that of the live object: remove it from the manifest";
      refusals.push({ cause: "invalid", path: ["metadata", field], reason });
    }
  }
  const held = digList(live, "metadata", "finalizers");
  if (
    live &&
    metadata.deletionTimestamp &&
    digList(stated, "finalizers").some((finalizer) => !held.includes(finalizer))
  ) {
    const reason = "may gain no entry, because the object is being deleted";
    refusals.push({ cause: "forbidden", path: ["metadata", "finalizers"], reason });
  }
  return { object: { ...object, metadata }, effects: [], refusals };
}

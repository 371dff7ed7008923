import { LAST_APPLIED } from "./identity.js";
import { digObject, isEmptyObject, type JsonObject, withValue } from "./json.js";

/** Metadata that the server keeps for its own books. */
export const BOOKKEEPING_FIELDS: ReadonlySet<string> = new Set([
  "managedFields",
  "resourceVersion",
  "generation",
  "uid",
  "creationTimestamp",
  "selfLink",
]);

/** The object without the metadata whose changes are not changes, kubectl's last-applied annotation included. */
export function withoutBookkeeping(object: JsonObject): JsonObject {
  const metadata = digObject(object, "metadata");
  if (!metadata) return object;
  const kept = Object.fromEntries(Object.entries(metadata).filter(([key]) => !BOOKKEEPING_FIELDS.has(key)));
  const rest = withValue(kept, ["annotations", LAST_APPLIED], undefined);
  const tidied = isEmptyObject(rest.annotations) ? withValue(rest, ["annotations"], undefined) : rest;
  return { ...object, metadata: tidied };
}

/** The object as a client would send it to create it anew. */
export function withoutServerFields(object: JsonObject): JsonObject {
  const fields = [...BOOKKEEPING_FIELDS, "deletionTimestamp", "deletionGracePeriodSeconds"];
  return fields.reduce((rest, field) => withValue(rest, ["metadata", field], undefined), object);
}

export function withoutManagedFields(object: JsonObject): JsonObject {
  return withValue(object, ["metadata", "managedFields"], undefined);
}

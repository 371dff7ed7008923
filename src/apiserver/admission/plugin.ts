import type { JsonObject } from "../../object/json.js";
import type { Draft } from "../kinds/draft.js";
import { Field } from "../kinds/field.js";
import type { Need } from "../request.js";

/** One of the server's default admission plugins, as far as it concerns one kind. */
export interface Plugin {
  /** What `admit` may list. It is given the manifest, which is neither merged nor defaulted. */
  readonly needs?: (manifest: Field, live: Field | undefined) => Need[];
  readonly admit: (draft: Draft) => void;
}

/** A field of an object that is only read. */
export function readOnly(value: JsonObject | readonly JsonObject[]): Field {
  return new Field(value, { schema: {}, refusals: [] });
}

export function inNamespaceOf(object: Field, kind: string): Need {
  return { apiVersion: "v1", kind, namespace: object.at("metadata", "namespace").text };
}

/** Undefined where the list cannot be read, after noting the `doubt` that this leaves about a field. */
export function consult(draft: Draft, need: Need, field: Field, doubt: string): Field[] | undefined {
  const listed = draft.surroundings.list(need);
  if (listed.state !== "unreadable") return listed.state === "found" ? readOnly(listed.value).children : [];
  draft.note("unknown", field, `${doubt}: ${listed.reason}`);
  return undefined;
}

export function nameOf(object: Field): string {
  return object.at("metadata", "name").text;
}

export function named(objects: readonly Field[], name: string): Field | undefined {
  return objects.find((object) => nameOf(object) === name);
}

/** Of the classes that an annotation marks as the default, the newest wins, and then the first by name. */
export function defaultClass(classes: readonly Field[], annotations: readonly string[]): Field | undefined {
  // A class of the same input has no timestamp yet, and will be the newest.
  const createdAt = (one: Field): string => one.at("metadata", "creationTimestamp").text || "9999";
  return classes
    .filter((one) => annotations.some((key) => one.at("metadata", "annotations", key).text === "true"))
    .sort((a, b) =>
      createdAt(a) === createdAt(b) ? (nameOf(a) < nameOf(b) ? -1 : 1) : createdAt(a) > createdAt(b) ? -1 : 1,
    )[0];
}

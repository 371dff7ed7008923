import { digList, digString, getKey, isList, isObject, type Json, type JsonObject } from "../object/json.js";
import { mapItems, mapValues } from "../object/transform.js";

/** Keywords that the server holds against the fields of their node. */
const NEED_FIELDS = [
  ...["default", "x-kubernetes-list-map-keys", "x-kubernetes-embedded-resource"],
  ...["allOf", "anyOf", "oneOf", "not", "selectableFields"],
];

/** A CRD without the fields whose schema the server has already accepted, unless a keyword above them needs them. */
export function withoutUnchanged(value: Json, old: Json | undefined, key = ""): Json {
  if (typeof value !== "object") return value;
  if (isList(value)) {
    const oldItems = isList(old) ? old : [];
    return mapItems(value, (item, index) => withoutUnchanged(item, oldItems[index]));
  }
  if (!isObject(value) || !isObject(old)) return value;
  if (key !== "properties" && needsFields(value)) return value;
  return mapValues(value, (child, name) => {
    const counterpart = getKey(old, name);
    if (key !== "properties") return withoutUnchanged(child, counterpart, name);
    // Here even a description can be refused.
    if (name === "metadata") return child;
    return sameButForText(child, counterpart) ? undefined : withoutUnchanged(child, counterpart);
  });
}

function needsFields(node: JsonObject): boolean {
  if (NEED_FIELDS.some((keyword) => node[keyword])) return true;
  if (node.properties && node.additionalProperties !== undefined) return true;
  return digList(node, "x-kubernetes-validations").some((rule) => digString(rule, "fieldPath"));
}

function sameButForText(value: Json, old: Json | undefined): boolean {
  if (value === old) return true;
  if (!isObject(value) || !isObject(old)) return false;
  for (const key in value) {
    const isText = key === "description" && typeof value[key] === "string" && typeof old[key] === "string";
    if (!isText && !sameButForText(value[key] as Json, getKey(old, key))) return false;
  }
  return Object.keys(old).every((key) => key in value);
}

import { isList, isObject, type JsonObject } from "../../object/json.js";
import { formatPath } from "../../object/path.js";
import { schemaFromJson } from "../../schema/from-json-schema.js";
import { prune } from "../custom/prune.js";
import { compilePattern } from "../validation/pattern.js";
import { validateSchema } from "../validation/schema.js";
import { checkOneOf, checkUnique, demand, forbid } from "./checks.js";
import type { Field } from "./field.js";

const TYPES = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED = ["$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems"];
const PRESERVES = "x-kubernetes-preserve-unknown-fields";

/** The rules of a structural schema that a hand-written one most often breaks. `isLegacy` CRDs need not be structural. */
export function checkRootSchema(root: Field, isLegacy: boolean): void {
  if (isLegacy) return;
  if (!root.exists) {
    demand(root);
    return;
  }
  checkOneOf(root.at("type"), ["object"], "at the root");
  for (const property of root.at("properties", "metadata", "properties").children) {
    if (property.step !== "name" && property.step !== "generateName") forbid(property, "in the schema of metadata");
  }
  checkNode(root);
}

function checkNode(node: Field): void {
  const { value } = node;
  if (!isObject(value)) return;
  const type = node.at("type");
  if (!value[PRESERVES] && !value["x-kubernetes-int-or-string"]) demand(type, "in a structural schema");
  checkOneOf(type, TYPES);
  for (const keyword of UNSUPPORTED) {
    if (value[keyword] !== undefined) forbid(node.at(keyword), "in a CRD");
  }
  if (value[PRESERVES] && value["x-kubernetes-int-or-string"]) {
    forbid(node.at(PRESERVES), "together with x-kubernetes-int-or-string");
  }
  if (value["x-kubernetes-map-type"]) {
    checkOneOf(node.at("x-kubernetes-map-type"), ["atomic", "granular"]);
    checkOneOf(type, ["object"], "with x-kubernetes-map-type");
  }
  if (value["x-kubernetes-embedded-resource"]) {
    checkOneOf(type, ["object"], "for an embedded resource");
    if (!value[PRESERVES] && node.at("properties").children.length === 0)
      node.at("properties").refuse(`must not be empty for an embedded resource without ${PRESERVES}`);
  }
  if (value.uniqueItems) node.at("uniqueItems").refuse("may not be true: use x-kubernetes-list-type: set");
  if (value[PRESERVES] === false) node.at(PRESERVES).refuse("must be true or absent");
  if (value.properties !== undefined && value.additionalProperties !== true) {
    forbid(node.at("additionalProperties"), "together with properties");
  }
  if (isList(value.items)) node.at("items").refuse("must be one schema, not a list");
  if (type.text === "array" && value.items === undefined) demand(node.at("items"), "for an array");
  if (value["x-kubernetes-list-type"] || value["x-kubernetes-list-map-keys"]) checkListType(node);
  if (typeof value.pattern === "string" && !compilePattern(value.pattern)) {
    node.at("pattern").refuse("must be a regular expression in Go's syntax");
  }
  if (value.default !== undefined && value.default !== null) checkDefault(node.at("default"), value);

  if (value.properties) for (const property of node.at("properties").children) checkNode(property);
  if (value.items) checkNode(node.at("items"));
  if (value.additionalProperties) checkNode(node.at("additionalProperties"));
}

/** The server checks a default as it stands, without the defaults below it. */
function checkDefault(stated: Field, node: JsonObject): void {
  const [value = null, schema] = [stated.value, schemaFromJson(node)];
  const undeclared = prune({ value }, { properties: new Map([["value", schema]]) }).refusals;
  if (undeclared.length > 0 && !stated.path.includes("metadata")) stated.refuse("must not have undeclared fields");
  for (const { path, reason } of validateSchema(value, schema)) {
    stated.refuse(path.length > 0 ? `has a ${formatPath(path)} that ${reason}` : reason);
  }
}

function checkListType(node: Field): void {
  const [listType, keys] = [node.at("x-kubernetes-list-type"), node.at("x-kubernetes-list-map-keys")];
  checkOneOf(listType, ["atomic", "set", "map"]);
  checkOneOf(node.at("type"), ["array"], "with x-kubernetes-list-type");
  const items = node.at("items");
  if (listType.text !== "atomic" && items.at("nullable").value)
    items.at("nullable").refuse(`may not be true in a ${listType.text} list`);
  if (listType.text === "set") checkSetItems(items);
  if (listType.text !== "map") {
    forbid(keys, "unless x-kubernetes-list-type is map");
    return;
  }
  demand(keys, "when x-kubernetes-list-type is map");
  checkUnique(keys.children);
  const required = node.at("items", "required").children.map(({ text }) => text);
  for (const key of keys.children) {
    const property = node.at("items", "properties", key.text);
    if (!property.exists) key.refuse("must name a property of the items");
    else if (["array", "object"].includes(property.at("type").text) || property.at("nullable").value)
      key.refuse("must name a property that is a scalar, and not nullable");
    else if (!required.includes(key.text) && !property.at("default").exists) {
      key.refuse("must name a property that is required or has a default");
    }
  }
}

function checkSetItems(items: Field): void {
  const [type, mapType] = [items.at("type").text, items.at("x-kubernetes-map-type")];
  if (type === "array") checkOneOf(items.at("x-kubernetes-list-type"), ["atomic"], "for the items of a set");
  if (type === "object" && mapType.text !== "atomic") mapType.refuse("must be atomic for the items of a set");
}

// Matches ValidateCustomResourceDefinitionOpenAPISchema in
// k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation, and ValidateStructural in
// k8s.io/apiextensions-apiserver/pkg/apiserver/schema.

import { isList, isObject, type JsonObject } from "../../object/json.js";
import { formatPath } from "../../object/path.js";
import { schemaFromJson } from "../../schema/from-json-schema.js";
import { prune } from "../custom/prune.js";
import { compilePattern } from "../validation/pattern.js";
import { validateSchema } from "../validation/schema.js";
import { checkOneOf, checkUnique, forbidField, requireField } from "./checks.js";
import type { Field } from "./field.js";

const TYPES = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED = ["$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems"];
const PRESERVES = "x-kubernetes-preserve-unknown-fields";
const INT_OR_STRING = "x-kubernetes-int-or-string";

/** The rules of a structural schema that a hand-written one most often breaks. `isLegacy` CRDs need not be structural. */
export function checkRootSchema(root: Field, isLegacy: boolean): void {
  if (isLegacy) return;
  if (!root.exists) {
    requireField(root);
    return;
  }
  checkOneOf(root.at("type"), ["object"], "at the root");
  for (const property of root.at("properties", "metadata", "properties").children) {
    if (property.step !== "name" && property.step !== "generateName") {
      forbidField(property, "in the schema of metadata");
    }
  }
  checkNode(root);
}

/** The checks look at `keywords` before they make a `Field`, since a large CRD has thousands of nodes. */
function checkNode(node: Field): void {
  const keywords = node.value;
  if (!isObject(keywords)) return;
  checkType(node, keywords);
  checkUnsupported(node, keywords);
  checkExtensions(node, keywords);
  checkStructure(node, keywords);
  checkValueKeywords(node, keywords);

  if (keywords.properties) for (const property of node.at("properties").children) checkNode(property);
  if (keywords.items) checkNode(node.at("items"));
  if (keywords.additionalProperties) checkNode(node.at("additionalProperties"));
}

function checkType(node: Field, keywords: JsonObject): void {
  const type = node.at("type");
  if (!keywords[PRESERVES] && !keywords[INT_OR_STRING]) requireField(type, "in a structural schema");
  checkOneOf(type, TYPES);
}

function checkUnsupported(node: Field, keywords: JsonObject): void {
  for (const keyword of UNSUPPORTED) {
    if (keywords[keyword] !== undefined) forbidField(node.at(keyword), "in a CRD");
  }
}

function checkExtensions(node: Field, keywords: JsonObject): void {
  if (keywords[PRESERVES] && keywords[INT_OR_STRING]) forbidField(node.at(PRESERVES), `together with ${INT_OR_STRING}`);
  if (keywords["x-kubernetes-map-type"]) {
    checkOneOf(node.at("x-kubernetes-map-type"), ["atomic", "granular"]);
    checkOneOf(node.at("type"), ["object"], "with x-kubernetes-map-type");
  }
  if (keywords["x-kubernetes-embedded-resource"]) {
    checkOneOf(node.at("type"), ["object"], "for an embedded resource");
    const properties = node.at("properties");
    if (!keywords[PRESERVES] && properties.children.length === 0) {
      properties.refuse(`must not be empty for an embedded resource without ${PRESERVES}`);
    }
  }
}

function checkStructure(node: Field, keywords: JsonObject): void {
  if (keywords.uniqueItems) node.at("uniqueItems").refuse("may not be true: use x-kubernetes-list-type: set");
  if (keywords[PRESERVES] === false) node.at(PRESERVES).refuse("must be true or absent");
  if (keywords.properties !== undefined && keywords.additionalProperties !== true) {
    forbidField(node.at("additionalProperties"), "together with properties");
  }
  if (isList(keywords.items)) node.at("items").refuse("must be one schema, not a list");
  if (keywords.type === "array" && keywords.items === undefined) requireField(node.at("items"), "for an array");
  if (keywords["x-kubernetes-list-type"] || keywords["x-kubernetes-list-map-keys"]) checkListType(node);
}

function checkValueKeywords(node: Field, keywords: JsonObject): void {
  if (typeof keywords.pattern === "string" && !compilePattern(keywords.pattern)) {
    node.at("pattern").refuse("must be a regular expression in Go's syntax");
  }
  if (keywords.default !== undefined && keywords.default !== null) checkDefault(node.at("default"), keywords);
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
  const listType = node.at("x-kubernetes-list-type");
  const keys = node.at("x-kubernetes-list-map-keys");
  checkOneOf(listType, ["atomic", "set", "map"]);
  checkOneOf(node.at("type"), ["array"], "with x-kubernetes-list-type");
  const items = node.at("items");
  if (listType.text !== "atomic" && items.at("nullable").value) {
    items.at("nullable").refuse(`may not be true in a ${listType.text} list`);
  }
  if (listType.text === "set") checkSetItems(items);
  if (listType.text === "map") checkMapKeys(keys, items);
  else forbidField(keys, "unless x-kubernetes-list-type is map");
}

function checkMapKeys(keys: Field, items: Field): void {
  requireField(keys, "when x-kubernetes-list-type is map");
  checkUnique(keys.children);
  const required = items.at("required").children.map(({ text }) => text);
  for (const key of keys.children) {
    const property = items.at("properties", key.text);
    if (!property.exists) {
      key.refuse("must name a property of the items");
    } else if (["array", "object"].includes(property.at("type").text) || property.at("nullable").value) {
      key.refuse("must name a property that is a scalar, and not nullable");
    } else if (!required.includes(key.text) && !property.at("default").exists) {
      key.refuse("must name a property that is required or has a default");
    }
  }
}

function checkSetItems(items: Field): void {
  const type = items.at("type").text;
  const mapType = items.at("x-kubernetes-map-type");
  if (type === "array") checkOneOf(items.at("x-kubernetes-list-type"), ["atomic"], "for the items of a set");
  if (type === "object" && mapType.text !== "atomic") mapType.refuse("must be atomic for the items of a set");
}

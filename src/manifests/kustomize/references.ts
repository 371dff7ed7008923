import { entriesOf, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { withoutCredentials } from "../../system/url-logins.js";
import { documentsOf } from "../../yaml/documents.js";

/**
 * How Kustomize reads a text that names something. A `resource` is a file or a folder, a `keyed-file` may be written
 * as KEY=FILE, and a `patch` or a `plugin` may be the YAML itself.
 */
export type Role = "resource" | "file" | "keyed-file" | "patch" | "plugin";

export interface Reference {
  readonly at: readonly (string | number)[];
  readonly role: Role;
  readonly text: string;
}

type Fields = { readonly [foldedKey: string]: Role | Fields };

export const RESOURCE_FIELDS = new Set(["resources", "bases", "components"]);
export const PLUGIN_FIELDS = new Set(["transformers", "generators", "validators"]);

const GENERATOR: Fields = { files: "keyed-file", envs: "file", env: "file" };
const WITH_PATH: Fields = { path: "file" };
const KUSTOMIZATION: Fields = {
  ...Object.fromEntries([...RESOURCE_FIELDS].map((field) => [field, "resource"])),
  ...Object.fromEntries([...PLUGIN_FIELDS].map((field) => [field, "plugin"])),
  configmapgenerator: GENERATOR,
  configurations: "file",
  crds: "file",
  openapi: WITH_PATH,
  patches: WITH_PATH,
  patchesjson6902: WITH_PATH,
  patchesstrategicmerge: "patch",
  replacements: WITH_PATH,
  secretgenerator: GENERATOR,
};
/** Those of all of Kustomize's own plugins, but for Helm's. */
const PLUGIN: Fields = { ...GENERATOR, path: "file", paths: "patch", replacements: WITH_PATH, targetfilepath: "file" };

export function referencesOfKustomization(kustomization: JsonObject): Reference[] {
  return referencesIn(kustomization, KUSTOMIZATION, []);
}

export function referencesOfPlugin(config: JsonObject): Reference[] {
  return referencesIn(config, PLUGIN, []);
}

/** Go takes a field's name in any case. */
export function foldedKey(key: string): string {
  return key.toUpperCase().toLowerCase();
}

export function withFoldedKeys(object: JsonObject): JsonObject {
  return Object.fromEntries(entriesOf(object).map(([key, value]) => [foldedKey(key), value]));
}

/** The documents of a text that can be read. */
export function valuesIn(text: string): Json[] {
  return [...documentsOf(text)].flatMap((document) => ("value" in document ? [document.value] : []));
}

export function isInline({ role, text }: Reference): boolean {
  return (role === "patch" || role === "plugin") && (text.includes("\n") || valuesIn(text).some(isObject));
}

/** The file or URL that a reference names, and the `KEY=` before it. */
export function splitKey({ role, text }: Reference): { readonly prefix: string; readonly name: string } {
  const start = role === "keyed-file" ? text.indexOf("=") + 1 : 0;
  return { prefix: text.slice(0, start), name: text.slice(start) };
}

/** A literal or a patch may be taken for a file's name by mistake, so only a likely name is shown. */
export function describeReference({ at, role, text }: Reference): string {
  const isName = role === "resource" || role === "file" || /^[\w./@ -]+\.[a-z]{2,10}$/.test(text);
  return isName ? withoutCredentials(text) : `the file at ${at.join(".")}`;
}

function referencesIn(value: Json, fields: Role | Fields, at: Reference["at"]): Reference[] {
  if (isList(value)) return value.flatMap((item, index) => referencesIn(item, fields, [...at, index]));
  if (typeof fields === "string") {
    return typeof value === "string" && value !== "" ? [{ at, role: fields, text: value }] : [];
  }
  if (!isObject(value)) return [];
  return entriesOf(value).flatMap(([key, child]) => {
    const inner = Object.hasOwn(fields, foldedKey(key)) ? fields[foldedKey(key)] : undefined;
    return inner === undefined ? [] : referencesIn(child, inner, [...at, key]);
  });
}

import { realpathSync, statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { digList, digString, entriesOf, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { readBytes } from "../../system/read-bytes.js";
import { decodeText } from "../../system/text-encoding.js";
import { kustomizationIn } from "./build.js";
import {
  filledInBy,
  type NeededField,
  neededByFieldSpec,
  neededByOperation,
  neededByReference,
} from "./needed-fields.js";
import { PLUGIN_FIELDS, RESOURCE_FIELDS, valuesIn } from "./references.js";

/** What one kustomization does with the files around it. Every path is real and absolute. */
export interface Kustomization {
  readonly file: string;
  readonly isReadable: boolean;
  /** Files and folders of whole manifests. */
  readonly resources: readonly string[];
  readonly components: readonly string[];
  /** Every other file that it names, with the field that leads to it, such as `patches`. */
  readonly inputs: Map<string, string>;
  readonly needs: NeededField[];
}

interface Context {
  readonly into: Kustomization;
  /** No file outside this folder is read. */
  readonly root: string;
  /** The top-level field that is being read. */
  readonly field: string;
  /** The kind of object that a patch or a replacement is aimed at. */
  readonly kind: string | undefined;
  readonly seen: Set<string>;
}

const FIELD_SPEC_FIELDS = new Set(["transformers", "configurations", "labels"]);
/** The keys whose text is YAML that Kustomize acts on, or the name of a file of it. */
const CONFIGURATION_KEYS = new Set([
  ...PLUGIN_FIELDS,
  "configurations",
  "jsonOp",
  "patch",
  "patches",
  "patchesStrategicMerge",
  "path",
  "paths",
]);
const LARGEST_FILE = 16 << 20;

/** Reads a kustomization and the configuration that it names. It builds nothing, so it fetches and runs nothing. */
export function readKustomization(file: string, root: string): Kustomization {
  const value = readDocuments(file, root)?.find(isObject);
  const pathsUnder = (field: string): string[] =>
    digList(value, field).flatMap((name) => realPathOf(dirname(file), String(name), root) ?? []);
  const into: Kustomization = {
    file,
    isReadable: value !== undefined,
    resources: [...pathsUnder("resources"), ...pathsUnder("bases")],
    components: pathsUnder("components"),
    inputs: new Map(),
    needs: [],
  };
  const seen = new Set<string>();
  for (const [field, child] of entriesOf(value ?? {})) {
    if (RESOURCE_FIELDS.has(field) || !child) continue;
    into.needs.push(...filledInBy(field));
    visit(child, field, { into, root, field, kind: undefined, seen });
  }
  return into;
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

function visit(value: Json, key: string, context: Context): void {
  if (typeof value === "string") {
    visitText(value, key, context);
  } else if (isList(value)) {
    for (const item of value) visit(item, key, context);
  } else if (isObject(value)) {
    const kind = targetKind(value) ?? context.kind;
    context.into.needs.push(...neededBy(value, key, { ...context, kind }));
    for (const [name, child] of entriesOf(value)) visit(child, name, { ...context, kind });
  }
}

function neededBy(object: JsonObject, key: string, { field, kind }: Context): NeededField[] {
  if (typeof object.op === "string") return neededByOperation(object, kind);
  // Nothing says what a plugin reads.
  if (key === "transformers" && object.apiVersion !== "builtin") return [{ keys: [], need: "value" }];
  // A strategic merge patch matches ports by their protocol too.
  if (key === "ports") return [{ keys: ["protocol"], need: "anywhere" }];
  const transformer = object.includeSelectors === true ? "includeSelectors" : String(object.kind);
  return [
    ...filledInBy(transformer),
    ...neededByReference(object, kind),
    ...(FIELD_SPEC_FIELDS.has(field) ? neededByFieldSpec(object) : []),
  ];
}

/** A selector's kind may be a pattern, which is taken to match every kind. */
function targetKind(object: JsonObject): string | undefined {
  // A replacement's source is its own selector.
  const source = object.fieldPath ? object : undefined;
  const selector = object.target ?? object.select ?? object.objref ?? source;
  const kind = digString(selector, "kind") ?? "";
  return /^\w+$/.test(kind) ? kind : undefined;
}

/** Any text that names a file counts, so that a field of a later Kustomize is covered too. */
function visitText(text: string, key: string, context: Context): void {
  const folder = dirname(context.into.file);
  // A generator's file may be written as KEY=FILE.
  const fileName = text.slice(text.indexOf("=") + 1);
  const path = realPathOf(folder, text, context.root) ?? realPathOf(folder, fileName, context.root);
  if (path !== undefined) visitPath(path, key, context);
  else if (CONFIGURATION_KEYS.has(key)) visitDocuments(valuesIn(text), key, context);
}

function visitPath(path: string, key: string, context: Context): void {
  const { into, root, field, kind, seen } = context;
  // One patch may be aimed at several kinds.
  const use = JSON.stringify([path, key, kind]);
  if (seen.has(use)) return;
  seen.add(use);
  if (!statSync(path).isDirectory()) {
    into.inputs.set(path, field);
    if (CONFIGURATION_KEYS.has(key)) visitDocuments(readDocuments(path, root), key, context);
    return;
  }
  // The resources of a folder under `transformers` are the configurations of transformers.
  const file = PLUGIN_FIELDS.has(key) ? kustomizationIn(path) : undefined;
  const inner = file === undefined ? undefined : readDocuments(file, root)?.find(isObject);
  for (const name of digList(inner, "resources")) {
    const resource = realPathOf(path, String(name), root);
    if (resource !== undefined) visitPath(resource, key, context);
  }
}

function visitDocuments(documents: readonly Json[] | undefined, key: string, context: Context): void {
  // Text that reads as text again is a plain value.
  for (const document of documents ?? []) if (typeof document === "object") visit(document, key, context);
}

function realPathOf(folder: string, name: string, root: string): string | undefined {
  try {
    const path = realpathSync(resolve(folder, name));
    return isWithin(root, path) ? path : undefined;
  } catch {
    // It is no file's name, or that of a remote base.
    return undefined;
  }
}

function readDocuments(file: string, root: string): Json[] | undefined {
  const path = realPathOf(root, file, root);
  try {
    if (path === undefined || !statSync(path).isFile()) return undefined;
    return valuesIn(decodeText(readBytes(path, LARGEST_FILE)));
  } catch {
    return undefined;
  }
}

import { digString, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import type { InputProblem, Location, Manifest, ManifestInput } from "../../object/manifest.js";
import type { Path } from "../../object/path.js";
import { type Document, documentsOf } from "./documents.js";
import { describeType, identityFault, isAbsent } from "./identity-faults.js";
import { locatorOf } from "./locate.js";

/** Picks out the objects that are of no interest, so that their faults are none either. */
export type Ignores = (object: JsonObject, file: string) => boolean;

interface Collector {
  readonly file: string;
  readonly locate: (path: Path) => number;
  readonly ignores: Ignores | undefined;
  readonly manifests: Manifest[];
  readonly problems: InputProblem[];
}

/** The objects in the text of one file. A bad document, or a bad item of a List, costs one problem. */
export function parseManifests(text: string, file: string): ManifestInput {
  return joinInputs([...parseDocuments(text, file)]);
}

/** The same, a document at a time. */
export function* parseDocuments(text: string, file: string, ignores?: Ignores): Generator<ManifestInput> {
  for (const document of documentsOf(text)) yield parseDocument(document, file, ignores);
}

export function parseDocument(document: Document, file: string, ignores?: Ignores): ManifestInput {
  const manifests: Manifest[] = [];
  const problems: InputProblem[] = [];
  const locate = locatorOf(document);
  if ("fault" in document) {
    const { line, reason } = document.fault;
    problems.push({ file, line: line === undefined ? locate([]) : document.firstLine + line - 1, message: reason });
  } else if (document.value !== null) {
    collect(document.value, [], { file, locate, ignores, manifests, problems });
  }
  return { manifests, problems };
}

export function joinInputs(inputs: readonly ManifestInput[]): ManifestInput {
  return { manifests: inputs.flatMap((input) => input.manifests), problems: inputs.flatMap((input) => input.problems) };
}

/** Going through text gives these objects the same checks as a file, and leaves no undefined or Date in them. */
export function manifestsOf(objects: readonly JsonObject[], name: string): ManifestInput {
  const inputs = objects.map((object, index) => parseManifests(stringifyJson(object), `${name}[${index}]`));
  const { manifests, problems } = joinInputs(inputs);
  return { manifests: manifests.map(({ object }) => ({ object })), problems };
}

function collect(value: Json, at: Path, into: Collector): void {
  const { file, locate } = into;
  const refuse = (path: Path, message: string): void => {
    into.problems.push({ file, line: locate([...at, ...path]), message });
  };
  if (!isObject(value)) {
    const advice = isList(value) ? ". Separate objects with ---, or put them under `items` of a List" : "";
    refuse([], `expected a Kubernetes object, found ${describeType(value)}${advice}`);
  } else if (value.items === undefined || !isListKind(value, at)) {
    if (into.ignores?.(value, file)) return;
    const fault = identityFault(value, file);
    if (fault) refuse(fault.path, fault.message);
    else
      into.manifests.push({
        object: value,
        location: locationOf(at, into),
        lineOf: (path) => locate([...at, ...path]),
      });
  } else if (isList(value.items)) {
    for (const [index, item] of value.items.entries())
      collect(withListType(item, value), [...at, "items", index], into);
  } else if (value.items !== null) {
    refuse(["items"], `items must be a list, not ${describeType(value.items)}`);
  }
}

/** kubectl takes any document with `items` for a List, whatever its kind. Within a List, it may be an ordinary field. */
function isListKind(object: JsonObject, at: Path): boolean {
  const kind = digString(object, "kind") ?? "";
  return at.length === 0 ? kind !== "" : kind.endsWith("List");
}

/** The line is found on demand, since that of a List's item takes a second parse. */
function locationOf(at: Path, { file, locate }: Collector): Location {
  if (at.length === 0) return { file, line: locate(at) };
  return {
    file,
    get line(): number {
      return locate(at);
    },
  };
}

/** The server leaves the type out of the items of a typed list, such as a ConfigMapList. */
function withListType(item: Json, list: JsonObject): Json {
  if (!isObject(item) || !isAbsent(item.kind) || !isAbsent(item.apiVersion)) return item;
  const kind = (digString(list, "kind") ?? "").replace(/List$/, "");
  return { ...item, apiVersion: digString(list, "apiVersion") ?? "", kind };
}

import { withHookNamed } from "../object/hook.js";
import { digString, isList, isObject, type Json, type JsonObject } from "../object/json.js";
import { stringifyJson } from "../object/json-text.js";
import type { InputProblem, Location, Manifest, ManifestInput } from "../object/manifest.js";
import type { Path } from "../object/path.js";
import { type Document, documentsOf } from "../yaml/documents.js";
import { locatorOf } from "../yaml/locate.js";
import { describeType, identityFault, isAbsent } from "./identity-faults.js";
import { type RepeatReporter, repeatReporter } from "./repeated-keys.js";

/** Picks out the objects that are of no interest, so that their faults are none either. */
export type Ignores = (object: JsonObject, file: string) => boolean;

interface Collector {
  readonly file: string;
  readonly locate: (path: Path) => number;
  readonly ignores: Ignores | undefined;
  readonly reportRepeat: RepeatReporter;
  readonly manifests: Manifest[];
  readonly problems: InputProblem[];
  readonly warnings: string[];
}

/** The objects in the text of one file. A bad document, or a bad item of a List, costs one problem. */
export function parseManifests(text: string, file: string): ManifestInput {
  return joinInputs(Array.from(documentsOf(text), (document) => parseDocument(document, file)));
}

export function parseDocument(document: Document, file: string, ignores?: Ignores): ManifestInput {
  const manifests: Manifest[] = [];
  const problems: InputProblem[] = [];
  const warnings: string[] = [];
  const locate = locatorOf(document);
  if ("fault" in document) {
    const { line, reason } = document.fault;
    const lineInFile = line === undefined ? locate([]) : document.firstLine + line - 1;
    problems.push({ file, line: lineInFile, message: reason });
  } else if (document.value !== null) {
    const reportRepeat = repeatReporter(document);
    collect(document.value, [], { file, locate, ignores, reportRepeat, manifests, problems, warnings });
  }
  return { manifests, problems, ...(warnings.length > 0 && { warnings }) };
}

export function joinInputs(inputs: readonly ManifestInput[]): ManifestInput {
  const warnings = inputs.flatMap((input) => input.warnings ?? []);
  const lookedUp = inputs.flatMap((input) => input.lookedUp ?? []);
  return {
    manifests: inputs.flatMap((input) => input.manifests),
    problems: inputs.flatMap((input) => input.problems),
    ...(warnings.length > 0 && { warnings }),
    ...(lookedUp.length > 0 && { lookedUp }),
  };
}

/** Going through text gives these objects the same checks as a file, and leaves no undefined or Date in them. */
export function manifestsOf(objects: readonly JsonObject[], name: string): ManifestInput {
  const inputs = objects.map((object, index) => parseManifests(stringifyJson(object), `${name}[${index}]`));
  const { manifests, problems } = joinInputs(inputs);
  return { manifests: manifests.map(({ object }) => ({ object })), problems };
}

function collect(value: Json, at: Path, into: Collector): void {
  if (!isObject(value)) {
    const advice = isList(value) ? ". Separate objects with ---, or put them under `items` of a List" : "";
    refuse(at, `expected a Kubernetes object, found ${describeType(value)}${advice}`, into);
    return;
  }
  const hasItems = value.items !== undefined && isListKind(value, at);
  const isIgnored = !hasItems && into.ignores?.(value, into.file) === true;
  // Documents that lack --- between them read as one object, in which a Secret's data may pass for a ConfigMap's.
  if (losesToRepeat(at, isIgnored, into) || isIgnored) return;
  if (hasItems) collectItems(value, at, into);
  else collectObject(withHookNamed(value), at, into);
}

function collectObject(object: JsonObject, at: Path, into: Collector): void {
  const fault = identityFault(object, into.file);
  if (fault) {
    refuse([...at, ...fault.path], fault.message, into);
    return;
  }
  const { locate } = into;
  into.manifests.push({ object, location: locationOf(at, into), lineOf: (path) => locate([...at, ...path]) });
}

function collectItems(list: JsonObject, at: Path, into: Collector): void {
  const { items = null } = list;
  if (isList(items)) {
    for (const [index, item] of items.entries()) collect(withListType(item, list), [...at, "items", index], into);
  } else if (items !== null) {
    refuse([...at, "items"], `items must be a list, not ${describeType(items)}`, into);
  }
}

function refuse(path: Path, message: string, { file, locate, problems }: Collector): void {
  problems.push({ file, line: locate(path), message });
}

/** Reports a repeated key: as a problem if it loses something, and else as a warning. */
function losesToRepeat(at: Path, isIgnored: boolean, { file, reportRepeat, problems, warnings }: Collector): boolean {
  const report = reportRepeat(at, isIgnored);
  if (!report) return false;
  const { line, message, loses } = report;
  if (loses) problems.push({ file, line, message });
  else warnings.push(`${file}: ${message}.`);
  return loses;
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

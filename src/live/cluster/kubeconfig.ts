// Matches ClientConfigLoadingRules.Load in client-go's tools/clientcmd.
// @kubernetes/client-node is not used: its KubeConfig adds 811 kB and 110 ms to every run, and once merging, token
// files, impersonation and exec plugins are written around it, all that is left of it is a call to js-yaml.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { CORE_SCHEMA, load, Type, YAMLException } from "js-yaml";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { dig, digList, digObject, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { decodeText } from "../../system/text-encoding.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** A cluster, user or context. Relative paths in it start from the folder of its file. */
export interface Entry {
  readonly name: string;
  readonly file: string;
  readonly fields: JsonObject;
}

export interface Kubeconfig {
  /** The files that were looked for. */
  readonly searched: readonly string[];
  readonly currentContext: string | undefined;
  readonly entries: Readonly<Record<Section, ReadonlyMap<string, Entry>>>;
}

const SECTIONS = ["cluster", "user", "context"] as const;
type Section = (typeof SECTIONS)[number];

const MERGE_KEY = new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" });
const SCHEMA = CORE_SCHEMA.extend({ implicit: [MERGE_KEY] });

/** Merges as kubectl does: the first file to define a name, or the current context, wins. */
export function loadKubeconfig(explicitFile: string | undefined, env: Environment): Kubeconfig {
  const searched = explicitFile ? [explicitFile] : defaultFiles(env);
  const entries: Record<Section, Map<string, Entry>> = { cluster: new Map(), user: new Map(), context: new Map() };
  let currentContext: string | undefined;
  for (const file of searched) {
    const document = readDocument(file, Boolean(explicitFile));
    currentContext ??= textOf(document, "current-context");
    for (const section of SECTIONS) {
      for (const entry of entriesIn(document, section, file)) {
        if (!entries[section].has(entry.name)) entries[section].set(entry.name, entry);
      }
    }
  }
  return { searched, currentContext, entries };
}

function defaultFiles(env: Environment): string[] {
  if (env.KUBECONFIG) return [...new Set(env.KUBECONFIG.split(delimiter).filter(Boolean))];
  return [join(env.HOME || homedir(), ".kube", "config")];
}

function readDocument(file: string, required: boolean): JsonObject {
  let document: Json;
  try {
    const text = decodeText(readFileSync(file));
    document = (load(text, { schema: SCHEMA, json: true }) ?? {}) as Json;
  } catch (error) {
    // The parser's own message quotes the text, which holds credentials.
    if (error instanceof YAMLException) {
      throw new KubedeltaError(`${file}:${(error.mark?.line ?? 0) + 1}: the kubeconfig is not valid YAML`);
    }
    if (!required && (error as NodeJS.ErrnoException).code === "ENOENT") return {};
    throw new KubedeltaError(`cannot read the kubeconfig ${file}: ${messageOf(error)}`);
  }
  if (!isObject(document) || (textOf(document, "kind") ?? "Config") !== "Config") {
    throw new KubedeltaError(`${file} is not a kubeconfig`);
  }
  return document;
}

function entriesIn(document: JsonObject, section: Section, file: string): Iterable<Entry> {
  const items = dig(document, `${section}s`) ?? [];
  if (!isList(items)) throw new KubedeltaError(`${file}: "${section}s" must be a list`);
  const entries = new Map<string, Entry>();
  for (const item of items) {
    const name = textOf(item, "name") ?? "";
    if (entries.has(name)) throw new KubedeltaError(`${file}: the ${section} "${name}" is defined twice`);
    entries.set(name, { name, file, fields: digObject(item, section) ?? {} });
  }
  return entries.values();
}

/** A scalar as text. As in kubectl, an empty one counts as not set. */
export function textOf(fields: Json | undefined, key: string): string | undefined {
  const value = dig(fields, key);
  if (value === undefined || typeof value === "object") return undefined;
  return String(value) || undefined;
}

export function textsOf(fields: Json | undefined, key: string): string[] {
  return digList(fields, key).map(String);
}

export function flagOf(fields: Json | undefined, key: string): boolean {
  return /^(?:true|yes|y|on)$/i.test(textOf(fields, key) ?? "");
}

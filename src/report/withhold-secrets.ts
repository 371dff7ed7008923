import { annotationOf, LAST_APPLIED } from "../object/identity.js";
import { digObject, digString, entriesOf, isObject, type Json, type JsonObject, withValue } from "../object/json.js";
import { parseJson, stringifyJson } from "../object/json-text.js";

/** Stands for a label or annotation that could give a value away. It is valid as either. */
export const WITHHELD = "withheld-by-kubedelta";

/** Tools keep copies and checksums of a Secret under keys like these, at times compressed beyond recognition. */
const REVEALING_KEY = /hash|checksum|digest|fingerprint|md5|sha-?\d|crc|original|applied/i;
/** A digest in hex, something in base64, or a serialised Secret. */
const REVEALING_VALUE = /[0-9a-f]{32}|(?=[a-z+/]{0,40}\d)[a-z0-9+/]{40}|[a-z0-9+/]{22}=|\b(?:data|stringData)\\*"?:/i;
/** A checksum that was cut short, as by `sha256sum | trunc 8`: the whole text, or a word of it that has a digit. */
const SHORT_CHECKSUM = /^[0-9a-f]{6,}$|(?<![a-z0-9])(?=[a-f]{0,31}\d)[0-9a-f]{6,31}(?![a-z0-9])/i;
const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;
/** Helm finds and orders the records of a release by these labels, which hold its name and two times. */
const HELM_RECORD_LABELS: ReadonlySet<string> = new Set(["name", "createdAt", "modifiedAt"]);
/** These hold names and fixed words, by which deploy tools decide what to delete. */
const OWNERSHIP_KEYS: ReadonlySet<string> = new Set([
  "app.kubernetes.io/instance",
  "app.kubernetes.io/managed-by",
  "applyset.kubernetes.io/additional-namespaces",
  "applyset.kubernetes.io/contains-group-kinds",
  "applyset.kubernetes.io/id",
  "applyset.kubernetes.io/part-of",
  "applyset.kubernetes.io/tooling",
  "argocd.argoproj.io/compare-options",
  "argocd.argoproj.io/instance",
  "argocd.argoproj.io/sync-options",
  "argocd.argoproj.io/tracking-id",
  "helm.sh/resource-policy",
  "helm.toolkit.fluxcd.io/name",
  "helm.toolkit.fluxcd.io/namespace",
  "kustomize.toolkit.fluxcd.io/name",
  "kustomize.toolkit.fluxcd.io/namespace",
  "kustomize.toolkit.fluxcd.io/prune",
  "meta.helm.sh/release-name",
  "meta.helm.sh/release-namespace",
]);
/** A shorter value, such as `1` or `dev`, turns up inside other text by chance. */
export const SHORTEST_EMBEDDED = 4;

/**
 * A Secret, or a Helm release record, with its keys but with neither its values nor anything made from them.
 * Any other object is returned as it is.
 */
export function withholdSecretValues(object: JsonObject): JsonObject {
  return holdsSecrets(object) ? withhold(object, []) : object;
}

/** Where `withholdSecretValues` took a value out of a live object. The last-applied annotation only repeats them. */
export function withheldPaths(stored: JsonObject): string[][] {
  const data = Object.keys(digObject(stored, "data") ?? {}).map((key) => ["data", key]);
  const metadata = ["labels", "annotations"].flatMap((field) =>
    entriesOf(digObject(stored, "metadata", field) ?? {})
      .filter(([key, value]) => value === WITHHELD && key !== LAST_APPLIED)
      .map(([key]) => ["metadata", field, key]),
  );
  return [...data, ...metadata];
}

/** The values of a Secret, and those that were last applied to it, in each spelling. */
export function secretSpellingsOf(object: JsonObject): string[] {
  return [...spellingsOfValues(object), ...spellingsOfValues(lastApplied(object) ?? {})];
}

function holdsSecrets(object: JsonObject): boolean {
  if (object.apiVersion !== "v1") return false;
  if (object.kind !== "ConfigMap") return object.kind === "Secret";
  // Helm's configmap driver stores a release, with its values and rendered Secrets, under this key.
  const labels = digObject(object, "metadata", "labels");
  return (labels?.owner === "helm" || labels?.OWNER === "TILLER") && digString(object, "data", "release") !== undefined;
}

function withhold(object: JsonObject, outerValues: readonly string[]): JsonObject {
  const applied = lastApplied(object);
  const values = [...outerValues, ...secretSpellingsOf(object)];
  const isHelmRecord = digString(object, "metadata", "labels", "owner") === "helm";
  function screen(key: string, text: Json): Json {
    if (OWNERSHIP_KEYS.has(key)) return text;
    if (givesAway(key, String(text), values)) return WITHHELD;
    if (isHelmRecord && HELM_RECORD_LABELS.has(key)) return text;
    return SHORT_CHECKSUM.test(String(text).replace(UUID, "")) ? WITHHELD : text;
  }
  let result = object;
  for (const field of ["data", "stringData", "binaryData"]) result = mapValues(result, [field], () => "");
  result = mapValues(result, ["metadata", "labels"], screen);
  return mapValues(result, ["metadata", "annotations"], (key, text) => {
    if (key !== LAST_APPLIED) return screen(key, text);
    // kubectl refuses to apply over an annotation that is not JSON, so one that is not must stay so.
    if (!applied) return text === "" ? text : WITHHELD;
    return stringifyJson(withhold(applied, values)) + (String(text).endsWith("\n") ? "\n" : "");
  });
}

/** Nulls stay, since in a manifest they mean "delete". */
function mapValues(object: JsonObject, path: readonly string[], map: (key: string, value: Json) => Json): JsonObject {
  const fields = digObject(object, ...path);
  if (!fields) return object;
  const entries = entriesOf(fields).map(([key, value]) => [key, value === null ? null : map(key, value)]);
  return withValue(object, path, Object.fromEntries(entries));
}

function lastApplied(object: JsonObject): JsonObject | undefined {
  try {
    const applied = parseJson(annotationOf(object, LAST_APPLIED) ?? "null");
    return isObject(applied) ? applied : undefined;
  } catch {
    return undefined;
  }
}

/** Each value in clear, in base64, and as it reads inside JSON or a URL. */
function spellingsOfValues(object: JsonObject): string[] {
  const texts = (field: string): string[] =>
    Object.values(digObject(object, field) ?? {}).filter((value) => typeof value === "string");
  const clear = [...texts("data").map(fromBase64), ...texts("stringData")].map((text) => text.trim());
  const escaped = clear.flatMap((text) => [JSON.stringify(text).slice(1, -1), percentEncoded(text)]);
  return [...new Set([...texts("data"), ...clear, ...escaped])].filter(Boolean);
}

function fromBase64(text: string): string {
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)));
  } catch {
    return text;
  }
}

function percentEncoded(text: string): string {
  return encodeURIComponent(text.replace(/\p{Surrogate}/gu, ""));
}

function givesAway(key: string, text: string, values: readonly string[]): boolean {
  if (REVEALING_KEY.test(key.slice(key.indexOf("/") + 1)) || /^(?:checksum|hash)\b/i.test(key)) return true;
  const embeds = (value: string): boolean =>
    value.length >= SHORTEST_EMBEDDED ? text.includes(value) : text === value;
  return REVEALING_VALUE.test(text) || values.some(embeds);
}

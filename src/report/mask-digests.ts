import { LAST_APPLIED } from "../object/identity.js";
import { entriesOf, isList, isObject, type Json, type JsonObject } from "../object/json.js";
import { parseJson, stringifyJson } from "../object/json-text.js";
import { isTooDeep } from "../object/limits.js";
import { maskFor, type ObjectPair, type Side } from "./mask-secrets.js";

/** Each text that may be a digest of a Secret, from which a weak password can be guessed, and the keys that hold it. */
export type Digests = ReadonlyMap<string, ReadonlySet<string>>;

/** Fields whose keys the user chooses. Custom resources have names such as `podAnnotations` and `extraEnvVars`. */
const FREE_MAP = /(?:annotations|labels|selector|env|envs|envVars)$/i;
/** A field of any object, such as a HelmRelease's `configDigest`. */
const DIGEST_FIELD = /checksum|(?:config|secret|values|password)s?(?:hash|digest)/i;
/** Under these keys even a shortened digest counts, and so does a packed copy of the object. */
const DIGEST_KEY = /sum\b|checksum|hash|digest|fingerprint|md5|sha-?\d|(?<![a-z])sha(?![a-z])|crc|original|applied/i;
const SECRET_KEY = /secret|passw|credential|token/i;
/** Controllers select Pods by these, and people look them up. */
const CONTROLLER_KEY = /(?:pod-template|controller-revision)-hash$/;
const COMMIT_KEY = /commit|revision|version|git|vcs|(?<![a-z])(?:ref|tag)(?![a-z])/i;

const SHORT_DIGEST = /[0-9a-f]{6}|^(?=.*\d)[a-z0-9]{8,}$|^[\w+/-]{20,}=*$/i;
const SHORT_HEX = /^[0-9a-f]{6,}$/i;
/** In hex, in base64 at the lengths of MD5 and SHA, or from bcrypt. */
const WHOLE_DIGEST = /[0-9a-f]{32}|(?:^|[^\w+/])(?:[\w+/]{22}=|[\w+/]{27}|[\w+/]{43}|[\w+/]{86}=)=|\$2[aby]\$\d\d\$/i;
const IMAGE_DIGEST = /@sha256:[0-9a-f]{64}/g;
const COMMIT_ID = /(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])/g;

/** Nothing says what a digest was made from, so all count but those of images and commits. */
function mayBeDigest(key: string, value: string): boolean {
  if (CONTROLLER_KEY.test(key)) return false;
  const text = value.replace(IMAGE_DIGEST, "");
  const namesSecret = SECRET_KEY.test(key);
  if (namesSecret && SHORT_HEX.test(text)) return true;
  const namesCommit = COMMIT_KEY.test(key) && !namesSecret && !DIGEST_FIELD.test(key);
  if (namesCommit) return WHOLE_DIGEST.test(text.replace(COMMIT_ID, ""));
  return WHOLE_DIGEST.test(text) || (DIGEST_KEY.test(key) && SHORT_DIGEST.test(text));
}

/** The digests in the annotations, labels and variables of these objects, at any depth. */
export function findDigests(objects: readonly (JsonObject | undefined)[]): Digests {
  const digests = new Map<string, Set<string>>();
  const visitText = (text: string, key: string, isFree: boolean): void => {
    const applied = appliedObject(key, text);
    if (applied) visit(applied, "");
    else if ((isFree || DIGEST_FIELD.test(key)) && mayBeDigest(key, text))
      digests.set(text, (digests.get(text) ?? new Set<string>()).add(key));
  };
  const visit = (value: Json | undefined, field: string): void => {
    if (isList(value)) for (const item of value) visit(item, field);
    if (!isObject(value)) return;
    const isFree = FREE_MAP.test(field);
    for (const [key, child] of entriesOf(value)) {
      if (typeof child === "string") visitText(child, nameOf(key, value), isFree);
      else visit(child, key);
    }
  };
  for (const object of objects) visit(object, "");
  return digests;
}

/** The value of a variable goes by the variable's name. */
function nameOf(key: string, parent: JsonObject): string {
  return key === "value" && typeof parent.name === "string" ? parent.name : key;
}

function appliedObject(key: string, text: string): JsonObject | undefined {
  if (key !== LAST_APPLIED) return undefined;
  try {
    const applied = parseJson(text);
    return isObject(applied) && !isTooDeep(applied) ? applied : undefined;
  } catch {
    return undefined;
  }
}

/** Gives the mask for a text, or undefined to keep it. */
type Masker = (text: string, key: string) => string | undefined;

/** The very same value where nothing in it is masked. */
function masked(value: Json, key: string, masker: Masker): Json {
  if (typeof value === "string") return maskedText(value, key, masker);
  if (isList(value)) {
    const items = value.map((item) => masked(item, key, masker));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isObject(value)) return value;
  const entries = entriesOf(value).map(([name, child]) => [name, masked(child, nameOf(name, value), masker)] as const);
  return entries.every(([name, child]) => child === value[name]) ? value : Object.fromEntries(entries);
}

function maskedText(text: string, key: string, masker: Masker): string {
  const applied = appliedObject(key, text);
  if (!applied) return masker(text, key) ?? text;
  const result = masked(applied, "", masker);
  if (result === applied) return text;
  return stringifyJson(result) + (text.endsWith("\n") ? "\n" : "");
}

/** One value of a change, found under `key`, without these digests. It is the same value if it holds none. */
export function withoutDigests(value: Json, key: string, digests: Digests, side: Side | undefined): Json {
  if (digests.size === 0) return value;
  return masked(value, key, (text) => (digests.has(text) ? maskFor(side) : undefined));
}

/** For a message of the server or of a CEL rule, which may quote any value. */
export function withoutDigestsIn(message: string, digests: Digests): string {
  let result = message;
  for (const digest of digests.keys()) result = result.replaceAll(digest, maskFor(undefined));
  return result;
}

/** Masks the digests of both objects. One that changes gets a different mask on each side. */
export function maskDigests({ live, predicted }: ObjectPair): ObjectPair {
  const before = findDigests([live]);
  const after = findDigests([predicted]);
  if (before.size + after.size === 0) return { live, predicted };
  const maskSide = (object: JsonObject, other: Digests, side: Side): JsonObject => {
    const otherKeys = new Set([...other.values()].flatMap((keys) => [...keys]));
    const masker: Masker = (text, key) => {
      if (!before.has(text) && !after.has(text)) return undefined;
      const changes = otherKeys.has(key) && !other.get(text)?.has(key);
      return maskFor(changes ? side : undefined);
    };
    return masked(object, "", masker) as JsonObject;
  };
  return {
    live: live && maskSide(live, after, "before"),
    predicted: predicted && maskSide(predicted, before, "after"),
  };
}

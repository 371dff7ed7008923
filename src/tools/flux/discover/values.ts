// A HelmRelease's values, with stand-ins for those that cannot be had or must not be shown.
import { KubedeltaError } from "../../../object/errors.js";
import {
  dig,
  digList,
  digObject,
  digString,
  isNumber,
  isObject,
  type Json,
  type JsonObject,
} from "../../../object/json.js";
import type { Manifest } from "../../../object/manifest.js";
import { startsWith } from "../../../object/path.js";
import { parseYaml } from "../../../yaml/parse.js";
import type { DiscoveryContext } from "../../discovery.js";
import { titleOf } from "../model/owner.js";
import { composeValues, type ReferencedValues, setValueOf } from "../model/values.js";
import { type Entry, type Referent, referentOf, whyAbsent, whyWithheld } from "./referents.js";
import { isCiphertext, standInForCiphertext } from "./sops.js";
import {
  hasStandIn,
  isStandIn,
  mapScalars,
  numericStandIn,
  type Scalar,
  saltedSeed,
  standIn,
  varied,
} from "./stand-ins.js";

export interface Values {
  readonly values: JsonObject;
  /** The same with other stand-ins. What differs between the two renders is what they reach. */
  readonly variant: JsonObject;
  /** Why there are stand-ins. */
  readonly reasons: readonly string[];
  /** A seed for each document that is left out since not even its keys are known. */
  readonly omitted: readonly string[];
  readonly warnings: readonly string[];
}

interface Layer extends ReferencedValues {
  readonly variant: Json;
  readonly reason?: string | undefined;
  readonly omitted?: { readonly seed: string; readonly reason: string };
}

const NOTHING: Layer = { value: {}, variant: {} };

export function valuesOf(owner: Manifest, context: DiscoveryContext): Values {
  const { object } = owner;
  const layers = digList(object, "spec", "valuesFrom").map((reference) =>
    layerOf(reference, referentOf(reference, object, context)),
  );
  const inline = digObject(object, "spec", "values") ?? {};
  const unknown = (owner.unknown ?? []).filter(({ path }) => startsWith(path, ["spec", "values"]));
  const inlineVariant = mapScalars(inline, (value, path) =>
    unknown.some((field) => startsWith(path, field.path.slice(2))) ? varied(value) : value,
  );
  const variants = layers.map(({ targetPath, variant }) => ({ targetPath, value: variant }));
  const omitted = layers.flatMap((layer) => layer.omitted ?? []);
  return {
    values: composeValues(layers, inline),
    variant: composeValues(variants, inlineVariant as JsonObject),
    reasons: [...new Set([...layers, ...unknown].flatMap(({ reason }) => reason ?? []))],
    omitted: omitted.map(({ seed }) => seed),
    warnings: omitted.map(
      ({ reason }) => `${titleOf(object)} is rendered without a values file that ${reason}. Any field may differ.`,
    ),
  };
}

function layerOf(reference: Json, referent: Referent): Layer {
  const key = digString(reference, "valuesKey") || "values.yaml";
  const targetPath = digString(reference, "targetPath");
  const entry = entryOf(referent, key);
  if (!entry) return NOTHING;
  const { text, unknown } = entry;
  const reason = unknown ?? (referent.isSecret ? whyWithheld(referent) : undefined);
  if (!targetPath && reason && isStandIn(text)) return { ...NOTHING, omitted: { seed: text, reason } };
  const place = `the key ${key} of ${referent.title}`;
  const stated = targetPath ? targetValueOf(text, dig(reference, "literal") === true, place) : documentOf(text, place);
  if (!reason) return { targetPath, value: stated, variant: stated };
  const hide = (value: Scalar): Json => (referent.isSecret ? hidden(value) : value);
  const isUnknown = (value: Scalar): boolean =>
    hide(value) !== value || hasStandIn(String(value)) || isCiphertext(value);
  return {
    targetPath,
    value: mapScalars(stated, hide),
    variant: mapScalars(stated, (value) => (isUnknown(value) ? varied(hide(value)) : value)),
    reason,
  };
}

/** Undefined where Flux skips the reference. */
function entryOf(referent: Referent, key: string): Entry | undefined {
  const { title, entries, isOptional } = referent;
  const entry = entries?.get(key);
  if (entry || isOptional) return entry;
  if (entries) throw new KubedeltaError(`${title} has no key ${key}: add it, or correct valuesKey in valuesFrom`);
  return { text: standIn(`${title}/${key}`), unknown: whyAbsent(referent) };
}

function targetValueOf(text: string, isLiteral: boolean, place: string): Json {
  const value = isLiteral || text.includes("ENC[AES256_GCM,") ? text : setValueOf(text);
  if (value !== undefined) return value;
  throw new KubedeltaError(`${place} has a comma, which ends the value for a targetPath: put a backslash before it`);
}

function documentOf(text: string, place: string): JsonObject {
  let value: Json;
  try {
    value = parseYaml(text) ?? {};
  } catch {
    throw new KubedeltaError(`${place} is no valid YAML, so it gives no values: correct it`);
  }
  if (!isObject(value)) throw new KubedeltaError(`${place} is no YAML mapping: correct it, or give it a targetPath`);
  const { sops, ...values } = value;
  return dig(sops, "mac") === undefined ? value : values;
}

/** A Secret's booleans and empty values stay: they decide which objects there are, and show in that anyway. */
function hidden(value: Scalar): Json {
  if (isCiphertext(value)) return standInForCiphertext(value);
  if (isNumber(value)) return numericStandIn(saltedSeed(String(value)));
  const isText = typeof value === "string" && value !== "" && !isStandIn(value);
  return isText ? standIn(saltedSeed(value)) : value;
}

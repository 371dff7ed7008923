import { isObject, type Json, type JsonObject, jsonEqual } from "../../src/object/json.js";
import { canonicalJson } from "../../src/object/json-text.js";
import { formatPath, startsWith } from "../../src/object/path.js";
import { type BuiltinSchema, type FieldFacts, QUANTITY } from "../../src/schema/builtin/table.js";
import type { ResourceType } from "../../src/schema/schema.js";
import { PRECONDITIONS, VALID_OBJECTS } from "./base-objects.js";
import { bypassesWebhooks, type Recorder } from "./recorder.js";
import {
  differences,
  FINE_QUANTITY,
  fieldsOf,
  type Position,
  type Site,
  samplesOf,
  sitesOf,
  valueAt,
  withValueAt,
  zeroOf,
} from "./sites.js";

export type StructFacts = Record<string, FieldFacts>;

export interface ProbedSite extends Site {
  readonly type: ResourceType;
  /** Shared by all sites at which the struct behaves alike. */
  readonly facts: StructFacts;
}

/** A probe whose result no table of single fields can hold. */
export interface DependentDefault {
  readonly cause: string;
  readonly affects: readonly string[];
  readonly sent: JsonObject;
  readonly stored: JsonObject;
}

interface Prober {
  readonly site: Site;
  /** The struct's defaults come from a precondition, and are not its own. */
  readonly isConditional: boolean;
  /** The object that holds the site's struct with these fields. */
  objectWith(fields: JsonObject): JsonObject;
  /** That object as the server decodes it; undefined if it is refused. */
  observe(fields: JsonObject): Promise<JsonObject | undefined>;
}

/**
 * Probes each struct of each kind as `{}`. Where a type is first seen to give that result, it also probes each
 * field with its zero and with other values.
 */
export async function probeKinds(recorder: Recorder, types: readonly ResourceType[]) {
  const behaviours = new Map<string, StructFacts>();
  const sites: ProbedSite[] = [];
  const dependents: DependentDefault[] = [];
  for (const type of types) {
    const probers = probersOf(recorder, type);
    const signatures = await inTurns(probers, signatureOf);
    const firstSights = probers.filter((_, index) => {
      const isNew = !behaviours.has(signatures[index]);
      if (isNew) behaviours.set(signatures[index], {});
      return isNew;
    });
    const own = probers.map(({ site }, index) => ({ ...site, type, facts: behaviours.get(signatures[index]) }));
    const factsAt = (position: Position) => own.find((site) => jsonEqual(site.position, position))?.facts;
    await inTurns(firstSights, async (prober) => Object.assign(factsAt(prober.site.position), await factsOf(prober)));
    sites.push(...own);
    if (bypassesWebhooks(type)) continue;

    for (const { cause, sent, affected, within } of (await inTurns(firstSights, sideEffectsOf)).flat()) {
      // What such a field became in an empty struct was a coincidence.
      for (const position of affected.filter((each) => startsWith(each, within))) {
        const facts = factsAt(position.slice(0, -1))?.[position.at(-1)];
        if (facts?.absent !== null) delete facts?.absent;
      }
      const { object: stored } = await recorder.observeStored(type, sent);
      dependents.push({ cause: `${type.kind} ${cause}`, affects: affected.map(formatPath), sent, stored });
    }
  }
  return { sites, dependents };
}

function probersOf(recorder: Recorder, type: ResourceType): Prober[] {
  const valid = VALID_OBJECTS[type.kind];
  if (bypassesWebhooks(type) && !valid) throw new Error(`base-objects.ts needs a valid ${type.kind}`);
  const root = { apiVersion: type.apiVersion, kind: type.kind, metadata: { name: "probe" }, ...valid };
  const seen = new Map<string, Promise<JsonObject | undefined>>();
  return sitesOf(type.schema)
    .filter(({ position }) => !valid || valueAt(root, position) !== undefined)
    .map((site) => {
      const place = `${type.kind} ${site.names.join(".")}`;
      const precondition = PRECONDITIONS.find(({ under }) => place.startsWith(under));
      const base = { ...root, ...precondition?.fields };
      const objectWith = (fields: JsonObject) =>
        withValueAt(base, site.position, { ...valueAt(base, site.position), ...fields });
      const observe = (fields: JsonObject) => {
        const sent = objectWith(fields);
        const key = canonicalJson(sent);
        const result = seen.get(key) ?? recorder.observe(type, sent).then(({ object }) => object);
        seen.set(key, result);
        return result;
      };
      return { site, isConditional: precondition?.causesDefaults ?? false, objectWith, observe };
    });
}

/** Equal for two sites whose defaulting functions are the same, as far as an empty struct and quantities show. */
async function signatureOf({ site, observe }: Prober): Promise<string> {
  const quantities = fieldsOf(site).filter(([, field]) => holdsQuantities(field));
  const probes = [{}, ...quantities.map(([name, field]) => ({ [name]: samplesOf(field)[0] }))];
  const results = await Promise.all(probes.map(async (fields) => valueAt(await observe(fields), site.position)));
  if (!results[0]) throw new Error(`The server drops ${formatPath(site.position)}: add it to base-objects.ts`);
  return canonicalJson([site.schema.typeName, ...results]);
}

async function factsOf(prober: Prober): Promise<StructFacts> {
  const facts: StructFacts = {};
  for (const [name, field] of fieldsOf(prober.site)) {
    const storedAs: StoredAs = async (value) => {
      const object = await prober.observe({ [name]: value });
      return object && { value: valueAt(object, [...prober.site.position, name]) };
    };
    const without = await storedAs(undefined);
    const filledIn = await absentValueOf(field, without, storedAs);
    const absent = prober.isConditional && filledIn !== null ? undefined : filledIn;
    facts[name] = {
      absent,
      keepsZero: (await keepsZero(field, without, absent, storedAs)) || undefined,
      roundsToMilli: (await roundsToMilli(field, storedAs)) || undefined,
    };
  }
  return facts;
}

/** What the server makes of one field. Undefined if it refuses the object. */
type Stored = { readonly value: Json | undefined } | undefined;
type StoredAs = (value: Json | undefined) => Promise<Stored>;

async function absentValueOf(field: BuiltinSchema, without: Stored, storedAs: StoredAs): Promise<Json | undefined> {
  const absent = without ? without.value : field.default;
  if (isObject(absent) && field.properties) {
    const empty = await storedAs({});
    if (jsonEqual(absent, empty?.value)) return {};
  }
  // Storage turns an empty list into none.
  return jsonEqual(absent, []) ? null : absent;
}

async function keepsZero(field: BuiltinSchema, without: Stored, absent: Json | undefined, storedAs: StoredAs) {
  const zero = zeroOf(field);
  if (zero === undefined) return false;
  const withZero = await storedAs(zero);
  if (withZero) return withZero.value === zero;
  // Validation that refuses a zero, and accepts its absence, can tell the two apart.
  return without !== undefined || absent === zero;
}

async function roundsToMilli(field: BuiltinSchema, storedAs: StoredAs): Promise<boolean> {
  if (!holdsQuantities(field)) return false;
  const stored = await storedAs(samplesOf(field)[0]);
  return Object.values(stored.value ?? {}).some((quantity) => quantity !== FINE_QUANTITY);
}

interface SideEffect {
  readonly cause: string;
  readonly sent: JsonObject;
  readonly affected: Position[];
  readonly within: Position;
}

/** The probes in which one field changes others, or does not come back as it was sent. */
async function sideEffectsOf(prober: Prober): Promise<SideEffect[]> {
  const fields = fieldsOf(prober.site);
  const emptyStructs = Object.fromEntries(fields.filter(([, field]) => field.properties).map(([name]) => [name, {}]));
  const found: SideEffect[] = [];
  for (const [name, field] of fields) {
    found.push(...(await sideEffectsOfField(prober, name, field)));
    // An enum may decide the defaults inside its siblings, as a strategy's type does.
    if (field.enum) found.push(...(await sideEffectsOfField(prober, name, field, emptyStructs)));
  }
  return found;
}

async function sideEffectsOfField(prober: Prober, name: string, field: BuiltinSchema, siblings?: JsonObject) {
  const { site, objectWith, observe } = prober;
  const position = [...site.position, name];
  const before = await observe(siblings ?? {});
  const found: SideEffect[] = [];
  for (const value of samplesOf(field)) {
    const fields = { ...siblings, [name]: value };
    const after = await observe(fields);
    if (!before || !after) continue;
    const affected = differences(before, after).filter((each) => !startsWith(each, position));
    if (!comesBack(value, valueAt(after, position))) affected.push(position);
    const cause = `${formatPath(position)}: ${JSON.stringify(value)}${siblings ? " among structs" : ""}`;
    if (affected.length > 0) found.push({ cause, sent: objectWith(fields), affected, within: site.position });
  }
  return found;
}

function comesBack(sent: Json, stored: Json | undefined): boolean {
  return typeof sent === "object" ? stored !== undefined : stored === sent;
}

function holdsQuantities(field: BuiltinSchema): boolean {
  return field.additionalProperties?.typeName === QUANTITY;
}

/** `map`, a few at a time. */
export async function inTurns<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: 4 }, worker));
  return results;
}

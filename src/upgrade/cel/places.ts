import { fromJson } from "../../apiserver/cel/from-json.js";
import type { TypeName } from "../../apiserver/cel/value.js";
import { withDefaults } from "../../apiserver/custom/defaults.js";
import { enforcedFormat } from "../../apiserver/validation/formats.js";
import { jsonEqual } from "../../object/json.js";
import type { Schema } from "../../schema/schema.js";
import { RESOURCE_KEYS } from "../nodes.js";
import { type Claim, FALSE, GiveUp, TRUE } from "./logic.js";
import { fillsTheSame, hasSameShape, keepsUnknown, readsTheSame, valuesOf } from "./same-reading.js";
import type { Cases, Item, Place, Proof, Term } from "./terms.js";

const TYPES = {
  object: "map",
  array: "list",
  string: "string",
  integer: "int",
  number: "double",
  boolean: "bool",
} as const;
const FORMATS: ReadonlyMap<string | undefined, TypeName> = new Map([
  ["date", "timestamp"],
  ["date-time", "timestamp"],
  ["duration", "duration"],
  ["byte", "bytes"],
]);

/** The value at a place that exists. */
export function read(proof: Proof, place: Place): Cases {
  const { id, before, after, exists } = place;
  if (after && !hasSameShape(before, after)) throw new GiveUp();
  if (!proof.places.has(id)) proof.places.set(id, { ...place, after: undefined });
  const key = after && !readsTheSame(before, after, place.inheritsUnknown) ? `new ${id}` : id;
  if (before.intOrString) return [{ when: TRUE, term: { key } }];
  const type = before.type && ((before.type === "string" && FORMATS.get(before.format)) || TYPES[before.type]);
  // A format lets through values that CEL cannot convert, a list among them.
  const mayFail =
    !type || (before.type === "string" && (enforcedFormat(before.format) || before.format === "password"));
  const term: Term = { key, type, place, limits: { schema: before, exists } };
  return [{ when: mayFail ? proof.atom(`readable ${id}`) : TRUE, term }];
}

/** A field that was `stated` under the old schema, as the new defaults leave it. */
export function withNewDefault(proof: Proof, place: Place, stated: Claim): Item {
  const { id, before, after } = place;
  const keepsDefault = after && jsonEqual(before.default, after.default);
  if (!after || (keepsDefault && (after.default === undefined || before.nullable === after.nullable))) {
    return { present: stated, cases: read(proof, place) };
  }
  const omitted = before.default === undefined ? -stated : proof.atom(`omitted ${id}`);
  // A null that is allowed takes no default.
  const filled = after.default === undefined ? FALSE : after.nullable ? proof.atom(`filled ${id}`) : TRUE;
  const [kept, defaulted] = [proof.and(stated, -omitted), proof.and(omitted, filled)];
  return {
    present: proof.or(kept, defaulted),
    cases: [...proof.only(kept, () => read(proof, place)), ...proof.only(defaulted, () => defaultOf(proof, after))],
  };
}

/** Whether the old object has a declared property, not counting null. */
export function isStated(proof: Proof, { id, before }: Place, name: string): Claim {
  const child = before.properties?.get(name);
  const isSure = !child?.nullable && (before.required?.includes(name) || child?.default !== undefined);
  return isSure ? TRUE : proof.atom(`has ${id}.${JSON.stringify(name)}`);
}

/** Undefined where the schemas do not tell. */
export function property(proof: Proof, parent: Place, name: string): Item | undefined {
  const [before, after] = [parent.before.properties?.get(name), parent.after?.properties?.get(name)];
  const isImplicit = (parent.mayBeResource || parent.before.embeddedResource) && RESOURCE_KEYS.includes(name);
  const id = `${parent.id}.${JSON.stringify(name)}`;
  if (isImplicit && (!before || name === "metadata")) {
    // The server shows these fields of a resource whatever the schema says, so only their sameness is known.
    const isSame =
      !parent.after ||
      (before && after ? fillsTheSame(before, after) && readsTheSame(before, after) : before === after);
    return isSame ? { present: proof.atom(`implicit ${id}`), cases: proof.unknown(id, []) } : undefined;
  }
  if (!(parent.after ? after : before)) return undefined;
  if (!before) {
    if (keepsUnknown(parent.before) || parent.inheritsUnknown) return undefined;
    if (after?.default === undefined) return { present: FALSE, cases: [] };
    // The old schema pruned a null that the new one keeps.
    return {
      present: after.nullable ? proof.atom(`filled ${parent.id} ${name}`) : TRUE,
      cases: defaultOf(proof, after),
    };
  }
  const stated = isStated(proof, parent, name);
  const steps = parent.steps && [...parent.steps, name];
  return withNewDefault(proof, { id, before, after, exists: proof.and(parent.exists, stated), steps }, stated);
}

/** An item of a list, or a value of a map. `element` names its index or key. */
export function element(proof: Proof, parent: Place, element: string): Item {
  const [before = {}, after] = [valuesOf(parent.before), parent.after && (valuesOf(parent.after) ?? {})];
  const id = `${parent.id}[${element}]`;
  const present = proof.atom(`has ${id}`);
  const inheritsUnknown = parent.before.type === "array" && (parent.inheritsUnknown || keepsUnknown(parent.before));
  if (!before.nullable) {
    const exists = proof.and(parent.exists, present);
    return { present, cases: read(proof, { id, before, after, exists, inheritsUnknown }) };
  }
  if (after && !readsTheSame(before, after, inheritsUnknown)) throw new GiveUp();
  return { present, cases: proof.unknown(`nullable ${id}`, []) };
}

function defaultOf(proof: Proof, schema: Schema): Cases {
  const cases = proof.fold(() => fromJson(withDefaults(schema.default ?? null, schema), schema));
  if (!cases) throw new GiveUp();
  return cases;
}

import { fromJson } from "../../apiserver/cel/from-json.js";
import type { TypeName } from "../../apiserver/cel/value.js";
import { withDefaults } from "../../apiserver/custom/defaults.js";
import { enforcedFormat } from "../../apiserver/validation/formats.js";
import { jsonEqual } from "../../object/json.js";
import type { Schema } from "../../schema/schema.js";
import { RESOURCE_KEYS } from "../nodes.js";
import { FALSE, GiveUp, type Proposition, TRUE } from "./logic.js";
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
  const type = celTypeOf(before);
  // A format lets through values that CEL cannot convert, a list among them.
  const mayFail =
    !type || (before.type === "string" && (enforcedFormat(before.format) || before.format === "password"));
  const term: Term = { key, type, place, limits: { schema: before, exists } };
  return [{ when: mayFail ? proof.atom(`readable ${id}`) : TRUE, term }];
}

function celTypeOf({ type, format }: Schema): TypeName | undefined {
  if (type === "string") return FORMATS.get(format) ?? "string";
  return type && TYPES[type];
}

/** A field that was `stated` under the old schema, as the new defaults leave it. */
export function withNewDefault(proof: Proof, place: Place, stated: Proposition): Item {
  const { id, before, after } = place;
  const keepsDefault = after && jsonEqual(before.default, after.default);
  if (!after || (keepsDefault && (after.default === undefined || before.nullable === after.nullable))) {
    return { present: stated, cases: read(proof, place) };
  }
  const omitted = before.default === undefined ? -stated : proof.atom(`omitted ${id}`);
  const filled = takesDefault(proof, after, `filled ${id}`);
  const kept = proof.and(stated, -omitted);
  const defaulted = proof.and(omitted, filled);
  return {
    present: proof.or(kept, defaulted),
    cases: [...proof.only(kept, () => read(proof, place)), ...proof.only(defaulted, () => defaultOf(proof, after))],
  };
}

/** Whether a field without a value gets a default. A null that is allowed takes none, which `label` then stands for. */
function takesDefault(proof: Proof, field: Schema, label: string): Proposition {
  if (field.default === undefined) return FALSE;
  return field.nullable ? proof.atom(label) : TRUE;
}

/** Whether the old object has a declared property, not counting null. */
export function isStated(proof: Proof, { id, before }: Place, name: string): Proposition {
  const child = before.properties?.get(name);
  const isSure = !child?.nullable && (before.required?.includes(name) || child?.default !== undefined);
  return isSure ? TRUE : proof.atom(`has ${id}.${JSON.stringify(name)}`);
}

/** Undefined where the schemas do not tell. */
export function property(proof: Proof, parent: Place, name: string): Item | undefined {
  const before = parent.before.properties?.get(name);
  const after = parent.after?.properties?.get(name);
  const isImplicit = (parent.mayBeResource || parent.before.embeddedResource) && RESOURCE_KEYS.includes(name);
  const id = `${parent.id}.${JSON.stringify(name)}`;
  if (isImplicit && (!before || name === "metadata")) {
    // The server shows these fields of a resource whatever the schema says, so only their sameness is known.
    if (parent.after && !isSameField(before, after)) return undefined;
    return { present: proof.atom(`implicit ${id}`), cases: proof.unknown(id, []) };
  }
  if (!before) return after && newProperty(proof, parent, name, after);
  if (parent.after && !after) return undefined;
  const stated = isStated(proof, parent, name);
  const steps = parent.steps && [...parent.steps, name];
  return withNewDefault(proof, { id, before, after, exists: proof.and(parent.exists, stated), steps }, stated);
}

function isSameField(before: Schema | undefined, after: Schema | undefined): boolean {
  if (!before || !after) return before === after;
  return fillsTheSame(before, after) && readsTheSame(before, after);
}

/** An old object lacks it, unless it kept unknown fields. It may have had a null there, which is no longer pruned. */
function newProperty(proof: Proof, parent: Place, name: string, field: Schema): Item | undefined {
  if (keepsUnknown(parent.before) || parent.inheritsUnknown) return undefined;
  const present = takesDefault(proof, field, `filled ${parent.id} ${name}`);
  return { present, cases: present === FALSE ? [] : defaultOf(proof, field) };
}

/** An item of a list, or a value of a map. `element` names its index or key. */
export function element(proof: Proof, parent: Place, element: string): Item {
  const before = valuesOf(parent.before) ?? {};
  const after = parent.after && (valuesOf(parent.after) ?? {});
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

import { enforcedFormat } from "../../apiserver/validation/formats.js";
import { keywordFlaws } from "../../apiserver/validation/keywords.js";
import { type Json, typeNameOf } from "../../object/json.js";
import type { Step } from "../../object/path.js";
import type { Schema } from "../../schema/schema.js";
import { all, any, atom, exactlyOne, type Formula, not } from "./formula.js";
import type { Goal } from "./goal.js";
import { take } from "./lazy.js";
import { defaultOf, fieldOf, fieldsOf, freshKeys, requiredOf } from "./nodes.js";

/** Here `number` is what is not an `integer`: a fraction, or beyond 64 bits. */
export type Kind = ReturnType<typeof typeNameOf>;

/** One value of each kind, in the order in which kinds are tried. */
const SPECIMENS: readonly Json[] = ["", 1, true, {}, [], 0.5, null];
const KINDS = SPECIMENS.map(typeNameOf);

function admits({ type, intOrString, nullable, format }: Schema, kind: Kind): boolean {
  const typing = { type, intOrString, nullable, format: kind === "array" ? format : undefined };
  return keywordFlaws(SPECIMENS[KINDS.indexOf(kind)] ?? null, typing).length === 0;
}

export function kindsOf(node: Schema): Kind[] {
  const kinds = KINDS.filter((kind) => (kind === "null" ? node.nullable : admits(node, kind)));
  return node.intOrString ? ["integer", ...kinds.filter((kind) => kind !== "integer")] : kinds;
}

/** When a value of one kind fits a node's own keywords and meets the goals. The node's children are left out. */
export function formulaFor(node: Schema, goals: readonly Goal[], kind: Kind): Formula {
  const own: Schema = {
    ...node,
    required: requiredOf(node),
    properties: undefined,
    additionalProperties: undefined,
    items: undefined,
  };
  const stated = [own, ...goals.flatMap((goal) => (goal.is === "fit" ? [goal.schema] : []))];

  const has = (key: string): Formula =>
    defaultOf(node, key) !== undefined || (fieldOf(node, key) !== undefined && atom({ is: "has", key }));
  const field = (key: string, schema: Schema | false): Formula =>
    any([not(has(key)), schema && atom({ is: "field", key, schema })]);

  function objectParts({ required = [], properties, additionalProperties: others }: Schema): Formula[] {
    const parts = [...required.map(has), ...[...(properties ?? [])].map(([key, child]) => field(key, child))];
    if (others === undefined || others === true) return parts;
    const undeclared = tellingKeys(node, stated).filter((key) => !properties?.has(key));
    return [...parts, ...undeclared.map((key) => field(key, others))];
  }

  function translate(schema: Schema): Formula {
    if (!admits(schema, kind)) return false;
    if (kind === "null") return !schema.enum;
    return all([
      !schema.enum || atom({ is: "enum", values: schema.enum }),
      ...keywordParts(schema, kind),
      ...(kind === "object" ? objectParts(schema) : []),
      ...(schema.allOf ?? []).map(translate),
      !schema.anyOf || any(schema.anyOf.map(translate)),
      !schema.oneOf || exactlyOne(schema.oneOf.map(translate)),
      !schema.not || not(translate(schema.not)),
    ]);
  }

  function translateGoal(goal: Goal): Formula {
    if (goal.is === "fit") return goal.wanted ? translate(goal.schema) : not(translate(goal.schema));
    if (goal.is === "pin") return leadsOn(goal.place[0]);
    return goal.wanted ? leadsOn(goal.key) : leavesOut(goal.key);
  }

  /** A step that is no field name stands for any item or key. */
  function leadsOn(step: Step | undefined): Formula {
    if (typeof step === "string") return kind === "object" && has(step);
    return kind === "object" || kind === "array";
  }

  function leavesOut(key: string): Formula {
    return kind !== "object" || defaultOf(node, key) !== undefined || not(has(key));
  }

  return all([translate(own), ...goals.map(translateGoal)]);
}

function keywordParts(schema: Schema, kind: Kind): Formula[] {
  const { pattern, minimum, maximum, multipleOf, items } = schema;
  switch (kind) {
    case "string": {
      const format = enforcedFormat(schema.format);
      return [
        sized(schema.minLength, schema.maxLength),
        pattern === undefined || atom({ is: "pattern", text: pattern }),
        format === undefined || atom({ is: "format", text: format }),
      ];
    }
    case "integer":
    case "number":
      return [
        minimum === undefined || atom({ is: "minimum", limit: minimum, exclusive: schema.exclusiveMinimum === true }),
        maximum === undefined || atom({ is: "maximum", limit: maximum, exclusive: schema.exclusiveMaximum === true }),
        multipleOf === undefined ||
          ((kind === "integer" ? multipleOf >= 1 : multipleOf > 0) && atom({ is: "multiple", step: multipleOf })),
      ];
    case "array":
      return [sized(schema.minItems, schema.maxItems), !items || atom({ is: "items", schema: items })];
    case "object":
      return [sized(schema.minProperties, schema.maxProperties)];
    default:
      return [];
  }
}

function sized(least: number | undefined, most: number | undefined): Formula {
  return all([!least || atom({ is: "size", least }), most === undefined || not(atom({ is: "size", least: most + 1 }))]);
}

/** Every key that has a name somewhere, and enough others to stand in for all the rest. */
function tellingKeys(node: Schema, schemas: readonly Schema[]): string[] {
  const branches = schemas.flatMap(withBranches);
  const named = new Set([
    ...fieldsOf(node).keys(),
    ...branches.flatMap(({ required = [], properties }) => [...required, ...(properties?.keys() ?? [])]),
  ]);
  const count = branches.filter(({ additionalProperties }) => additionalProperties !== undefined).length;
  const others = freshKeys((key) => named.has(key));
  return [...named, ...take(others, count)];
}

function withBranches(schema: Schema): Schema[] {
  const { allOf = [], anyOf = [], oneOf = [], not: negated } = schema;
  return [schema, ...[...allOf, ...anyOf, ...oneOf, ...(negated ? [negated] : [])].flatMap(withBranches)];
}

import { TYPE_NAMES } from "../../apiserver/cel/evaluate.js";
import type { Expr } from "../../apiserver/cel/parse.js";
import { mapOf } from "../../apiserver/cel/value.js";
import { applyCall, asOptional } from "./calls.js";
import { truthOf } from "./comparisons.js";
import { lookUp } from "./containers.js";
import { type Context, junction, spelledOut, textOf } from "./expressions.js";
import { GiveUp, TRUE } from "./logic.js";
import { meaningOfMacro } from "./loops.js";
import { always, type Cases, NONE, type Proof, some, type Term } from "./terms.js";

const MAX_OPERAND_CASES = 8;

/** Evaluates an expression on all objects at once. */
export function meaningOf(expr: Expr, context: Context): Cases {
  const { proof, scope } = context;
  switch (expr.op) {
    case "literal":
      return always(proof.constant(expr.value));
    case "ident":
      return scope.get(expr.name) ?? typeNamed(proof, expr.name);
    case "macro":
      return meaningOfMacro(expr, context, meaningOf);
    case "call":
      return meaningOfCall(expr.name, expr.args, context);
    default: {
      const found = proof.chain(meaningOf(expr.args[0], context), (from) =>
        step(proof, from, proof.constant(expr.name), expr.op !== "select"),
      );
      return expr.op === "has" ? proof.chain(found, (term) => applyCall(proof, ".hasValue", [term])) : found;
    }
  }
}

function typeNamed(proof: Proof, name: string): Cases {
  return TYPE_NAMES.has(name) ? always(proof.constant({ type: "type", name })) : [];
}

function meaningOfCall(name: string, args: readonly Expr[], context: Context): Cases {
  const { proof } = context;
  const arg = (index: number): Cases => meaningOf(args[index] as Expr, context);
  const withAll = (next: (terms: Term[]) => Cases): Cases => {
    const evaluated = args.map((_, index) => condensed(proof, arg(index)));
    const from = (terms: Term[]): Cases =>
      terms.length === args.length
        ? next(terms)
        : proof.chain(evaluated[terms.length] ?? [], (term) => from([...terms, term]));
    return from([]);
  };
  switch (name) {
    case "_&&_":
    case "_||_":
      return junction(
        proof,
        args.map((_, index) => truthOf(proof, arg(index))),
        name === "_||_",
      );
    case "_?_:_": {
      const { holds, fails } = truthOf(proof, arg(0));
      return proof.chain(proof.boolean(holds, fails), ({ value }) => arg(value ? 1 : 2));
    }
    case "_[_]":
    case "_[?_]":
      return withAll(([from = NONE, key = NONE]) => step(proof, from, key, name === "_[?_]"));
    case ".or":
    case ".orValue":
      return proof.chain(
        proof.chain(arg(0), (term) => asOptional(proof, term)),
        (first) => (first.inner ? always(name === ".or" ? first : first.inner) : arg(1)),
      );
    case "?":
      return proof.chain(arg(0), (term) => asOptional(proof, term));
    case "[]":
      return listOf(
        proof,
        args.map((item, index) => ({ isOptional: isMarked(item), cases: arg(index) })),
      );
    case "{}":
      if (args.some(isMarked)) throw new GiveUp();
      return withAll((terms) => mapLiteral(proof, terms));
    default:
      return withAll((terms) => applyCall(proof, name, terms));
  }
}

/** `terms` holds keys and values by turns. */
function mapLiteral(proof: Proof, terms: readonly Term[]): Cases {
  const values = terms.map(({ value }) => value).filter((value) => value !== undefined);
  if (values.length < terms.length) return proof.unknown("{}", terms, "map");
  const entries = values.flatMap((key, at) => (at % 2 ? [] : [[key, values[at + 1] ?? null] as const]));
  const constant = proof.once(`{${terms.map(({ key }) => key)}}`, () => proof.fold(() => mapOf(entries)));
  return constant ?? proof.unknown("{}", terms, "map");
}

/** Many cases as one unknown value, so that a long sum of conditionals does not multiply them. */
function condensed(proof: Proof, cases: Cases): Cases {
  if (cases.length <= MAX_OPERAND_CASES || cases.every(({ term }) => term.value !== undefined)) return cases;
  const [type, ...others] = new Set(cases.map(({ term }) => term.type));
  const term = { key: proof.keyFor(textOf(cases)), type: others.length === 0 ? type : undefined };
  return [{ when: proof.succeeds(cases), term }];
}

function isMarked(expr: Expr): boolean {
  return expr.op === "call" && expr.name === "?";
}

function listOf(proof: Proof, written: readonly { isOptional: boolean; cases: Cases }[]): Cases {
  const items = written.map(({ isOptional, cases }) => {
    const held = isOptional ? proof.chain(cases, ({ inner }) => (inner ? always(inner) : [])) : cases;
    return { present: isOptional ? proof.succeeds(held) : TRUE, cases: held };
  });
  return proof.only(proof.and(...written.map(({ cases }) => proof.succeeds(cases))), () =>
    always(spelledOut(proof, items)),
  );
}

/** A field or an item. After one optional step, all that follow are optional. */
function step(proof: Proof, from: Term, key: Term, isOptional: boolean): Cases {
  if (from.key === NONE.key) return always(NONE);
  if (from.inner) return step(proof, from.inner, key, true);
  const item = lookUp(proof, from, key);
  if (!item) return proof.unknown(isOptional ? "_[?_]" : "_[_]", [from, key]);
  const found = proof.only(item.present, () => item.cases);
  if (!isOptional) return found;
  return [...proof.chain(found, (term) => always(some(term))), ...proof.only(-item.present, () => always(NONE))];
}

import type { Expr } from "../../apiserver/cel/parse.js";
import { is } from "../../apiserver/cel/value.js";
import { applyCall, asOptional } from "./calls.js";
import { less, truthOf } from "./comparisons.js";
import { bindingsAt, idOf, isFilled, itemsOf, sizeOf, sizeTerm } from "./containers.js";
import { type Context, junction, signatureOf, spelledOut } from "./expressions.js";
import { type Proposition, TRUE } from "./logic.js";
import { always, type Cases, type Item, type Loop, type Proof, some, type Term } from "./terms.js";

type Macro = Extract<Expr, { op: "macro" }>;

/** One turn of a macro. `run` evaluates one of its arguments with the variables bound. */
interface Turn {
  readonly present: Proposition;
  readonly values: readonly Cases[];
  run(expr: Expr): Cases;
}

type Evaluate = (expr: Expr, context: Context) => Cases;

/** One use of a macro. */
interface MacroCall {
  readonly macro: Macro;
  readonly context: Context;
  readonly evaluate: Evaluate;
}

const QUANTIFIERS = ["all", "exists"];
const MAKES_LIST = ["filter", "map", "transformList", "exists_one"];

/** `evaluate` gives the meaning of the macro's arguments. */
export function meaningOfMacro(macro: Macro, context: Context, evaluate: Evaluate): Cases {
  const { proof } = context;
  const [rangeExpr] = partsOf(macro);
  const result = proof.chain(evaluate(rangeExpr, context), (range) => overRange({ macro, context, evaluate }, range));
  if (macro.name !== "exists_one") return result;
  const count = proof.chain(result, (list) => sizeOf(proof, list));
  return proof.chain(count, (size) => applyCall(proof, "_==_", [size, proof.constant(1n)]));
}

function overRange(call: MacroCall, range: Term): Cases {
  const { name, variables, args } = call.macro;
  const { proof } = call.context;
  if (name === "optMap" || name === "optFlatMap") return overOptional(call, range);
  const signature = `${name} ${range.key} ${signatureOf(args.slice(1), variables, call.context)}`;
  if (!QUANTIFIERS.includes(name) && !MAKES_LIST.includes(name)) return proof.unknown(signature, []);

  const isEmptyMap = is(range.value, "map") && range.value.size === 0;
  const items = isEmptyMap ? [] : itemsOf(proof, range);
  // A second variable needs the index, which is known only when no item may be missing.
  const canUnroll = items && (variables.length === 1 || items.every(({ present }) => present === TRUE));
  return canUnroll ? overItems(call, items) : overUnknownSize(call, range, proof.keyFor(signature));
}

function overOptional(call: MacroCall, range: Term): Cases {
  const { proof } = call.context;
  const [, body] = partsOf(call.macro);
  return proof.chain(asOptional(proof, range), (held) => {
    if (!held.inner) return always(held);
    const result = turnOf(call, TRUE, [always(held.inner)]).run(body);
    return call.macro.name === "optMap" ? proof.chain(result, (term) => always(some(term))) : result;
  });
}

function overItems(call: MacroCall, items: readonly Item[]): Cases {
  const { macro } = call;
  const { proof } = call.context;
  const turns = items.map(({ present, cases }, at) => {
    const values = macro.variables.length === 1 ? [cases] : [always(proof.constant(BigInt(at))), cases];
    return turnOf(call, present, values);
  });
  return QUANTIFIERS.includes(macro.name) ? unrolledQuantifier(proof, macro, turns) : unrolledList(proof, macro, turns);
}

function overUnknownSize(call: MacroCall, range: Term, key: string): Cases {
  const { macro, context } = call;
  const { proof } = context;
  const witness = `element ${key}`;
  const base = idOf(range.view?.base ?? range);
  const at = (element: string): Turn => {
    const { present, values } = bindingsAt(proof, range, element, macro.variables.length);
    return turnOf(call, present, values, context.namesElements && element === witness);
  };
  const { cases } = proof.once(`loop ${key}`, () => {
    const made = QUANTIFIERS.includes(macro.name)
      ? quantifier(proof, macro, key, witness, at)
      : derivedList(proof, macro, key, witness, at, range);
    proof.loops.push({ ...made, base, isNew: context.isNew });
    return made;
  });
  if (context.namesElements) proof.name(base, witness);
  const isIterable = range.type === "list" || range.type === "map";
  return proof.only(isIterable ? TRUE : proof.atom(`ranges ${range.key}`), () => cases);
}

function turnOf(
  { macro, context, evaluate }: MacroCall,
  present: Proposition,
  values: readonly Cases[],
  namesElements = context.namesElements,
): Turn {
  const scope = new Map(context.scope);
  for (const [at, variable] of macro.variables.entries()) scope.set(variable, values[at] ?? []);
  return { present, values, run: (expr) => evaluate(expr, { ...context, scope, namesElements }) };
}

/** What it ranges over, its predicate or only body, and the expression that follows a predicate. */
function partsOf({ args }: Macro): readonly [Expr, Expr, Expr?] {
  return args as [Expr, Expr, Expr?];
}

function unrolledQuantifier(proof: Proof, macro: Macro, turns: readonly Turn[]): Cases {
  const isOr = macro.name === "exists";
  const terms = turns.map(({ present, run }) => {
    const { holds, fails } = truthOf(proof, run(partsOf(macro)[1]));
    return isOr
      ? { holds: proof.and(present, holds), fails: proof.or(-present, fails) }
      : { holds: proof.or(-present, holds), fails: proof.and(present, fails) };
  });
  return junction(proof, terms, isOr);
}

function unrolledList(proof: Proof, macro: Macro, turns: readonly Turn[]): Cases {
  const items = turns.map((turn) => yieldOf(proof, macro, turn));
  return proof.only(proof.and(...items.map(({ ok }) => ok)), () => always(spelledOut(proof, items)));
}

/** What one turn adds to the resulting list, and whether it is free of errors. */
function yieldOf(proof: Proof, macro: Macro, { present, values, run }: Turn): Item & { ok: Proposition } {
  const { name } = macro;
  const [, body, transform] = partsOf(macro);
  const selects = name === "filter" || name === "exists_one";
  const { holds, fails } = selects || transform ? truthOf(proof, run(body)) : { holds: TRUE, fails: -TRUE };
  const cases = selects ? (values[0] ?? []) : run(transform ?? body);
  // Counting does not read the item.
  const isMade = name === "exists_one" ? TRUE : proof.succeeds(cases);
  return { present: proof.and(present, holds), cases, ok: proof.or(-present, fails, proof.and(holds, isMade)) };
}

type Stated = Pick<Loop, "visit" | "tally"> & { readonly cases: Cases };

/** The witness is an element that decides the result, or failing that, one that gives an error. */
function quantifier(proof: Proof, macro: Macro, key: string, witness: string, at: (element: string) => Turn): Stated {
  const { name } = macro;
  const decided = proof.atom(`decided ${key}`);
  const passed = proof.and(-decided, proof.atom(`ok ${key}`));
  return {
    cases: name === "exists" ? proof.boolean(decided, passed) : proof.boolean(passed, decided),
    visit(element) {
      const { present, run } = at(element);
      const { holds, fails } = truthOf(proof, run(partsOf(macro)[1]));
      const decides = name === "exists" ? holds : fails;
      const passes = name === "exists" ? fails : holds;
      proof.given([present, decides], decided);
      proof.given([present, passed], passes);
      if (element !== witness) return;
      proof.given([-passed], proof.and(present, -passes));
      proof.given([decided], decides);
    },
  };
}

/** The witness is an element that gives an error, or failing that, one that is kept. */
function derivedList(
  proof: Proof,
  macro: Macro,
  key: string,
  witness: string,
  at: (element: string) => Turn,
  range: Term,
): Stated {
  const ok = proof.atom(`ok ${key}`);
  const yieldAt = (element: string) => proof.once(`yield ${key} ${element}`, () => yieldOf(proof, macro, at(element)));
  const keepsAll = macro.name !== "filter" && macro.name !== "exists_one" && macro.args.length === 2;
  const sameSize = keepsAll && (range.view?.sameSize ?? true);
  const view = { base: range.view?.base ?? range, at: yieldAt, sameSize };
  const list: Term = { key, type: "list", view };
  const count = sizeTerm(proof, list);
  proof.given([], -less(proof, sizeTerm(proof, range), count).holds);
  return {
    cases: [{ when: ok, term: list }],
    tally: view.sameSize ? undefined : { count, ok, passes: (element) => yieldAt(element).present },
    visit(element) {
      const made = yieldAt(element);
      proof.given([ok], made.ok);
      proof.given([ok, made.present], isFilled(proof, list));
      if (element !== witness) return;
      proof.given([-ok], -made.ok);
      proof.given([ok, isFilled(proof, list)], made.present);
    },
  };
}

/** If one filter keeps more of a list than another, some element passes the one and not the other. */
export function relateCounts(proof: Proof, a: Loop, b: Loop): void {
  if (!a.tally || !b.tally) return;
  for (const [more, fewer] of [
    [a.tally, b.tally],
    [b.tally, a.tally],
  ] as const) {
    const element = `element of ${more.count.key} beyond ${fewer.count.key}`;
    const exceeds = less(proof, fewer.count, more.count).holds;
    proof.given([more.ok, fewer.ok, exceeds], proof.and(more.passes(element), -fewer.passes(element)));
    a.visit(element);
    b.visit(element);
    const constants = [more, fewer].flatMap(
      ({ count }) => proof.tests.get(count.key)?.tests.map(({ constant }) => constant) ?? [],
    );
    for (const limit of [...new Set(constants)].map((constant) => proof.constant(constant))) {
      proof.given([-exceeds, less(proof, fewer.count, limit).holds], less(proof, more.count, limit).holds);
      proof.given([-exceeds, less(proof, limit, more.count).holds], less(proof, limit, fewer.count).holds);
    }
  }
}

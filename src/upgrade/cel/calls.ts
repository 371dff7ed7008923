import { callFunction } from "../../apiserver/cel/library/index.js";
import type { TypeName } from "../../apiserver/cel/value.js";
import { compilePattern } from "../../apiserver/validation/pattern.js";
import { enumOf, equals, less, rangeOf, type Truth, truthOf } from "./comparisons.js";
import { isFilled, itemsOf, lookUp, sizeOf } from "./containers.js";
import { TRUE } from "./logic.js";
import { always, type Cases, NONE, type Proof, some, type Term } from "./terms.js";

/** Functions that cannot fail when every argument is a string, with the type that they give. */
const TOTAL_ON_STRINGS: ReadonlyMap<string, TypeName> = new Map([
  ...".contains .startsWith .endsWith isURL isIP isCIDR isQuantity isSemver"
    .split(" ")
    .map((name) => [name, "bool"] as const),
  ..."_+_ .lowerAscii .upperAscii .trim .replace".split(" ").map((name) => [name, "string"] as const),
  [".split", "list"],
]);
const RESULTS: ReadonlyMap<string, TypeName> = new Map([
  ["int", "int"],
  ["string", "string"],
  ["duration", "duration"],
  ["timestamp", "timestamp"],
  [".matches", "bool"],
]);
const ARITHMETIC = ["_+_", "_-_", "_*_", "_/_", "_%_"];

/** A function whose arguments have all been evaluated. */
export function applyCall(proof: Proof, written: string, args: readonly Term[]): Cases {
  const name = written === "size" || written === "matches" ? `.${written}` : written;
  const values = args.map(({ value }) => value).filter((value) => value !== undefined);
  if (values.length === args.length) {
    return proof.fold(() => callFunction(name, values, () => proof.spend())) ?? proof.unknown(name, args);
  }
  const [a = NONE, b = NONE] = args;
  const from = ({ holds, fails }: Truth): Cases => proof.boolean(holds, fails);
  const negated = ({ holds, fails }: Truth): Cases => proof.boolean(fails, holds);
  switch (name) {
    case "_==_":
      return from(same(proof, a, b));
    case "_!=_":
      return negated(same(proof, a, b));
    case "_<_":
      return from(less(proof, a, b));
    case "_>_":
      return from(less(proof, b, a));
    case "_<=_":
      return negated(less(proof, b, a));
    case "_>=_":
      return negated(less(proof, a, b));
    case "!_":
      return negated(truthOf(proof, always(a)));
    case "type":
      return a.type && a.type !== "optional"
        ? always(proof.constant({ type: "type", name: a.type }))
        : proof.unknown(name, args, "type", true);
    case "dyn":
      return always(a);
    case "optional.of":
      return always(some(a));
    case ".hasValue":
      return proof.chain(asOptional(proof, a), ({ inner }) => always(proof.constant(inner !== undefined)));
    case ".value":
      return proof.chain(asOptional(proof, a), ({ inner }) => (inner ? always(inner) : []));
    case "@in":
      return membership(proof, a, b);
  }
  const open = args.find(({ value }) => value === undefined) ?? a;
  const listed = values.length === args.length - 1 ? enumOf(open) : undefined;
  if (listed) {
    const choices = listed
      .map((value) => proof.constant(value))
      .map((term) => ({ when: equals(proof, open, term).holds, term }));
    return proof.chain(choices, (choice) =>
      applyCall(
        proof,
        name,
        args.map((arg) => (arg === open ? choice : arg)),
      ),
    );
  }
  return name === ".size" ? sizeOf(proof, a) : uninterpreted(proof, name, args);
}

/** Splits a term into `some` and `NONE`. */
export function asOptional(proof: Proof, term: Term): Cases {
  if (term.inner || term.key === NONE.key) return always(term);
  const isOptional = proof.atom(`optional ${term.key}`);
  const hasValue = proof.atom(`filled optional ${term.key}`);
  return proof.only(isOptional, () => [
    { when: hasValue, term: some({ key: `value(${term.key})` }) },
    { when: -hasValue, term: NONE },
  ]);
}

/** Equality, with `== ''` taken as a question of size. */
function same(proof: Proof, a: Term, b: Term): Truth {
  const text = comparedWithEmpty(a, b);
  if (text?.type !== "string" || text.value !== undefined || enumOf(text)) return equals(proof, a, b);
  const fails = isFilled(proof, text);
  proof.given([], proof.differ(fails, equals(proof, a, b).holds));
  return { holds: -fails, fails };
}

function comparedWithEmpty(a: Term, b: Term): Term | undefined {
  if (a.value === "") return b;
  return b.value === "" ? a : undefined;
}

function membership(proof: Proof, item: Term, container: Term): Cases {
  const items = itemsOf(proof, container);
  if (items) {
    const matches = items.map(({ present, cases }) => ({
      present,
      ...truthOf(
        proof,
        proof.chain(cases, (other) => applyCall(proof, "_==_", [item, other])),
      ),
    }));
    // An item that cannot be compared may end the search with an error.
    const isSound = proof.and(...matches.map(({ present, holds, fails }) => proof.or(-present, holds, fails)));
    const holds = proof.or(...matches.map(({ present, holds }) => proof.and(present, holds)));
    return [
      ...proof.only(isSound, () => proof.boolean(holds)),
      ...proof.only(-isSound, () => proof.unknown("@in", [item, container], "bool")),
    ];
  }
  const found = container.type === "map" ? lookUp(proof, container, item) : undefined;
  if (!found) return proof.unknown("@in", [item, container], "bool");
  return proof.boolean(proof.and(found.present, proof.succeeds(found.cases)), -found.present);
}

function uninterpreted(proof: Proof, name: string, args: readonly Term[]): Cases {
  const [a = NONE, b = NONE] = args;
  const onStrings = args.every(({ type }) => type === "string");
  if (name === ".matches" && onStrings && typeof b.value === "string" && compilePattern(b.value)) {
    const matches = proof.unknown(name, args, "bool", true);
    if (a.limits?.schema.pattern === b.value) proof.given([a.limits.exists], truthOf(proof, matches).holds);
    return matches;
  }
  if (onStrings && TOTAL_ON_STRINGS.has(name)) return proof.unknown(name, args, TOTAL_ON_STRINGS.get(name), true);
  if (ARITHMETIC.includes(name) && a.type === "int" && b.type === "int") return arithmetic(proof, name, a, b);
  return proof.unknown(name, args, RESULTS.get(name));
}

/** A sum, difference or product of bounded integers is bounded, and cannot overflow. */
function arithmetic(proof: Proof, name: string, a: Term, b: Term): Cases {
  const ends = ({ value, limits }: Term): number[] =>
    value === undefined ? Object.values(rangeOf(limits?.schema ?? {})) : [Number(value)];
  const combine = {
    "_+_": (x: number, y: number) => x + y,
    "_-_": (x: number, y: number) => x - y,
    "_*_": (x: number, y: number) => x * y,
  }[name];
  const corners = ends(a).flatMap((x) => ends(b).map((y) => combine?.(x, y) ?? Number.NaN));
  const isBounded = [...corners, ...ends(a), ...ends(b)].every(Number.isSafeInteger);
  const operands = name === "_+_" || name === "_*_" ? [a, b].sort((x, y) => (x.key < y.key ? -1 : 1)) : [a, b];
  const result = proof.unknown(name, operands, "int", isBounded);
  if (!isBounded) return result;
  const schema = { type: "integer", minimum: Math.min(...corners), maximum: Math.max(...corners) } as const;
  const exists = proof.and(a.limits?.exists ?? TRUE, b.limits?.exists ?? TRUE);
  return proof.chain(result, (term) => always({ ...term, limits: { schema, exists } }));
}

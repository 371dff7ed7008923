import { isBefore } from "../../../schema/builtin/facts.js";
import type { Expr } from "../parse.js";
import { is } from "../value.js";
import { chargeFor, PRICED_BY_CEL, UNBOUNDED } from "./call-costs.js";
import type { Shape } from "./shapes.js";
import { extended, NO_TRAIL, shapeAt, type Trail } from "./trail.js";
import type { Typing } from "./typecheck.js";
import { DYN, holds, OPEN, type Type } from "./types.js";

/** An expression that has been priced. */
interface Term {
  readonly expr: Expr;
  readonly type: Type;
  readonly cost: number;
  readonly trail: Trail;
  size?: number | undefined;
  /** The size of the largest element of a list or map that the rule builds. */
  readonly largest?: number | undefined;
}

type Priced = Omit<Term, "expr" | "type" | "trail"> & { readonly trail?: Trail };
type Scope = ReadonlyMap<string, () => Trail>;

const NEW_LIST = 10;
const NEW_MAP = 30;
/** What a macro's own bookkeeping costs, once and for each element. */
const LOOPS: Readonly<Record<string, readonly [once: number, each: number]>> = {
  all: [1, 3],
  exists: [1, 4],
  exists_one: [2, 2],
  filter: [NEW_LIST + 1, NEW_LIST + 3],
  map: [NEW_LIST + 1, NEW_LIST + 2],
  transformList: [NEW_LIST + 1, NEW_LIST + 2],
  transformMap: [NEW_MAP + 1, 3],
  transformMapEntry: [NEW_MAP + 1, 2],
};
const SCALAR = /^(?:bool|int|uint|double|duration|timestamp)$/;

/**
 * The most that one run of a well-typed expression costs, as a server of that release estimates it.
 * Or else a clause on what is not modelled. Operands are priced in the server's order, which matters to their trails.
 */
export function estimateCost(root: Expr, typing: Typing, self: Shape, release: string): number | string {
  /** From 1.33 on, a size is kept once it is found, and built lists and optional values have sizes too. */
  const keepsSizes = !isBefore("1.33", release);
  let doubt: string | undefined;

  function sizeAt(trail: Trail): number | undefined {
    const shape = shapeAt(trail, self);
    return (isBefore("1.34", release) ? shape?.earlierSize : undefined) ?? shape?.size;
  }

  function sizeOf(term: Term): number {
    const size = term.size ?? sizeAt(term.trail);
    if (keepsSizes) term.size = size;
    return size ?? (isScalar(term.type) ? 1 : UNBOUNDED);
  }

  function isScalar({ name, parameters: [inner] }: Type): boolean {
    return SCALAR.test(name) || (keepsSizes && name === "optional" && inner !== undefined && isScalar(inner));
  }

  function price(expr: Expr, scope: Scope): Term {
    const { cost, trail = NO_TRAIL, ...sizes } = priceParts(expr, scope);
    return { ...sizes, expr, type: typing.types.get(expr) ?? DYN, cost: Math.min(cost, UNBOUNDED), trail };
  }

  function priceParts(expr: Expr, scope: Scope): Priced {
    switch (expr.op) {
      case "literal": {
        const { value } = expr;
        return {
          cost: 0,
          size: typeof value === "string" ? [...value].length : is(value, "bytes") ? value.value.length : 1,
        };
      }
      case "ident":
        return { cost: 1, trail: scope.get(expr.name)?.() ?? extended(NO_TRAIL, expr.name) };
      case "macro":
        return expr.name.startsWith("opt") ? optionalMacro(expr, scope) : loop(expr, scope);
      case "call":
        return /^(?:\[\]|\{\})$/.test(expr.name) ? container(expr, scope) : call(expr, scope);
      default: {
        const { cost, type, trail } = price(expr.args[0], scope);
        if (expr.op !== "select") return { cost: cost + Number(expr.op === "select?") };
        return {
          cost: cost + Number(type.name === "object" || type.name === "map"),
          trail: extended(trail, expr.name),
        };
      }
    }
  }

  function container({ name, args }: Extract<Expr, { op: "call" }>, scope: Scope): Priced {
    const isList = name === "[]";
    let [cost, largest] = [isList ? NEW_LIST : NEW_MAP, 0];
    for (const [index, arg] of args.entries()) {
      const term = price(arg.op === "call" && arg.name === "?" ? (arg.args[0] as Expr) : arg, scope);
      cost += term.cost;
      if (isList || index % 2 === 1) largest = Math.max(largest, sizeOf(term));
    }
    return { cost, size: isList ? args.length : args.length / 2, largest: keepsSizes ? largest : undefined };
  }

  function call(expr: Extract<Expr, { op: "call" }>, scope: Scope): Priced {
    const { name, args } = expr;
    const priced = (arg: Expr) => {
      const term = price(arg, scope);
      return { term, size: sizeOf(term) };
    };
    const rest = args.slice(Number(name.startsWith("."))).map(priced);
    const all = rest.length < args.length ? [priced(args[0] as Expr), ...rest] : rest;
    const operands = all.map(({ term, size }) => ({
      ...term,
      size: keepsSizes && PRICED_BY_CEL.test(name) ? size : sizeOf(term),
      itemSize: itemSizeOf(term.trail),
    }));
    const charges = (typing.signatures.get(expr) ?? []).map((form) => chargeFor(name, form, operands, release));
    if (charges.includes(undefined)) doubt ??= `applies ${name.slice(1)}() to a computed text`;
    const sizes = charges.flatMap((charge) => charge?.size ?? []);
    const size = sizes.length > 0 ? Math.min(Math.max(...sizes), UNBOUNDED) : undefined;
    const [a, b, c] = all.map(({ term }) => term);
    if (name === "_?_:_" && a && b && c)
      return { cost: a.cost + Math.max(b.cost, c.cost), size, largest: larger(b, c) };
    const cost = Math.max(...charges.map((charge) => charge?.cost ?? 0)) + sum(operands);
    if (name === "dyn" && keepsSizes) return { cost, size: operands[0]?.size, largest: a?.largest };
    if (name !== "_[_]" || !a || a.type.name === "optional")
      return { cost, size, largest: name === "_+_" ? larger(a, b) : undefined };
    const trail = extended(a.trail, a.type.name === "list" ? "@items" : "@values");
    return { cost, trail, size: keepsSizes ? (a.largest ?? sizeAt(trail)) : undefined };
  }

  function itemSizeOf({ steps, length }: Trail): number {
    const items = { steps: [...steps.slice(0, length), "@items"], length: length + 1 };
    return (length > 0 ? sizeAt(items) : undefined) ?? UNBOUNDED;
  }

  function loop({ name, variables, args }: Extract<Expr, { op: "macro" }>, scope: Scope): Priced {
    const range = price(args[0] as Expr, scope);
    const steps = range.type.name === "list" ? ["@indices", "@items"].slice(-variables.length) : ["@keys", "@values"];
    const inner = new Map(scope);
    for (const [index, variable] of variables.entries()) {
      const find = (): Trail => extended(range.trail, steps[index] ?? "");
      const kept = keepsSizes ? find() : range.type.name === "dyn" ? NO_TRAIL : undefined;
      inner.set(variable, () => kept ?? find());
    }
    const bodies = args.slice(1).map((body) => price(body, inner));
    const kept = name === "filter" ? itemOf(range, inner.get(variables[0] ?? "")?.()) : bodies.at(-1);
    const largest = keepsSizes && kept && /^(?:filter|map|transformList)$/.test(name) ? sizeOf(kept) : undefined;
    const [once, each] = LOOPS[name] ?? [0, 0];
    const count = sizeOf(range);
    const size = keepsSizes && once < NEW_LIST ? 1 : count;
    return { cost: range.cost + once + count * (each + sum(bodies)), size, largest };
  }

  function optionalMacro(expr: Extract<Expr, { op: "macro" }>, scope: Scope): Priced {
    const [variable = ""] = expr.variables;
    const target = price(expr.args[0] as Expr, scope);
    // 1.31 checks the target twice, and may refuse it for getting two types.
    if (isBefore("1.32", release) && hasOpenType(target.expr))
      doubt ??= `applies ${expr.name}() to a value without a type`;
    const inner = new Map(scope);
    if (keepsSizes) inner.set(variable, () => NO_TRAIL);
    const body = price(expr.args[1] as Expr, inner);
    const wraps = expr.name === "optMap";
    // The target runs twice: to see whether it has a value, and to take that.
    const cost = 2 * (target.cost + 1) + NEW_LIST + body.cost + Number(wraps);
    if (!isScalar(typing.types.get(expr) ?? DYN)) return { cost, size: UNBOUNDED };
    return { cost, size: wraps ? 1 : Math.max(sizeOf(body), 1) };
  }

  function hasOpenType(expr: Expr): boolean {
    // These macros expand to a use of `optional.none()`.
    if (expr.op === "macro" && expr.name.startsWith("opt")) return true;
    return holds(typing.types.get(expr) ?? DYN, OPEN.name) || expr.args.some(hasOpenType);
  }

  const { cost } = price(root, new Map());
  return doubt ?? cost;
}

function itemOf(range: Term, trail = NO_TRAIL): Term {
  return { expr: range.expr, type: range.type.parameters[0] ?? DYN, cost: 0, trail };
}

function sum(terms: readonly { readonly cost: number }[]): number {
  return terms.reduce((total, { cost }) => total + cost, 0);
}

function larger(a: Term | undefined, b: Term | undefined): number | undefined {
  return a?.largest === undefined || b?.largest === undefined ? undefined : Math.max(a.largest, b.largest);
}

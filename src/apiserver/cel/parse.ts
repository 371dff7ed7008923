// Matches Parse in github.com/google/cel-go/parser, but leaves macros as they are written.

import { parse } from "@bufbuild/cel";
import { messageOf } from "../../object/errors.js";
import { memoized } from "../../object/memoized.js";
import { isFunction } from "./library/index.js";
import { GROUP, NAME, OPTIONAL, respell } from "./respell.js";
import { bytes, type Value } from "./value.js";

/**
 * A rule's syntax tree, with its macros as written.
 *
 * A call is named `_+_`, `!_` or `@in` for an operator, `size` for a function, and `.size` for a method, whose target
 * is its first argument. `[]` builds a list and `{}` a map, from keys and values in turn; `?` marks an optional
 * item or key in them. A macro's first argument is what it ranges over.
 */
export type Expr =
  | { readonly op: "literal"; readonly value: Value; readonly args: readonly [] }
  | { readonly op: "ident"; readonly name: string; readonly args: readonly [] }
  | { readonly op: "select" | "select?" | "has"; readonly name: string; readonly args: readonly [Expr] }
  | { readonly op: "call"; readonly name: string; readonly args: readonly Expr[] }
  | {
      readonly op: "macro";
      readonly name: string;
      readonly variables: readonly string[];
      readonly args: readonly Expr[];
    };

export type Call = Extract<Expr, { op: "call" }>;
export type Macro = Extract<Expr, { op: "macro" }>;
export type Selection = Extract<Expr, { op: "select" | "select?" | "has" }>;

type Parsed = NonNullable<ReturnType<typeof parse>["expr"]>;
type ParsedAs<Case> = Extract<Parsed["exprKind"], { case: Case }>["value"];

/** How many variables a macro binds, by its number of arguments. */
const MACROS: ReadonlyMap<string, Readonly<Record<number, number>>> = new Map(
  Object.entries<Record<number, number>>({
    all: { 2: 1, 3: 2 },
    exists: { 2: 1, 3: 2 },
    exists_one: { 2: 1, 3: 2 },
    existsOne: { 2: 1, 3: 2 },
    map: { 2: 1, 3: 1 },
    filter: { 2: 1 },
    sortBy: { 2: 1 },
    optMap: { 2: 1 },
    optFlatMap: { 2: 1 },
    transformList: { 3: 2, 4: 2 },
    transformMap: { 3: 2, 4: 2 },
    transformMapEntry: { 3: 2, 4: 2 },
  }),
);

/** Well beyond what the server parses, and well within the stack. */
const MAX_DEPTH = 500;
const TOO_DEEP = "it is nested too deeply";

function isDeeperThan(expr: Expr, depth: number): boolean {
  return depth === 0 || expr.args.some((arg) => isDeeperThan(arg, depth - 1));
}

/** The tree of a rule, or what is wrong with its syntax. */
export const parseRule: (text: string) => Expr | string = memoized((text) => {
  try {
    const expr = convert(parse(respell(text)).expr);
    return isDeeperThan(expr, MAX_DEPTH) ? TOO_DEEP : expr;
  } catch (error) {
    // The library's positions count in the respelled text.
    return error instanceof RangeError ? TOO_DEEP : messageOf(error).replace(/^<input>:\d+:\d+: /, "");
  }
});

function call(name: string, ...args: Expr[]): Expr {
  return { op: "call", name, args };
}

function literal(value: Value): Expr {
  return { op: "literal", value, args: [] };
}

function convert(node: Parsed | undefined): Expr {
  const kind = node?.exprKind;
  switch (kind?.case) {
    case "constExpr":
      return literal(constantOf(kind.value));
    case "identExpr":
      return { op: "ident", name: kind.value.name.replace(`.${NAME}`, "").replace(NAME, ""), args: [] };
    case "selectExpr":
      return convertSelection(kind.value);
    case "callExpr": {
      const { function: name, target } = kind.value;
      const args = kind.value.args.map(convert);
      return target ? convertMethod(name.replace(NAME, ""), convert(target), args) : convertCall(name, args);
    }
    case "listExpr":
      return call("[]", ...kind.value.elements.map(convert));
    case "structExpr":
      return convertMap(kind.value);
    default:
      throw new Error("an expression is missing");
  }
}

function constantOf({ constantKind }: ParsedAs<"constExpr">): Value {
  const { case: type, value } = constantKind;
  if (type === "uint64Value") return { type: "uint", value };
  if (type === "bytesValue") return bytes(value);
  if (type === "nullValue" || typeof value === "object") return null;
  return value ?? null;
}

function convertSelection({ field, operand, testOnly }: ParsedAs<"selectExpr">): Selection {
  if (!field.startsWith(OPTIONAL)) {
    return { op: testOnly ? "has" : "select", name: field.slice(NAME.length), args: [convert(operand)] };
  }
  if (testOnly) throw new Error("invalid argument to has() macro");
  return { op: "select?", name: field.slice(OPTIONAL.length), args: [convert(operand)] };
}

function convertMap({ messageName, entries }: ParsedAs<"structExpr">): Expr {
  if (messageName !== "") throw new Error("a rule cannot build a message");
  const keysAndValues = entries.flatMap(({ keyKind, value }) => {
    const key = keyKind.case === "mapKey" ? keyKind.value : undefined;
    return [convert(key), convert(value)];
  });
  return call("{}", ...keysAndValues);
}

function convertCall(name: string, args: Expr[]): Expr {
  const [first, second] = args;
  if (name === GROUP && first && !second) return first;
  if (name === GROUP) throw new Error("parentheses must hold one expression");
  if (name === "has") throw new Error("invalid argument to has() macro");
  if (name === "_?_:_" && first?.op === "ident" && first.name === OPTIONAL) return call("?", ...args.slice(2));
  if (name === "_[_]" && first && second?.op === "call" && second.name === "?") {
    return call("_[?_]", first, ...second.args);
  }
  return call(name, ...args);
}

function convertMethod(name: string, target: Expr, args: Expr[]): Expr {
  if (target.op === "ident" && isFunction(`${target.name}.${name}`, args.length)) {
    return call(`${target.name}.${name}`, ...args);
  }
  const count = MACROS.get(name)?.[args.length];
  if (count === undefined) return call(`.${name}`, target, ...args);
  const variables = args.slice(0, count).map((variable) => {
    if (variable.op !== "ident") throw new Error(`the variable of ${name}() must be a simple name`);
    return variable.name;
  });
  return {
    op: "macro",
    name: name === "existsOne" ? "exists_one" : name,
    variables,
    args: [target, ...args.slice(count)],
  };
}

/** `optMap` and `optFlatMap` unwrap one optional value, where the other macros loop. */
export function isOptionalMacro({ name }: Macro): boolean {
  return name === "optMap" || name === "optFlatMap";
}

/** An item or a key with a `?` before it, in a list or map literal. */
export function isMarkedOptional(expr: Expr | undefined): boolean {
  return expr?.op === "call" && expr.name === "?";
}

/** The names that an expression takes from outside. */
export function freeNames(expr: Expr): Set<string> {
  if (expr.op === "ident") return new Set([expr.name]);
  const bound = expr.op === "macro" ? expr.variables : [];
  return new Set(
    expr.args.flatMap((arg, index) => [...freeNames(arg)].filter((name) => index === 0 || !bound.includes(name))),
  );
}

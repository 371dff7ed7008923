import { TYPE_NAMES } from "../evaluate.js";
import { propertyName, RESERVED } from "../names.js";
import type { Expr } from "../parse.js";
import { typeOf } from "../value.js";
import { doubtAboutLiterals } from "./literals.js";
import { type Signature, signaturesFor } from "./signatures.js";
import { BOOL, common, DYN, holds, named, OPEN, spell, type Type, typeOfShape } from "./types.js";

export interface Typing {
  readonly types: Map<Expr, Type>;
  /** The forms that each call may take. It has several where an argument is `dyn`. */
  readonly signatures: Map<Expr, readonly Signature[]>;
  /** Why the server certainly refuses the expression, as a clause. */
  flaw?: string;
  /** The first thing in it that is not modelled, as a clause. */
  doubt?: string;
  /** A reserved word that it reads as a field of an object, without escaping it. */
  keyword?: string;
}

type Scope = ReadonlyMap<string, Type>;
type Macro = Extract<Expr, { op: "macro" }>;

/** What is not modelled counts as `dyn`, which fits everywhere, so a flaw never rests on a guess. */
export function typecheck(root: Expr, rootScope: Scope): Typing {
  const typing: Typing = { types: new Map(), signatures: new Map() };
  let formatDepth = 0;
  function note(key: "flaw" | "doubt", clause: string): Type {
    typing[key] ??= clause;
    return DYN;
  }

  function check(expr: Expr, scope: Scope): Type {
    const type = infer(expr, scope);
    typing.types.set(expr, type);
    return type;
  }

  function infer(expr: Expr, scope: Scope): Type {
    switch (expr.op) {
      case "literal":
        return named(expr.value === null ? "null" : typeOf(expr.value));
      case "ident":
        return scope.get(expr.name) ?? (TYPE_NAMES.has(expr.name) ? named("type") : note("doubt", `uses ${expr.name}`));
      case "macro":
        return macro(expr, scope);
      case "call": {
        const isFormat = Number(expr.name === ".format");
        formatDepth += isFormat;
        const args = expr.args.map((arg) => check(arg, scope));
        formatDepth -= isFormat;
        return call(expr, args);
      }
      default: {
        const holder = check(expr.args[0], scope);
        const type = fieldOf(holder.name === "optional" ? inside(holder) : holder, expr.name);
        if (expr.op === "has") return BOOL;
        return expr.op === "select?" || holder.name === "optional" ? named("optional", type) : type;
      }
    }
  }

  function fieldOf(holder: Type, name: string): Type {
    if (holder.name === "map") return inside(holder);
    if (holder.name === "dyn") return DYN;
    if (holder === OPEN) return note("doubt", `reads the field ${name} of a value without a type`);
    if (!holder.shape) return note("flaw", `reads the field ${name} of a value of type ${spell(holder)}`);
    if (RESERVED.has(name)) typing.keyword ??= name;
    const shape = holder.shape.field?.(propertyName(name));
    return shape
      ? typeOfShape(shape)
      : note("flaw", `reads the field ${name}, which the schema does not declare there`);
  }

  function call(expr: Extract<Expr, { op: "call" }>, args: readonly Type[]): Type {
    if (expr.name === "?") return args[0] ?? DYN;
    if (expr.name === "[]" || expr.name === "{}") return container(expr, args);
    const label = /\w{2}/.test(expr.name) ? `${expr.name.replace(/^[.@]/, "")}()` : expr.name.replaceAll("_", "");
    const signatures = signaturesFor(expr.name, args);
    if (!signatures) return note("doubt", `uses ${label}`);
    const [first, ...others] = signatures;
    if (!first) return note("flaw", `applies ${label.replace(/^in\(\)$/, "in")} to ${listed(args)}`);
    typing.signatures.set(expr, signatures);
    const doubt = doubtAboutLiterals(expr, typing.types);
    if (doubt) note("doubt", doubt);
    if (others.length > 0 && (expr.name === "_[_]" || args.some((arg) => holds(arg, OPEN.name))))
      return note("doubt", `applies ${label} to a value without a type`);
    return others.every(({ result }) => spell(result) === spell(first.result)) ? first.result : DYN;
  }

  function container({ name, args }: Extract<Expr, { op: "call" }>, types: readonly Type[]): Type {
    const isMarked = (arg: Expr | undefined): boolean => arg?.op === "call" && arg.name === "?";
    const unwrapped = (type: Type): Type =>
      type.name === "optional" ? inside(type) : note("doubt", "marks as optional what is not");
    if (name === "[]")
      return named("list", alike(types.map((type, at) => (isMarked(args[at]) ? unwrapped(type) : type))));
    const values = types.flatMap((type, at) => (at % 2 === 0 ? [] : isMarked(args[at - 1]) ? unwrapped(type) : type));
    return named("map", alike(types.filter((_, at) => at % 2 === 0)), alike(values));
  }

  /** Only the arguments of `format()` may mix types in one literal. */
  function alike(types: readonly Type[]): Type {
    return types.reduce((sofar, type) => {
      const both = common(sofar, type);
      if (formatDepth > 0) return both ?? DYN;
      const clause = `mixes ${listed([sofar, type])} in a literal`;
      if (!both) return note("flaw", clause);
      const isLoose = both === OPEN || holds(sofar, "dyn") !== holds(type, "dyn");
      return sofar !== OPEN && isLoose ? note("doubt", clause) : both;
    }, OPEN);
  }

  function macro(expr: Macro, scope: Scope): Type {
    const { name, variables, args } = expr;
    const bound = variablesOf(expr, check(args[0] as Expr, scope));
    const inner = new Map([...scope, ...variables.map((variable, at) => [variable, bound[at] ?? DYN] as const)]);
    const bodies = args.slice(1).map((body) => check(body, inner));
    const [key = DYN] = bound;
    const last = bodies.at(-1) ?? DYN;
    const isTest = /^(?:all|exists|exists_one|filter)$/.test(name);
    const [test = BOOL] = isTest || bodies.length > 1 ? bodies : [];
    if (!common(test, BOOL)) note("flaw", `gives ${name}() a condition of type ${spell(test)}`);
    if (isTest) return name === "filter" ? named("list", key) : BOOL;
    if (name === "map" || name === "transformList") return named("list", last);
    if (name === "transformMap") return named("map", key, last);
    if (name === "optMap") return named("optional", last);
    const wanted = { optFlatMap: "optional", transformMapEntry: "map" }[name];
    return last.name === wanted ? last : note("doubt", `uses ${name}()`);
  }

  function variablesOf({ name, variables }: Macro, range: Type): readonly Type[] {
    if (range.name === "dyn") return [];
    if (range === OPEN) return [note("doubt", `applies ${name}() to a value without a type`)];
    const fits = name.startsWith("opt") ? /^(?:optional|null)$/ : /^(?:list|map)$/;
    if (!fits.test(range.name)) return [note("flaw", `applies ${name}() to ${spell(range)}`)];
    return range.name === "list" && variables.length === 2 ? [named("int"), inside(range)] : range.parameters;
  }

  check(root, rootScope);
  return typing;
}

function inside({ parameters }: Type): Type {
  return parameters.at(-1) ?? DYN;
}

function listed(types: readonly Type[]): string {
  const names = types.map(spell);
  const objects = new Set(types.flatMap(({ shape }) => shape ?? []));
  return objects.size > 1 ? "objects of different places in the schema" : names.join(" and ") || "nothing";
}

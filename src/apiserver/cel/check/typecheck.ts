// Matches Check in github.com/google/cel-go/checker.

import { TYPE_NAMES } from "../evaluate.js";
import { propertyName, RESERVED } from "../names.js";
import { type Call, type Expr, isMarkedOptional, isOptionalMacro, type Macro, type Selection } from "../parse.js";
import { typeOf } from "../value.js";
import { doubtAboutLiterals } from "./literals.js";
import { type Signature, signaturesFor } from "./signatures.js";
import { BOOL, celTypeOf, common, DYN, holds, named, OPEN, spell, type Type } from "./types.js";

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

/** The type of each variable. */
type Declarations = ReadonlyMap<string, Type>;

/** Macros whose only body is a condition. */
const PREDICATE_MACROS = new Set(["all", "exists", "exists_one", "filter"]);

/** What is not modelled counts as `dyn`, which fits everywhere, so a flaw never rests on a guess. */
export function typecheck(root: Expr, declarations: Declarations): Typing {
  const checker = new Checker();
  checker.check(root, declarations);
  return checker.typing;
}

class Checker {
  readonly typing: Typing = { types: new Map(), signatures: new Map() };
  /** How many calls of `format()` enclose the expression that is being checked. */
  private formatDepth = 0;

  check(expr: Expr, declarations: Declarations): Type {
    const type = this.infer(expr, declarations);
    this.typing.types.set(expr, type);
    return type;
  }

  private flaw(clause: string): Type {
    this.typing.flaw ??= clause;
    return DYN;
  }

  private doubt(clause: string): Type {
    this.typing.doubt ??= clause;
    return DYN;
  }

  private infer(expr: Expr, declarations: Declarations): Type {
    switch (expr.op) {
      case "literal":
        return named(expr.value === null ? "null" : typeOf(expr.value));
      case "ident":
        return declarations.get(expr.name) ?? this.undeclared(expr.name);
      case "macro":
        return this.macro(expr, declarations);
      case "call":
        return this.call(expr, declarations);
      default:
        return this.selection(expr, declarations);
    }
  }

  private undeclared(name: string): Type {
    return TYPE_NAMES.has(name) ? named("type") : this.doubt(`uses ${name}`);
  }

  private selection({ op, name, args }: Selection, declarations: Declarations): Type {
    const holder = this.check(args[0], declarations);
    const isOptional = holder.name === "optional";
    const type = this.fieldOf(isOptional ? inside(holder) : holder, name);
    if (op === "has") return BOOL;
    return op === "select?" || isOptional ? named("optional", type) : type;
  }

  private fieldOf(holder: Type, name: string): Type {
    if (holder.name === "map") return inside(holder);
    if (holder.name === "dyn") return DYN;
    if (holder === OPEN) return this.doubt(`reads the field ${name} of a value without a type`);
    if (!holder.declType) return this.flaw(`reads the field ${name} of a value of type ${spell(holder)}`);
    if (RESERVED.has(name)) this.typing.keyword ??= name;
    const field = holder.declType.field?.(propertyName(name));
    if (!field) return this.flaw(`reads the field ${name}, which the schema does not declare there`);
    return celTypeOf(field);
  }

  private call(expr: Call, declarations: Declarations): Type {
    const isFormat = expr.name === ".format";
    if (isFormat) this.formatDepth++;
    const args = expr.args.map((arg) => this.check(arg, declarations));
    if (isFormat) this.formatDepth--;

    switch (expr.name) {
      case "?":
        return args[0] ?? DYN;
      case "[]":
        return this.listLiteral(expr, args);
      case "{}":
        return this.mapLiteral(expr, args);
      default:
        return this.resolveOverload(expr, args);
    }
  }

  private resolveOverload(expr: Call, args: readonly Type[]): Type {
    const label = labelOf(expr.name);
    const signatures = signaturesFor(expr.name, args);
    if (!signatures) return this.doubt(`uses ${label}`);
    const [first, ...others] = signatures;
    if (!first) return this.flaw(`applies ${label.replace(/^in\(\)$/, "in")} to ${listed(args)}`);
    this.typing.signatures.set(expr, signatures);

    const doubt = doubtAboutLiterals(expr, this.typing.types);
    if (doubt) this.doubt(doubt);
    if (others.length === 0) return first.result;
    if (expr.name === "_[_]" || args.some((arg) => holds(arg, OPEN.name))) {
      return this.doubt(`applies ${label} to a value without a type`);
    }
    return others.every(({ result }) => spell(result) === spell(first.result)) ? first.result : DYN;
  }

  private listLiteral({ args }: Call, types: readonly Type[]): Type {
    const items = types.map((type, at) => this.entryType(args[at], type));
    return named("list", this.commonType(items));
  }

  private mapLiteral({ args }: Call, types: readonly Type[]): Type {
    const keys = types.filter((_, at) => at % 2 === 0);
    const values = types.flatMap((type, at) => (at % 2 === 1 ? this.entryType(args[at - 1], type) : []));
    return named("map", this.commonType(keys), this.commonType(values));
  }

  /** What a literal holds of a value, given the item or the key that may mark it as optional. */
  private entryType(marker: Expr | undefined, type: Type): Type {
    if (!isMarkedOptional(marker)) return type;
    return type.name === "optional" ? inside(type) : this.doubt("marks as optional what is not");
  }

  /** Only the arguments of `format()` may mix types in one literal. */
  private commonType(types: readonly Type[]): Type {
    return types.reduce((sofar, type) => {
      const both = common(sofar, type);
      if (this.formatDepth > 0) return both ?? DYN;
      const clause = `mixes ${listed([sofar, type])} in a literal`;
      if (!both) return this.flaw(clause);
      const isLoose = both === OPEN || holds(sofar, "dyn") !== holds(type, "dyn");
      return sofar !== OPEN && isLoose ? this.doubt(clause) : both;
    }, OPEN);
  }

  private macro(expr: Macro, declarations: Declarations): Type {
    const { name, variables, args } = expr;
    const range = this.check(args[0] as Expr, declarations);
    const variableTypes = this.variableTypes(expr, range);
    const inner = new Map(declarations);
    for (const [at, variable] of variables.entries()) inner.set(variable, variableTypes[at] ?? DYN);

    const bodies = args.slice(1).map((body) => this.check(body, inner));
    const condition = PREDICATE_MACROS.has(name) || bodies.length > 1 ? bodies[0] : undefined;
    if (condition && !common(condition, BOOL)) this.flaw(`gives ${name}() a condition of type ${spell(condition)}`);
    return resultOfMacro(name, variableTypes[0] ?? DYN, bodies.at(-1) ?? DYN) ?? this.doubt(`uses ${name}()`);
  }

  private variableTypes(macro: Macro, range: Type): readonly Type[] {
    if (range.name === "dyn") return [];
    if (range === OPEN) return [this.doubt(`applies ${macro.name}() to a value without a type`)];
    const accepted = isOptionalMacro(macro) ? ["optional", "null"] : ["list", "map"];
    if (!accepted.includes(range.name)) return [this.flaw(`applies ${macro.name}() to ${spell(range)}`)];
    const takesIndex = range.name === "list" && macro.variables.length === 2;
    return takesIndex ? [named("int"), inside(range)] : range.parameters;
  }
}

/** Undefined where it is not modelled. */
function resultOfMacro(name: string, firstVariable: Type, lastBody: Type): Type | undefined {
  switch (name) {
    case "all":
    case "exists":
    case "exists_one":
      return BOOL;
    case "filter":
      return named("list", firstVariable);
    case "map":
    case "transformList":
      return named("list", lastBody);
    case "transformMap":
      return named("map", firstVariable, lastBody);
    case "transformMapEntry":
      return lastBody.name === "map" ? lastBody : undefined;
    case "optMap":
      return named("optional", lastBody);
    case "optFlatMap":
      return lastBody.name === "optional" ? lastBody : undefined;
    default:
      return undefined;
  }
}

/** `size()` for a function or a method, and `+` for an operator. */
function labelOf(name: string): string {
  return /\w{2}/.test(name) ? `${name.replace(/^[.@]/, "")}()` : name.replaceAll("_", "");
}

function inside({ parameters }: Type): Type {
  return parameters.at(-1) ?? DYN;
}

function listed(types: readonly Type[]): string {
  const names = types.map(spell);
  const objects = new Set(types.flatMap(({ declType }) => declType ?? []));
  return objects.size > 1 ? "objects of different places in the schema" : names.join(" and ") || "nothing";
}

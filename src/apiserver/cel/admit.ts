import { isBefore, releaseOf } from "../../schema/builtin/facts.js";
import { childSchema, type Schema } from "../../schema/schema.js";
import { asResource } from "./from-json.js";
import { propertyName } from "./names.js";
import { type Expr, parseRule } from "./parse.js";

/** The first release that takes these calls in a new rule. A stored rule may use them one release earlier. */
const INTRODUCED: readonly (readonly [release: string, names: RegExp])[] = [
  ["1.32", /^format\./],
  ["1.33", /^(?:\.(?:first|last|unwrapOpt)|optional\.unwrap)$/],
  ["1.34", /^(?:semver|isSemver)$/],
  ["1.35", /^(?:\.(?:slice|flatten|distinct|reverse|sort|sortBy)|lists\.range)$/],
];
const TWO_VARIABLES_INTRODUCED = "1.33";

/** What is known of the value under each name. */
type Scope = ReadonlyMap<string, Schema | undefined>;

/** Why the server refuses a CRD that brings this expression to a node, as a clause. Types and cost are not checked. */
export function whyRefused(text: string, self: Schema, serverVersion: string | undefined): string | undefined {
  const expr = parseRule(text);
  if (typeof expr === "string") return `does not parse: ${expr}`;
  const scope = new Map(["self", "oldSelf"].map((name) => [name, self]));
  return newerCall(expr, serverVersion) ?? undeclaredField(expr, scope);
}

function newerCall(expr: Expr, serverVersion: string | undefined): string | undefined {
  if (expr.op === "call" || expr.op === "macro") {
    const name = expr.op === "macro" ? `.${expr.name}` : expr.name;
    const hasTwo = expr.op === "macro" && expr.variables.length === 2;
    const release = hasTwo ? TWO_VARIABLES_INTRODUCED : INTRODUCED.find(([, names]) => names.test(name))?.[0];
    if (release && isBefore(release, serverVersion)) {
      const call = `${name.replace(/^\./, "")}()${hasTwo ? " with two variables" : ""}`;
      return `uses ${call}, which Kubernetes ${releaseOf(serverVersion)} does not take in a new rule`;
    }
  }
  return expr.args.map((arg) => newerCall(arg, serverVersion)).find(Boolean);
}

function undeclaredField(expr: Expr, scope: Scope): string | undefined {
  if (expr.op === "select" || expr.op === "select?" || expr.op === "has") {
    const holder = schemaOf(expr.args[0], scope);
    if (holder?.type === "object" && holder.additionalProperties === undefined && !fieldOf(holder, expr.name))
      return `reads the field ${expr.name}, which the schema does not declare there`;
  }
  const inner = expr.op === "macro" ? new Map(scope) : undefined;
  if (expr.op === "macro") {
    const items = schemaOf(expr.args[0] as Expr, scope)?.items;
    // Of two variables, the first is the index. An optional's macro binds the list itself.
    const holdsItem = (index: number): boolean => index === expr.variables.length - 1 && !expr.name.startsWith("opt");
    for (const [index, name] of expr.variables.entries()) inner?.set(name, holdsItem(index) ? items : undefined);
  }
  return expr.args.map((arg, index) => undeclaredField(arg, (index > 0 && inner) || scope)).find(Boolean);
}

function schemaOf(expr: Expr, scope: Scope): Schema | undefined {
  if (expr.op === "ident") return scope.get(expr.name);
  const holder = expr.op === "select" || expr.op === "select?" ? schemaOf(expr.args[0], scope) : undefined;
  return holder && expr.op !== "literal" ? fieldOf(holder, expr.name) : undefined;
}

function fieldOf(holder: Schema, name: string): Schema | undefined {
  const key = propertyName(name);
  if (!holder.embeddedResource) return childSchema(holder, key);
  // A schema that spells out a resource's fields may show a rule more of the metadata than its name.
  return key === "metadata" ? {} : childSchema(asResource(holder), key);
}

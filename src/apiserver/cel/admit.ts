import { isBefore, releaseOf } from "../../schema/builtin/facts.js";
import { estimateCost } from "./check/cost.js";
import type { Shape } from "./check/shapes.js";
import { type Typing, typecheck } from "./check/typecheck.js";
import { named, OPEN, spell, typeOfShape } from "./check/types.js";
import { type Expr, freeNames, parseRule } from "./parse.js";

/** The first release that takes these calls in a new rule. A stored rule may use them one release earlier. */
const INTRODUCED: readonly (readonly [release: string, names: RegExp])[] = [
  ["1.32", /^format\./],
  ["1.33", /^(?:\.(?:first|last|unwrapOpt)|optional\.unwrap)$/],
  ["1.34", /^(?:semver|isSemver)$/],
  ["1.35", /^(?:\.(?:slice|flatten|distinct|reverse|sort|sortBy)|lists\.range)$/],
];
const TWO_VARIABLES_INTRODUCED = "1.33";
const KEYWORDS_INTRODUCED = "1.32";

/** A `rule` or `messageExpression` at its node of a schema. */
export interface Placed {
  readonly text: string;
  readonly key: "rule" | "messageExpression";
  readonly self: Shape | undefined;
  readonly optionalOldSelf: boolean;
  /** No list above it is without keys, so the server can pair a value with the stored one. */
  readonly hasOldSelf: boolean;
}

/** Each text is a clause about the expression. */
export type Admission =
  | { readonly flaw: string; readonly doubt?: never; readonly cost?: never }
  | { readonly flaw?: never; readonly doubt: string; readonly cost?: never }
  | { readonly flaw?: never; readonly doubt?: never; readonly cost: number };

/** Why a server of that release does not compile an expression, why that is not known, or what one run may cost. */
export function admit({ text, key, self, optionalOldSelf, hasOldSelf }: Placed, release: string): Admission {
  const expr = parseRule(text);
  if (typeof expr === "string") return { flaw: `does not parse: ${expr}` };
  if (!self) return { flaw: "is on a value to which the schema gives no type" };
  if (key === "rule") {
    const readsOldSelf = freeNames(expr).has("oldSelf");
    if (readsOldSelf && !hasOldSelf) return { flaw: "reads oldSelf within a list whose type is not map" };
    if (optionalOldSelf && !readsOldSelf) return { flaw: "has optionalOldSelf, but does not read oldSelf" };
  }
  const typing = typingOf(expr, self, optionalOldSelf);
  if (typing.flaw) return { flaw: typing.flaw };
  const [result = OPEN, wanted] = [typing.types.get(expr), key === "rule" ? "bool" : "string"];
  if (result === OPEN || (typing.doubt && result.name === "dyn")) return { doubt: typing.doubt ?? "has no type" };
  if (result.name !== wanted) return { flaw: `has the type ${spell(result)}, and not ${wanted}` };
  if (typing.doubt) return { doubt: typing.doubt };
  const cost = estimateCost(expr, typing, self, release);
  return typeof cost === "string" ? { doubt: cost } : { cost };
}

/** Why the server takes this expression only from a CRD that already has it, as a clause. */
export function whyTooNew(
  { text, self, optionalOldSelf }: Placed,
  serverVersion: string | undefined,
): string | undefined {
  const expr = parseRule(text);
  if (typeof expr === "string") return undefined;
  const keyword = self && isBefore(KEYWORDS_INTRODUCED, serverVersion) && typingOf(expr, self, optionalOldSelf).keyword;
  if (!keyword) return newerCall(expr, serverVersion);
  return `reads the field ${keyword}, which Kubernetes ${releaseOf(serverVersion)} takes in a new rule only as __${keyword}__`;
}

function typingOf(expr: Expr, self: Shape, optionalOldSelf: boolean): Typing {
  const type = typeOfShape(self);
  return typecheck(
    expr,
    new Map(Object.entries({ self: type, oldSelf: optionalOldSelf ? named("optional", type) : type })),
  );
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

import { groupBy } from "../../../object/collections.js";
import { matchingSteps } from "../../validation/pattern.js";
import { as, fail, is, typeOf, type Value } from "../value.js";
import { CONVERSIONS } from "./conversions.js";
import { LISTS } from "./lists.js";
import { NAMED_FORMATS } from "./named-formats.js";
import { NETWORK } from "./network.js";
import { OPERATORS } from "./operators.js";
import { QUANTITY } from "./quantity.js";
import { SEMVER } from "./semver.js";
import { STRINGS } from "./strings.js";
import { TIME } from "./time.js";
import { URLS } from "./url.js";

const OVERLOADS = groupBy(
  [OPERATORS, CONVERSIONS, STRINGS, LISTS, TIME, QUANTITY, URLS, NETWORK, NAMED_FORMATS, SEMVER]
    .flat()
    .flatMap((overload) => overload.names.split(" ").map((name) => ({ name, ...overload }))),
  ({ name }) => name,
);

/** Calls that may compare each item of one argument with each of the other, or of itself. */
const QUADRATIC = /^sets\.|^\.distinct$/;
const MATCHING = /^\.?(?:matches|find|findAll)$/;
const MATCHING_STEPS_PER_STEP = 250;

export function isFunction(name: string, arity: number): boolean {
  return OVERLOADS.get(name)?.some(({ parameters }) => parameters.length === arity) ?? false;
}

/** Picks the overload by the types of the values, and charges `spend` for their sizes. */
export function callFunction(name: string, args: readonly Value[], spend: (steps: number) => void): Value {
  const types = args.map(typeOf);
  const match = OVERLOADS.get(name)?.find(
    ({ parameters }) =>
      parameters.length === types.length && parameters.every((type, index) => type === "any" || type === types[index]),
  );
  if (!match) return fail(`no such overload: ${name.replace(/^[.@]|_/g, "")}(${types.join(", ")})`);
  if (QUADRATIC.test(name)) spend(weight(args[0]) * weight(args.at(-1)));
  else if (!name.endsWith("size")) for (const arg of args) spend(weight(arg));
  if (MATCHING.test(name))
    spend(matchingSteps(as(args[0] ?? null, "string"), as(args[1] ?? null, "string")) / MATCHING_STEPS_PER_STEP);
  const result = match.run(...args);
  spend(weight(result));
  return result;
}

function weight(value: Value | undefined): number {
  if (typeof value === "string") return value.length / 10;
  return is(value, "list") ? value.length : is(value, "bytes") ? value.value.length / 10 : 0;
}

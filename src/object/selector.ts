import { KubedeltaError } from "./errors.js";
import { digList, digObject, digString, entriesOf, getKey, type Json, type JsonObject } from "./json.js";
import { canonicalJson } from "./json-text.js";

type Operator = "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";

interface Requirement {
  readonly key: string;
  readonly operator: Operator;
  readonly values: readonly string[];
}

/** Labels match when they meet every requirement, so an empty selector matches everything. */
export type Selector = readonly Requirement[];

const OPERATORS: Readonly<Record<string, Operator>> = {
  "=": "In",
  "==": "In",
  in: "In",
  "!=": "NotIn",
  notin: "NotIn",
  ">": "Gt",
  "<": "Lt",
};
const SPEC_OPERATORS: readonly Operator[] = ["In", "NotIn", "Exists", "DoesNotExist"];

const FORMS = "key, !key, key=value, key!=value, key in (a,b), key notin (a,b), key>1, key<1";
const WORD = String.raw`[^\s=!(),<>]`;
const PRESENCE = new RegExp(String.raw`^(!?)\s*(${WORD}+)$`);
const COMPARISON = new RegExp(String.raw`^(${WORD}+)\s*(==?|!=|[<>])\s*(${WORD}*)$`);
const MEMBERSHIP = new RegExp(String.raw`^(${WORD}+)\s+(in|notin)\s*\(([^()]*)\)$`);
const COMMA_OUTSIDE_PARENTHESES = /,(?![^()]*\))/;
const LABEL_NAME = /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/;
const DNS_SUBDOMAIN = /^(?=.{1,253}$)[a-z0-9](?:[a-z0-9-]*[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]*[a-z0-9])?)*$/;

/** Reads the text of kubectl's `-l`, such as `app=web,tier notin (cache,db),!canary`. */
export function parseSelector(text: string): Selector {
  if (text.trim() === "") return [];
  const invalid = (fault: string): Error =>
    new KubedeltaError(`invalid label selector ${JSON.stringify(text)}: ${fault}`);
  return text.split(COMMA_OUTSIDE_PARENTHESES).map((part) => {
    const requirement = parseRequirement(part.trim());
    if (!requirement) throw invalid(`${JSON.stringify(part.trim())} is not one of ${FORMS}`);
    const fault = faultOf(requirement);
    if (fault) throw invalid(fault);
    return requirement;
  });
}

function parseRequirement(text: string): Requirement | undefined {
  const [, negated, presentKey] = PRESENCE.exec(text) ?? [];
  if (presentKey) return { key: presentKey, operator: negated ? "DoesNotExist" : "Exists", values: [] };
  const [, key, symbol = "", values = ""] = COMPARISON.exec(text) ?? MEMBERSHIP.exec(text) ?? [];
  const operator = OPERATORS[symbol];
  return key && operator ? { key, operator, values: values.split(",").map((value) => value.trim()) } : undefined;
}

function isLabelKey(key: string): boolean {
  const slash = key.indexOf("/");
  if (slash >= 0 && !DNS_SUBDOMAIN.test(key.slice(0, slash))) return false;
  return LABEL_NAME.test(key.slice(slash + 1));
}

function faultOf({ key, operator, values }: Requirement): string | undefined {
  if (!isLabelKey(key)) return `${JSON.stringify(key)} is not a valid label key`;
  const invalid = values.find((value) => value !== "" && !LABEL_NAME.test(value));
  if (invalid !== undefined) return `${JSON.stringify(invalid)} is not a valid label value`;
  if ((operator === "Gt" || operator === "Lt") && integerOf(values[0]) === undefined) {
    return `${key} must be compared with an integer`;
  }
  return undefined;
}

/** Reads a `LabelSelector`. An expression with an operator that the API does not know matches nothing. */
export function selectorFromSpec(labelSelector: JsonObject): Selector {
  const labels = entriesOf(digObject(labelSelector, "matchLabels") ?? {}).map(
    ([key, value]): Requirement => ({ key, operator: "In", values: [labelText(value)] }),
  );
  const expressions = digList(labelSelector, "matchExpressions").map((expression): Requirement => {
    const key = digString(expression, "key") ?? "";
    const operator = SPEC_OPERATORS.find((known) => known === digString(expression, "operator"));
    const values = digList(expression, "values").filter((value) => typeof value === "string");
    return operator ? { key, operator, values } : { key, operator: "In", values: [] };
  });
  return [...labels, ...expressions];
}

export function matchesSelector(selector: Selector, labels: JsonObject | undefined): boolean {
  return selector.every((requirement) => {
    const value = labels && getKey(labels, requirement.key);
    return meets(requirement, value === undefined ? undefined : labelText(value));
  });
}

/** Go reads a null label as the empty string. */
function labelText(value: Json): string {
  if (value === null) return "";
  return typeof value === "string" ? value : canonicalJson(value);
}

function meets({ operator, values }: Requirement, value: string | undefined): boolean {
  if (value === undefined) return operator === "NotIn" || operator === "DoesNotExist";
  if (operator === "In") return values.includes(value);
  if (operator === "NotIn") return !values.includes(value);
  if (operator === "Exists") return true;
  if (operator === "DoesNotExist") return false;
  const actual = integerOf(value);
  const bound = integerOf(values[0]);
  if (actual === undefined || bound === undefined) return false;
  return operator === "Gt" ? actual > bound : actual < bound;
}

function integerOf(text: string | undefined): bigint | undefined {
  if (text === undefined || !/^[+-]?\d+$/.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

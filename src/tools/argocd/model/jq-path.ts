import { entriesOf, getKey, isList, isObject, type Json, jsonEqual } from "../../../object/json.js";
import { parseJson } from "../../../object/json-text.js";
import type { Picker, Place } from "../../common/model/places.js";

/** A value that flows through a filter. A computed one has no place. */
interface Item {
  readonly value: Json;
  readonly place?: Place | undefined;
}
type Filter = (input: Item) => Item[];

const TOKEN = /\s*("(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?|\.?[A-Za-z_]\w*|[=!]=|\.\.|\S)/g;
const MAX_TOKENS = 500;
const STRING_TESTS = new Map<string, (text: string, part: string) => boolean>([
  ["startswith", (text, part) => text.startsWith(part)],
  ["endswith", (text, part) => text.endsWith(part)],
  ["contains", (text, part) => text.includes(part)],
]);

/** jq fails on this input, as when it iterates over null. */
class JqFailure extends Error {}

/**
 * The part of jq that ignore rules are written in: paths, `[]`, `?`, `|`, `,` and `select` with plain conditions.
 * @throws SyntaxError naming the first token that lies outside it.
 */
export function jqPicker(expression: string): Picker {
  const filter = parse([...expression.matchAll(TOKEN)].map(([, token = ""]) => token));
  // Argo CD drops a rule for an object on which it fails.
  const places = forgiving((input) => filter(input).map(({ place }) => place ?? fail()));
  return (object) => places({ value: object, place: [] });
}

function parse(tokens: readonly string[]): Filter {
  if (tokens.length > MAX_TOKENS) throw new SyntaxError("it is too long");
  let at = 0;
  const peek = (): string => tokens[at] ?? "";
  const accept = (token: string): boolean => peek() === token && ++at > 0;
  const unexpected = (): never => {
    throw new SyntaxError(peek() ? `${peek()} is not supported there` : "it ends too early");
  };
  const closedBy = <T>(inner: T, token: string): T => (accept(token) ? inner : unexpected());
  const chain = (operand: () => Filter, operator: string, join: (a: Filter, b: Filter) => Filter) => (): Filter => {
    let filter = operand();
    while (accept(operator)) filter = join(filter, operand());
    return filter;
  };
  const literal = (): Json => {
    if (!/^(?:"(?!.*\\\().+|-?\d.*|true|false|null)$/s.test(peek())) unexpected();
    return parseJson(tokens[at++] ?? "");
  };
  const argument = (): Filter => (accept("(") ? closedBy(pipe(), ")") : unexpected());

  function suffix(): Filter | undefined {
    if (/^\.\w/.test(peek())) return child((tokens[at++] ?? "").slice(1));
    if (peek() === "." && /^["[]/.test(tokens[at + 1] ?? "") && accept(".") && peek() !== "[") return child(literal());
    if (!accept("[")) return undefined;
    return accept("]") ? children : child(closedBy(literal(), "]"));
  }

  function head(): Filter {
    if (peek().startsWith(".") && peek() !== "..") {
      const first = suffix();
      if (!first) at++;
      return optional(first ?? ((input) => [input]));
    }
    if (peek() === "(") return optional(argument());
    if (accept("not")) return ({ value }) => [{ value: !isTrue(value) }];
    if (accept("select")) {
      const condition = argument();
      return optional((input) => condition(input).flatMap(({ value }) => (isTrue(value) ? [input] : [])));
    }
    const test = STRING_TESTS.get(peek());
    if (test && accept(peek())) {
      const onStrings = (a: Json, b: Json): boolean =>
        typeof a === "string" && typeof b === "string" ? test(a, b) : fail();
      return optional(binary(onStrings)((input) => [input], argument()));
    }
    const value = literal();
    return () => [{ value }];
  }

  function term(): Filter {
    let filter = head();
    for (let next = suffix(); next; next = suffix()) filter = piped(filter, optional(next));
    return filter;
  }

  const optional = (filter: Filter): Filter => (accept("?") ? forgiving(filter) : filter);
  const equal = chain(term, "==", binary(jsonEqual));
  const unequal = chain(equal, "!=", binary(differ));
  const both = chain(unequal, "and", shortCircuit(false));
  const either = chain(both, "or", shortCircuit(true));
  const list = chain(either, ",", (a, b) => (input) => [...a(input), ...b(input)]);
  const pipe: () => Filter = chain(list, "|", piped);
  return closedBy(pipe(), "");
}

function fail(): never {
  throw new JqFailure();
}

function isTrue(value: Json): boolean {
  return value !== null && value !== false;
}

function differ(a: Json, b: Json): boolean {
  return !jsonEqual(a, b);
}

function piped(first: Filter, second: Filter): Filter {
  return (input) => first(input).flatMap(second);
}

function binary(operate: (a: Json, b: Json) => boolean): (a: Filter, b: Filter) => Filter {
  return (a, b) => (input) => a(input).flatMap((x) => b(input).map((y) => ({ value: operate(x.value, y.value) })));
}

function shortCircuit(decisive: boolean): (a: Filter, b: Filter) => Filter {
  return (a, b) => (input) =>
    a(input)
      .flatMap((x) => (isTrue(x.value) === decisive ? [x] : b(input)))
      .map(({ value }) => ({ value: isTrue(value) }));
}

function forgiving<T>(filter: (input: Item) => T[]): (input: Item) => T[] {
  return (input) => {
    try {
      return filter(input);
    } catch (error) {
      if (error instanceof JqFailure) return [];
      throw error;
    }
  };
}

function child(key: Json): Filter {
  return ({ value, place }) => {
    if (typeof key === "string" && (value === null || isObject(value))) {
      return [{ value: (value && getKey(value, key)) ?? null, place: place && [...place, key] }];
    }
    if (typeof key !== "number" || !(value === null || isList(value))) return fail();
    const index = key < 0 ? key + (value?.length ?? 0) : key;
    return [{ value: value?.[index] ?? null, place: place && [...place, index] }];
  };
}

function children({ value, place }: Item): Item[] {
  const entries = isList(value) ? [...value.entries()] : isObject(value) ? entriesOf(value) : fail();
  return entries.map(([key, item]) => ({ value: item, place: place && [...place, key] }));
}

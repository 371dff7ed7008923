// Matches `Eval` of Flux's envsubst package.
import { KubedeltaError } from "../../../object/errors.js";
import { shellMatcher } from "./patterns.js";

/** One `${...}`, with the expressions in its operands expanded. */
export interface Expression {
  readonly name: string;
  /** Empty for a plain `${NAME}`, and `length` for `${#NAME}`. */
  readonly operator: string;
  readonly operands: readonly string[];
}

interface Cursor {
  readonly text: string;
  at: number;
  readonly resolve: (expression: Expression) => string;
}

const HEAD = /\$\{(#?)([\p{L}\d_]+)(:[-=?+]|=|:|,,?|\^\^?|##?|%%?|\/[/#%]?|(?=\}))/uy;
const DEFAULTING = /^(?::[-=?+]|=)$/;
const MOST_NESTED = 32;

/** Replaces each expression with what `resolve` makes of it. @throws KubedeltaError for one that Flux cannot parse. */
export function envsubst(text: string, resolve: Cursor["resolve"]): string {
  const cursor = { text, at: 0, resolve };
  const starts = /\$[${]/g;
  let result = "";
  for (let start = starts.exec(text); start; start = starts.exec(text)) {
    result += text.slice(cursor.at, start.index);
    cursor.at = start.index;
    if (start[0] === "$$") cursor.at += 2;
    result += start[0] === "$$" ? "$" : readExpression(cursor, 0);
    starts.lastIndex = cursor.at;
  }
  return result + text.slice(cursor.at);
}

function readExpression(cursor: Cursor, depth: number): string {
  HEAD.lastIndex = cursor.at;
  const [head, length, name = "", operator = ""] = HEAD.exec(cursor.text) ?? [];
  if (!head || depth > MOST_NESTED) throw malformed();
  cursor.at += head.length;
  const separator = /^(?:\/|:$)/.test(operator) ? operator.charAt(0) : "}";
  const operands = [readOperand(cursor, separator, depth)];
  if (cursor.text[cursor.at++] !== "}") {
    operands.push(readOperand(cursor, "}", depth, separator === "/"));
    cursor.at++;
  }
  return cursor.resolve({ name, operator: length ? "length" : operator, operands });
}

function readOperand(cursor: Cursor, separator: string, depth: number, hasEscapes = separator === "/"): string {
  const { text } = cursor;
  let operand = "";
  while (text[cursor.at] !== separator && text[cursor.at] !== "}") {
    if (cursor.at >= text.length) throw malformed();
    const pair = text.slice(cursor.at, cursor.at + 2);
    if (hasEscapes && (pair === "\\/" || pair === "\\\\")) cursor.at++;
    operand += pair === "${" ? readExpression(cursor, depth + 1) : text[cursor.at++];
  }
  return operand;
}

/** The expression is not quoted: it may be part of a Secret. */
function malformed(): KubedeltaError {
  return new KubedeltaError("it has a variable expression that Flux cannot parse");
}

export function hasDefault({ operator }: Expression): boolean {
  return DEFAULTING.test(operator);
}

/** What an expression gives for a value of its variable. */
export function evaluate(expression: Expression, value: string): string {
  const [first = "", second] = expression.operands;
  if (hasDefault(expression)) return value || first;
  return FUNCTIONS[expression.operator]?.(value, first, second) ?? value;
}

const FUNCTIONS: Readonly<Record<string, (value: string, first: string, second: string | undefined) => string>> = {
  length: (value) => String(new TextEncoder().encode(value).length),
  ",": (value) => value.charAt(0).toLowerCase() + value.slice(1),
  ",,": (value) => value.toLowerCase(),
  "^": (value) => value.charAt(0).toUpperCase() + value.slice(1),
  "^^": (value) => value.toUpperCase(),
  ":": substring,
  "#": (value, pattern) => value.slice(prefixLengths(value, pattern).at(0) ?? 0),
  "##": (value, pattern) => value.slice(prefixLengths(value, pattern).at(-1) ?? 0),
  "%": (value, pattern) => value.slice(0, suffixStarts(value, pattern).at(-1)),
  "%%": (value, pattern) => value.slice(0, suffixStarts(value, pattern).at(0)),
  "/": (value, old, text = "") => value.replace(old, () => text),
  "//": (value, old, text = "") => value.replaceAll(old, () => text),
  "/#": (value, old, text) => (text && value.startsWith(old) ? text + value.slice(old.length) : value),
  "/%": (value, old, text) => (text && value.endsWith(old) ? value.slice(0, -old.length) + text : value),
};

function substring(value: string, position: string, length: string | undefined): string {
  if (![position, length ?? "0"].every((text) => /^[-+]?\d+$/.test(text))) return value;
  return value.slice(Number(position)).slice(0, length === undefined ? undefined : Number(length));
}

function prefixLengths(value: string, pattern: string): number[] {
  const matches = shellMatcher(pattern);
  const lengths = Array.from({ length: value.length }, (_, index) => index + 1);
  return lengths.filter((length) => matches(value.slice(0, length)));
}

function suffixStarts(value: string, pattern: string): number[] {
  const matches = shellMatcher(pattern);
  const starts = Array.from({ length: value.length }, (_, index) => index);
  return starts.filter((start) => matches(value.slice(start)));
}

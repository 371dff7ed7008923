// Fixed texts for ones that differ between renders. What the renders agree on is kept, so that a change to it shows.
import { isUtf8 } from "node:buffer";
import { describePem } from "./pem-stand-in.js";

/** Valid as a name, as a label and as base64. */
export const RANDOM_WORD = "randomly";

const PEM = "-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----";
const ENCODED_PEM = Buffer.from("-----BEGIN CERTIFICATE").toString("base64").slice(0, 12);
const DAY_OR_MONTH = /^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\d*$/;
/** A longer text is mostly an encoded key or archive, whose length varies. */
const LONGEST_MEASURED = 512;

type StandIn = (tokens: readonly string[]) => string;

/** Each is replaced whole, since its parts may agree by chance. The first that matches counts. */
const TOKENS: readonly (readonly [pattern: string, standIn: StandIn])[] = [
  [PEM, steadyPem],
  [String.raw`\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}`, () => RANDOM_WORD],
  ["[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", () => "00000000-0000-4000-8000-000000000000"],
  [
    String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| \+0000 UTC(?: m=\+[\d.]+)?)?`,
    () => "2000-01-01T00:00:00Z",
  ],
  [String.raw`\d+(?![A-Za-z0-9+/])`, () => "1"],
  ["[A-Za-z0-9+/]+(?:=+(?![A-Za-z0-9+/]))?", steadyWord],
];
const TOKEN = new RegExp(`(${TOKENS.map(([pattern]) => pattern).join("|")})`);
const WHOLE_TOKENS = TOKENS.map(([pattern, standIn]) => ({ pattern: new RegExp(`^${pattern}$`), standIn }));
/** A certificate counts as one line, since its length varies. */
const LINE = new RegExp(String.raw`(?:${PEM}|[^\n])+|\n`, "g");

export function steadyText(texts: readonly string[]): string {
  const lines = aligned(texts.map((text) => text.match(LINE) ?? []));
  return lines?.map(steadyLine).join("") ?? RANDOM_WORD;
}

export function steadyBase64(texts: readonly string[]): string {
  const decoded = texts.map((text) => Buffer.from(text, "base64"));
  const isText = decoded.every((bytes) => isUtf8(bytes));
  const standIn = isText ? steadyText(decoded.map(String)) : wordAsLongAs(decoded);
  return Buffer.from(standIn).toString("base64");
}

function steadyLine(lines: readonly string[]): string {
  if (areEqual(lines)) return lines[0] ?? "";
  // Tokens are at the odd positions, and what stands between them at the even ones.
  const parts = aligned(lines.map((line) => line.split(TOKEN)));
  if (!parts?.every((versions, index) => index % 2 === 1 || areEqual(versions))) return RANDOM_WORD;
  return parts.map(steadyToken).join("");
}

function steadyToken(tokens: readonly string[]): string {
  if (areEqual(tokens)) return tokens[0] ?? "";
  const kind = WHOLE_TOKENS.find(({ pattern }) => tokens.every((token) => pattern.test(token)));
  return kind?.standIn(tokens) ?? RANDOM_WORD;
}

function steadyPem(blocks: readonly string[]): string {
  const descriptions = blocks.map(describePem);
  return areEqual(descriptions) ? `${RANDOM_WORD} made ${descriptions[0]}` : RANDOM_WORD;
}

function steadyWord(words: readonly string[]): string {
  if (words.every((word) => word.startsWith(ENCODED_PEM))) return steadyBase64(words);
  // Two numbers, or two names of months, have the same length only by chance.
  const differInNumbers = areEqual(words.map((word) => word.replace(/\d+/g, "1")));
  if (differInNumbers || words.every((word) => DAY_OR_MONTH.test(word))) return RANDOM_WORD;
  return wordAsLongAs(words);
}

/** Never shorter than the word itself, by which a report knows what to mask. */
function wordAsLongAs(values: readonly { readonly length: number }[]): string {
  const length = values[0]?.length ?? 0;
  const isFixed = length <= LONGEST_MEASURED && values.every((value) => value.length === length);
  return isFixed ? RANDOM_WORD.padEnd(length, "y") : RANDOM_WORD;
}

/** The items at each position. Undefined for lists of different lengths. */
function aligned(lists: readonly (readonly string[])[]): string[][] | undefined {
  const [first = []] = lists;
  if (lists.some(({ length }) => length !== first.length)) return undefined;
  return first.map((_, index) => lists.map((list) => list[index] ?? ""));
}

function areEqual(texts: readonly string[]): boolean {
  return texts.every((text) => text === texts[0]);
}

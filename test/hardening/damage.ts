import fc from "fast-check";

const ODD_WORDS = [
  "__proto__",
  "constructor",
  "toString",
  "valueOf",
  "length",
  "1",
  "",
  " ",
  "\n",
  "\0",
  "\ud800",
  "é",
];
const WORD = fc.constantFrom(...ODD_WORDS);
const SCALAR = fc.oneof(WORD, fc.constantFrom(null, true, false, 0, -1, 1.5, 1e300, "a", "*", "["));

export const JSON_VALUE = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    SCALAR,
    fc.array(tie("value"), { maxLength: 2 }),
    fc.array(fc.tuple(WORD, tie("value")), { maxLength: 2 }).map(Object.fromEntries),
  ),
})).value;

/** Texts made of a grammar's own tokens, which get further into a parser than random characters do. */
export function textOf(tokens: string) {
  const token = fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...tokens.split(" "), " ") }, WORD);
  return fc.array(token, { maxLength: 8 }).map((parts) => parts.join(""));
}

/** The text with a few stretches replaced. */
export function garbled(text: string) {
  const splice = fc.tuple(fc.nat(text.length), fc.nat(20), textOf("{ } [ ] : , - \" ' &a *a <<: !! ? | # --- \\ \t"));
  return fc
    .array(fc.noBias(splice), { minLength: 1, maxLength: 3 })
    .map((splices) => splices.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), text));
}

/** The value with a few of its parts replaced, renamed or removed. */
export function damaged(value) {
  const change = fc.oneof(
    JSON_VALUE.map((other) => (key) => [[key, other]]),
    WORD.map((word) => (_, child) => [[word, child]]),
    fc.constant(() => []),
  );
  return fc
    .array(fc.tuple(fc.noBias(fc.constantFrom(...pathsIn(value))), change), { minLength: 1, maxLength: 3 })
    .map((changes) => changes.reduce((all, [path, change]) => changedAt(all, path, change), value));
}

function pathsIn(value): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])]);
}

function changedAt(value, [step, ...rest], change) {
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).flatMap(([key, child]) => {
    if (key !== step) return [[key, child]];
    return rest.length > 0 ? [[key, changedAt(child, rest, change)]] : change(key, child);
  });
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

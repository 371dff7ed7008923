import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { stringifyJson } from "../../src/object/json-text.js";
import { parseBlockYaml } from "../../src/yaml/block.js";
import { KnownBlocks } from "../../src/yaml/known-blocks.js";
import { parseAnyYaml } from "../../src/yaml/parse.js";
import { seeded } from "../differential/random.js";

const CASES = Number(process.env.KUBEDELTA_YAML_CASES ?? 15_000);
const WORDS = [
  "a",
  "web",
  "some more words",
  "é",
  "80",
  "0644",
  "1e3",
  "no",
  "~",
  ".inf",
  "-1",
  "x:y",
  "a#b",
  "http://a",
];
const MARKS = [
  ..." \n\n\t:#-'\"\\|>+?,[]{}&*!%",
  "  ",
  ": ",
  " #",
  "- ",
  "''",
  "\\n",
  "\\\n",
  "\n  ",
  "{}",
  "[]",
  "<<",
];
const KEYS = ["a", "b", "name", "app.io/x", "f:a", "$ref", "constructor", "a-b", "x1"];
const RARE_KEYS = ["y", "1", "__proto__", "a b", "-a", ".", "a:"];

function randomText(random) {
  const piece = () =>
    random.chance(0.25) ? random.pick(MARKS) : `${random.pick(WORDS)}${random.pick(["", " ", " ", "\n"])}`;
  return random.chance(0.4) ? random.pick(WORDS) : Array.from({ length: random.pick([1, 2, 4, 9]) }, piece).join("");
}

function randomMap(random, depth) {
  const entry = () => [random.pick(random.chance(0.02) ? RARE_KEYS : KEYS), randomValue(random, depth + 1)];
  return Object.fromEntries(Array.from({ length: random.pick([1, 1, 2, 3]) }, entry));
}

function randomValue(random, depth) {
  if (depth < 4 && random.chance(0.25)) return randomMap(random, depth);
  if (depth < 4 && random.chance(0.2))
    return Array.from({ length: random.pick([1, 2]) }, () => randomValue(random, depth + 1));
  return random.chance(0.2) ? random.pick([null, true, 7, 1.5, {}, []]) : randomText(random);
}

/** Valid YAML in the styles of two writers, most of it then damaged. */
function randomDocument(random) {
  const value = randomMap(random, 0);
  const layout = { indent: random.pick([1, 2, 2, 4]), lineWidth: random.pick([12, 24, 80]) };
  const defaultStringType = random.pick([
    "PLAIN",
    "PLAIN",
    "QUOTE_SINGLE",
    "QUOTE_DOUBLE",
    "BLOCK_FOLDED",
    "BLOCK_LITERAL",
  ]);
  const text = random.chance(0.4)
    ? dump(value, { ...layout, noArrayIndent: random.chance(0.5), noRefs: true })
    : stringify(value, {
        ...layout,
        minContentWidth: 4,
        defaultStringType,
        defaultKeyType: "PLAIN",
        indentSeq: random.chance(0.5),
        aliasDuplicateObjects: false,
      });
  return damaged(text, random);
}

function damaged(original, random) {
  let text = original;
  for (let edits = random.pick([0, 1, 1, 2, 3]); edits > 0; edits--) {
    const at = random.pick([...text.matchAll(random.pick([/[\s\S]|$/g, /^/gm, /$/gm]))]).index;
    text =
      text.slice(0, at) + random.pick([...MARKS, "", "", " ", "\n", "# c\n"]) + text.slice(at + random.pick([0, 0, 1]));
  }
  return text;
}

function byLibrary(text) {
  try {
    return stringifyJson(parseAnyYaml(text));
  } catch (error) {
    return `refused: ${error.message}`;
  }
}

describe("the fast reader of block style", () => {
  it("gives what js-yaml gives, or gives up", { timeout: 600_000 }, () => {
    const random = seeded(Number(process.env.KUBEDELTA_SEED ?? 1));
    const disagreements = [];
    let read = 0;
    for (let count = 0; count < CASES; count++) {
      const text = randomDocument(random);
      const value = parseBlockYaml(text);
      if (value === undefined) continue;
      read++;
      const [fast, library] = [stringifyJson(value), byLibrary(text)];
      if (fast !== library) disagreements.push({ text, fast, library });
    }
    expect(disagreements.sort((a, b) => a.text.length - b.text.length).slice(0, 8)).toEqual([]);
    expect(read).toBeGreaterThan(CASES / 5);
  });

  it("gives the same with blocks that it knows from other documents, and gives up on the same", () => {
    const random = seeded(Number(process.env.KUBEDELTA_SEED ?? 1));
    const known = new KnownBlocks();
    const disagreements = [];
    let shared = 0;
    for (let count = 0; count < CASES / 4; count++) {
      const original = randomDocument(random);
      const first = `${original}z: 1\n`;
      const edited = [damaged(first, random), damaged(first, random), original + randomDocument(random)];
      const [before, ...afters] = [first, ...edited].map((text) => {
        const value = parseBlockYaml(text, known);
        if (stringifyJson(value) !== stringifyJson(parseBlockYaml(text))) disagreements.push([first, text]);
        return value;
      });
      const parts = Object.values(before ?? {}).filter((part) => part && typeof part === "object");
      if (afters.some((after) => Object.values(after ?? {}).some((part) => parts.includes(part)))) shared++;
    }
    expect(disagreements.slice(0, 4)).toEqual([]);
    expect(shared).toBeGreaterThan(CASES / 100);
  });

  it("gives up on a text with more escapes than it could replace at once", () => {
    expect(parseBlockYaml(`a: "${"\\t".repeat(6_000_000)}"\n`) === undefined).toBe(true);
  });

  it("does not give up on what generators write", () => {
    const text = `# Source: chart
a:
- name: x # why
  args:
    - --flag=1
    - "tab\\there"
  empty: {}
b: a description that
  goes on
c: 'it''s
  folded'
d: |-
  one

   two
`;
    expect(parseBlockYaml(text)).toEqual({
      a: [{ name: "x", args: ["--flag=1", "tab\there"], empty: {} }],
      b: "a description that goes on",
      c: "it's folded",
      d: "one\n\n two",
    });
  });
});

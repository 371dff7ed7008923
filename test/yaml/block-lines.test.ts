import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, it } from "vitest";
import { blockLocator } from "../../src/yaml/block-lines.js";
import { parseYamlWithLines } from "../../src/yaml/parse.js";

/** Holds every line that indentation gives against the parser's, and gives the share of paths that it answered. */
function shareAnswered(text) {
  const { value, lines } = parseYamlWithLines(text);
  const locate = blockLocator(text);
  const answers = [];
  const visit = (node, path) => {
    for (const [step, line] of lines.get(node) ?? []) {
      const answer = locate([...path, step]);
      if (answer !== undefined) expect(answer, `${JSON.stringify([...path, step])} in\n${text}`).toBe(line);
      answers.push(answer);
      visit(node[step], [...path, step]);
    }
  };
  visit(value, []);
  return answers.filter(Boolean).length / answers.length;
}

it("agrees with the parser on generated documents", () => {
  const key = fc.constantFrom("a", "b", "spec", "x-y", "two words", "y");
  const scalar = fc.constantFrom(
    1,
    "a: b",
    "a:\n- b\nspec: 1\n",
    "# no",
    "- x",
    "long words ".repeat(20),
    "it's: ".repeat(30),
  );
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof({ maxDepth: 4 }, scalar, fc.array(tie("node"), { maxLength: 3 }), fc.dictionary(key, tie("node"))),
  }));
  const layout = fc.record({
    noArrayIndent: fc.boolean(),
    indent: fc.constantFrom(2, 4),
    flowLevel: fc.constantFrom(-1, 3),
  });
  fc.assert(
    fc.property(node, layout, (value, options) => {
      shareAnswered(dump({ root: value }, options));
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("answers for plain block style, with comments, repeated keys and either line ending", () => {
  const text =
    "# c\na:\n  b: 1\n# d\nlist: # e\n- name: x\n  text: |\n    b: 2\n\n  more:\n    - - 1\n- name: y\na:\n  b: 3\n";
  expect([shareAnswered(text), shareAnswered(text.replaceAll("\n", "\r\n"))]).toEqual([1, 1]);
});

it.each(["base: &b\n  a: 1\nuse:\n  a: 2\n  <<: *b\n", "a: 1\nb: {x: 1,\na: 2}\n"])(
  "leaves %j to the parser",
  (text) => {
    expect(shareAnswered(text)).toBeLessThan(1);
  },
);

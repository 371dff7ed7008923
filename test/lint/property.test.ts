import { expect, it } from "vitest";
import { created } from "../../src/lint/stored.js";
import { withEdits } from "../../src/object/edit.js";
import { followPath, parsePath } from "../../src/object/path.js";
import { builtinType } from "../../src/schema/builtin/index.js";
import { filter, objectIn } from "./filter.js";
import { generated, SAMPLE_COUNT, STYLES } from "./generated.js";

const ROUNDS = Number(process.env.KUBEDELTA_LINT_ROUNDS ?? 1);
const notes = (text: string) => text.match(/# note-\d+/g);
const words = (text: string) => text.match(/[\w.]+/g) ?? [];

it.each(Object.keys(STYLES).map((style, index) => [style, index]))(
  "fixes generated manifests: %s",
  async (style, index) => {
    const count = SAMPLE_COUNT * ROUNDS;
    let fixes = 0;
    for (let seed = index * count; seed < (index + 1) * count; seed++) {
      const before = generated(seed, style);
      const { text: after, fixed, findings } = await filter(before);
      const where = `seed ${seed}:\n${before}`;
      const [stated, edited] = [objectIn(before), objectIn(after)];
      const type = builtinType(stated);
      fixes += fixed.length;

      expect(created(edited, type).object, where).toEqual(created(stated, type).object);
      const edits = fixed.map(({ rule, path }) => {
        const at = followPath(stated, parsePath(path)).walked;
        return { at, value: rule === "respelled-value" ? followPath(edited, at).value : undefined };
      });
      expect(edited, where).toEqual(withEdits(stated, edits));
      expect(
        edits.map(({ at }) => at.at(-1)),
        where,
      ).not.toContain("replicas");
      expect(
        findings.filter(({ whyNotFixable }) => whyNotFixable?.includes("the text")),
        where,
      ).toEqual([]);

      expect(notes(after), where).toEqual(notes(before));
      if (style.endsWith("CRLF")) expect(after, where).not.toMatch(/(?<!\r)\n/);
      if (style.startsWith("JSON")) expect(JSON.parse(after)).toEqual(edited);
      if (fixed.length === 0) expect(after).toBe(before);
      if (!fixed.some(({ rule }) => rule === "respelled-value"))
        expect(words(before), where).toEqual(expect.arrayContaining(words(after)));
      // In block style a fix rewrites at most one line: its own, the one that takes its dash, or its parent's.
      const lines = new Set(before.split("\n"));
      if (!/flow|JSON|commented/.test(style))
        expect(after.split("\n").filter((line) => line && !lines.has(line)).length, where).toBeLessThanOrEqual(
          fixed.length,
        );

      const again = await filter(after);
      expect(again.text, where).toBe(after);
      expect(
        again.findings.map(({ rule, line }) => [rule, line]),
        where,
      ).toEqual(findings.map(({ rule, line }) => [rule, line]));
    }
    expect(fixes).toBeGreaterThan(count);
  },
);

import fc from "fast-check";
import { expect, it } from "vitest";
import { withEdits } from "../../src/object/edit.js";

const ROOT = { a: { a: 1, b: [1, 2] }, b: [{ a: 1 }, { b: 2 }] };

it("replaces, adds and removes, and keeps what it does not touch", () => {
  const edited = withEdits(ROOT, [{ at: ["a", "a"] }, { at: ["a", "b", 1], value: 3 }, { at: ["c"], value: 4 }]);
  expect(edited).toEqual({ a: { b: [1, 3] }, b: ROOT.b, c: 4 });
  expect(edited.b).toBe(ROOT.b);
});

it("makes many edits as it would make one after another", () => {
  const at = fc.array(fc.constantFrom("a", "b", 0, 1), { minLength: 1, maxLength: 3 });
  const edit = fc.record({ at, value: fc.constantFrom(undefined, 7, { a: 8 }, [9, { b: 9 }]) });
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 6 }), (edits) => {
      expect(withEdits(ROOT, edits)).toEqual(edits.reduce((value, one) => withEdits(value, [one]), ROOT));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

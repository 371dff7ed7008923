import fc from "fast-check";
import { expect, it } from "vitest";
import { startsWith } from "../../src/object/path.js";
import { entriesAtOrAbove, entriesOverlapping } from "../../src/object/path-index.js";

const path = fc.array(fc.constantFrom("a", "0", 0, { name: "a" }), { maxLength: 3 });

it("finds the entries that a comparison with each would find, in their order", () => {
  fc.assert(
    fc.property(fc.array(path, { maxLength: 20 }), path, (paths, wanted) => {
      const entries = paths.map((at, id) => ({ id, path: at }));
      const isAbove = (entry) => startsWith(wanted, entry.path);
      const overlaps = (entry) => isAbove(entry) || startsWith(entry.path, wanted);
      expect(entriesAtOrAbove(entries, wanted)).toEqual(entries.filter(isAbove));
      expect(entriesOverlapping(entries, wanted)).toEqual(entries.filter(overlaps));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

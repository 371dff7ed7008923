import fc from "fast-check";
import { expect, it } from "vitest";
import { isUnsatisfiable } from "../../../src/upgrade/cel/solver.js";

const VARIABLES = 8;
const literal = fc
  .tuple(fc.integer({ min: 1, max: VARIABLES }), fc.constantFrom(1, -1))
  .map(([name, sign]) => name * sign);
const clause = fc.uniqueArray(literal, { minLength: 2, maxLength: 4 });

it("agrees with a truth table", () => {
  const seen = new Set<boolean>();
  const check = fc.property(fc.array(clause, { minLength: 20, maxLength: 50, size: "max" }), (clauses) => {
    const satisfies = (row: number) =>
      clauses.every((literals) => literals.some((one) => Boolean(row & (1 << (Math.abs(one) - 1))) === one > 0));
    const expected = !Array.from({ length: 2 ** VARIABLES }, (_, row) => row).some(satisfies);
    seen.add(expected);
    expect(isUnsatisfiable(clauses)).toBe(expected);
  });
  fc.assert(check, { seed: 1, numRuns: 500 });
  expect(seen.size).toBe(2);
});

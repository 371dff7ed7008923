import { deepStrictEqual } from "node:assert";
import { diff } from "../../src/commands/diff/diff.js";

/** Without `explain`, a diff proves what it can to be unchanged. With it, it predicts every object. */
export async function requireSameAsPredicted(options) {
  const [short, long] = await Promise.all([diff(options), diff({ ...options, explain: true })]);
  const resources = long.resources.map((resource) => ({
    ...resource,
    notes: resource.notes.filter(({ kind }) => kind !== "normalized"),
  }));
  for (const [index, resource] of resources.entries()) deepStrictEqual(short.resources[index], resource);
  deepStrictEqual(short, { ...long, resources, generatedAt: short.generatedAt });
}

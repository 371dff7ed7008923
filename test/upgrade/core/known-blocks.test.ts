import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { expect, it, vi } from "vitest";
import { upgrade } from "../../../src/commands/upgrade/upgrade.js";
import { KnownBlocks } from "../../../src/yaml/known-blocks.js";
import { seeded } from "../../differential/random.js";
import { home } from "../../support/scratch.js";
import { randomUpgrade } from "./mutations.js";

const SEEDS = Number(process.env.KUBEDELTA_TEST_SEEDS ?? 40);
const MISTAKES = [
  ["type: string", "type: text"],
  ["type: object", "type: 7"],
  ["type: integer", "tpye: integer"],
  ["properties:", "properties: ["],
  ["  type:", " type:"],
  ["type: string", "type: string\n"],
];

/** Two CRDs, in each of which the same type is embedded twice, as in an operator's release. */
function release(crd) {
  const copies = ["a.example.com", "b.example.com"].map((group) => {
    const copy = structuredClone(crd);
    copy.metadata.name = `${copy.spec.names.plural}.${group}`;
    copy.spec.group = group;
    for (const { schema } of copy.spec.versions) {
      const { spec } = schema.openAPIV3Schema.properties;
      schema.openAPIV3Schema.properties.twin = spec;
    }
    return dump(copy, { noRefs: true, quotingType: '"' });
  });
  return copies.join("---\n");
}

function withMistake(text, random) {
  const [right, wrong] = random.pick(MISTAKES);
  const at = random.pick([...text.matchAll(right)])?.index;
  return at === undefined ? text : text.slice(0, at) + wrong + text.slice(at + right.length);
}

const outcomeOf = (files) =>
  upgrade(files).then(
    (report) => ({ ...report, generatedAt: "" }),
    (error) => ({ crds: [], errors: [error.message] }),
  );

it("gives the same report as when every line is read", { timeout: 3_000_000 }, async () => {
  const files = { old: join(home, "old.yaml"), new: join(home, "new.yaml") };
  const seen = { witnesses: 0, refusals: 0, errors: 0, knownBlocks: 0 };
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = seeded(seed);
    const { before, after } = randomUpgrade("example.com", random);
    writeFileSync(files.old, random.chance(0.15) ? withMistake(release(before), random) : release(before));
    writeFileSync(files.new, random.chance(0.4) ? withMistake(release(after), random) : release(after));
    const short = await outcomeOf(files);
    const forgetful = vi.spyOn(KnownBlocks.prototype, "under").mockImplementation(() => []);
    const long = await outcomeOf(files);
    seen.knownBlocks += Math.sign(forgetful.mock.calls.length);
    forgetful.mockRestore();
    expect(short, `seed ${seed}`).toEqual(long);
    const findings = long.crds.flatMap((crd) => crd.findings);
    if (findings.some(({ witness }) => witness)) seen.witnesses++;
    if (findings.some(({ rule }) => rule === "crd-refused")) seen.refusals++;
    if (long.errors.length > 0) seen.errors++;
  }
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(SEEDS / 30);
});

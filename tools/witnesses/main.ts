// Replays the witnesses of `upgrade` on a real server, and tries random objects against its harmless verdicts.
// See docs/contributing/testing.md.
import { parseArgs } from "node:util";
import { readSides } from "../../src/commands/upgrade/sides.js";
import { jsonEqual } from "../../src/object/json.js";
import { startControlPlane } from "../../test/support/control-plane.js";
import { expressionPairs, randomPairs, replayUpgrades, storyPairs } from "../../test/upgrade/core/replay.js";

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    /** How many random upgrades, besides the stories and the files. */
    pairs: { type: "string", default: "300" },
  },
});
if (!/^\d+$/.test(flags.seed) || !/^\d+$/.test(flags.pairs) || files.length % 2) {
  console.error("Usage: npm run witnesses -- [--seed N] [--pairs N] [OLD NEW]...");
  process.exit(2);
}

const pairs = [...storyPairs(), ...expressionPairs(), ...randomPairs(Number(flags.seed), Number(flags.pairs))];
for (let index = 0; index < files.length; index += 2) {
  const sides = await readSides({ old: files[index], new: files[index + 1] }, () => {
    throw new Error("OLD and NEW must be files");
  });
  for (const name of sides[1].crds.keys()) {
    const [before, after] = sides.map(({ crds }) => crds.get(name)?.value.object);
    if (before && !jsonEqual(before.spec, after.spec))
      pairs.push({ label: `${files[index + 1]}, ${name}`, before, after });
  }
}

const plane = await startControlPlane();
try {
  const { serverVersion, witnesses, harmless, refusals, unusable, unforeseen, refutations } = await replayUpgrades(
    plane,
    pairs,
  );
  for (const line of unforeseen) console.log(`Refused without a finding, ${line.slice(0, 600)}`);
  for (const line of refutations) console.log(`Refuted, ${line}`);
  const row = ({ replayed, refuted }) => ({ replayed, confirmed: replayed - refuted, refuted });
  console.table({
    witnesses: row(witnesses),
    "objects against harmless verdicts": row(harmless),
    "findings that the CRD is refused": row(refusals),
  });
  console.log(
    `${pairs.length} pairs on ${serverVersion}: ${refutations.length} refuted. ` +
      `The server also refused ${unusable} old CRDs, and ${unforeseen.length} new ones without a finding`,
  );
  process.exitCode = refutations.length > 0 ? 1 : 0;
} finally {
  await plane.stop();
}

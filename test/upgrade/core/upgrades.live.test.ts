import { expect, it } from "vitest";
import { describeLive } from "../../support/live.js";
import { expressionPairs, randomPairs, replayUpgrades, storyPairs } from "./replay.js";

describeLive("verdicts on a real server", (plane) => {
  it("confirms each story's witness, and refuses the CRDs that are said to be refused", async () => {
    const stories = storyPairs().filter(({ expected }) => /:|crd-refused/.test(String(expected)));
    const tally = await replayUpgrades(plane, [...stories, ...expressionPairs()]);
    expect(tally).toMatchObject({ refutations: [], unforeseen: [], unusable: 0 });
    expect(tally.witnesses.replayed + tally.refusals.replayed).toBeGreaterThanOrEqual(stories.length);
  });

  it("agrees on a sample of random upgrades", async () => {
    const tally = await replayUpgrades(plane, randomPairs(1, 60));
    expect(tally.refutations).toEqual([]);
    expect(tally.witnesses.replayed).toBeGreaterThan(10);
    expect(tally.harmless.replayed).toBeGreaterThan(50);
  });
});

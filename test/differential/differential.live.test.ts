import { expect, it } from "vitest";
import { describeLive } from "../support/live.js";
import { appliesOfSeed } from "./run.js";

describeLive("generated applies on a real server", (plane) => {
  it("stores what the model predicts, and refuses what it refuses", { timeout: 400_000 }, async () => {
    const results = [];
    for await (const result of appliesOfSeed(plane, 1, { rounds: 4 })) results.push(result);

    const misses = results.filter(({ verdict }) => verdict === "miss");
    expect(misses.map(({ step, detail }) => `${step.manifest.kind} ${step.manifest.metadata.name}: ${detail}`)).toEqual(
      [],
    );
    for (const verdict of ["create", "update", "unchanged", "refused"]) {
      expect(results.filter((result) => result.verdict === verdict).length, verdict).toBeGreaterThan(30);
    }
  });
});

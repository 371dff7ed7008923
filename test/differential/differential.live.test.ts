import { expect, it, onTestFinished, vi } from "vitest";
import * as noOp from "../../src/diff/no-op.js";
import { describeLive } from "../support/live.js";
import { noOpSuite } from "./no-op.js";
import { appliesOfSeed } from "./run.js";

/** Of the applies of built-in kinds that the server refuses. The model does not hold all of their validation. */
const MAX_UNPREDICTED_SHARE = 0.1;

describeLive("generated applies on a real server", (plane) => {
  noOpSuite(plane);

  it("stores what the model predicts, and refuses what it refuses", { timeout: 400_000 }, async () => {
    const prover = vi.spyOn(noOp, "provenUnchanged");
    onTestFinished(() => prover.mockRestore());
    const results = [];
    for await (const result of appliesOfSeed(plane, 1, { rounds: 4 })) results.push(result);

    const judgedAs = (verdict) => results.filter((result) => result.verdict === verdict);
    const describeStep = ({ step, detail }) => `${step.manifest.kind} ${step.manifest.metadata.name}: ${detail}`;
    expect(judgedAs("miss").map(describeStep)).toEqual([]);
    for (const verdict of ["create", "update", "unchanged", "refused"]) {
      expect(judgedAs(verdict).length, verdict).toBeGreaterThan(30);
    }
    const proofs = prover.mock.results.flatMap(({ value }) => value ?? []);
    expect(proofs.length, "proven unchanged").toBeGreaterThan(30);
    const unpredicted = judgedAs("unpredicted-refusal").map(describeStep);
    const predicted = judgedAs("refused").filter(({ step }) => step.builtin);
    const share = unpredicted.length / (unpredicted.length + predicted.length);
    expect(share, unpredicted.join("\n")).toBeLessThanOrEqual(MAX_UNPREDICTED_SHARE);
  });
});

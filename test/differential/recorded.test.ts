import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { objectKey, refOf } from "../../src/object/identity.js";
import { diffAgainst, parseLines, SCENARIOS, snapshotOf } from "../support/offline.js";
import { judge } from "./judge.js";

const WHOLE = { includeObjects: true, showSecrets: true, explain: true };
/** Shows that the list was exported with managedFields, so that an object without them really has none. */
const TRACKED = {
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name: "tracked", managedFields: [{ manager: "kubectl", operation: "Update", apiVersion: "v1" }] },
};

const recorded = (file: string) => readFileSync(new URL(`../recorded/${file}`, import.meta.url));

describe("applies recorded from a real server", () => {
  it.each(SCENARIOS)("$title", async ({ live, desired, stored, refusal, serverSide, fieldManager, validate }) => {
    const flags = { serverSide, fieldManager, validate, forceConflicts: serverSide };
    const { resources } = await diffAgainst(live, desired, { ...flags, ...WHOLE });

    expect(resources).toHaveLength(stored?.length ?? 1);
    for (const resource of resources) {
      const same = (object) => objectKey(refOf(object)) === objectKey(resource);
      const step = { live: live.find(same), stored: stored?.find(same), refusal, hasStatus: true };
      expect(judge(resource, step).detail).toBeUndefined();
    }
  });

  it("agrees with every generated apply", async () => {
    const steps = parseLines(gunzipSync(recorded("applies.jsonl.gz")).toString());
    const misses = [];
    for (const step of steps) {
      const report = await diffAgainst([step.live, step.crd, TRACKED].filter(Boolean), [step.manifest], {
        ...step.applier,
        ...WHOLE,
      });
      const { detail } = judge(report.resources[0], step);
      if (detail) misses.push(`${step.manifest.kind} ${step.manifest.metadata.name}: ${detail}`);
    }
    expect(steps.length).toBeGreaterThan(500);
    expect(misses).toEqual([]);
  });

  it.each(parseLines(recorded("misses.jsonl").toString()))("once missed on $serverVersion: $detail", async (step) => {
    const { resources } = await diffAgainst(snapshotOf(step), [step.manifest], { ...step.applier, ...WHOLE });
    expect(judge(resources[0], step).detail).toBeUndefined();
  });

  it("notices a wrong prediction", async () => {
    const { live, desired, stored } = SCENARIOS.find(({ name }) => name === "drift--image-edited");
    const [resource] = (await diffAgainst(live, desired, WHOLE)).resources;

    expect(judge(resource, { live: live[0], stored: stored[0], hasStatus: true }).verdict).toBe("update");
    expect(judge(resource, { live: live[0], stored: live[0], hasStatus: true }).verdict).toBe("miss");
    expect(judge(resource, { live: live[0], refusal: "no" }).verdict).toBe("miss");
  });
});

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { objectKey, refOf } from "../../src/object/identity.js";
import { diffAgainst, parseLines, SCENARIOS, scenario, snapshotOf } from "../support/offline.js";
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
});

describe("the judge", () => {
  /** A recorded apply with the report's entry for it, which the judge accepts until a test plants a fault. */
  async function judged(name: string) {
    const { live, desired, stored } = scenario(name);
    const [resource] = (await diffAgainst(live, desired, WHOLE)).resources;
    const step = { live: live[0], stored: stored[0], hasStatus: true };
    expect(judge(resource, step)).toEqual({ verdict: "update" });
    return { resource: structuredClone(resource), step };
  }

  it.each([
    ["a wrong value", (container) => Object.assign(container, { image: "planted" }), "image"],
    ["a missing default", (container) => delete container.terminationMessagePath, "terminationMessagePath"],
    ["a zero that the server drops", (container) => Object.assign(container, { stdin: false }), "stdin"],
    ["a null in place of nothing", (container) => Object.assign(container, { command: null }), "command"],
    ["a list in place of a map", (container) => Object.assign(container, { resources: [] }), "resources"],
  ])("notices %s under the right action", async (_, plant, field) => {
    const { resource, step } = await judged("drift--image-edited");
    plant(resource.predicted.spec.template.spec.containers[0]);
    const detail = expect.stringContaining(`spec.template.spec.containers.0.${field}: predicted`);
    expect(judge(resource, step)).toEqual({ verdict: "miss", detail });
  });

  it("forgives a missing value only where a note calls it unknown, and nothing beside it", async () => {
    const { resource, step } = await judged("drift--image-edited");
    step.stored.spec.ports = [{ port: 80, nodePort: 30080 }];
    resource.predicted.spec.ports = [{ port: 80 }];
    expect(judge(resource, step).detail).toBe("spec.ports.0.nodePort: predicted undefined, stored 30080");
    resource.notes.push({ kind: "unknown", path: "spec.ports[port=80].nodePort" });
    expect(judge(resource, step).verdict).toBe("update");
    delete resource.predicted.spec.ports;
    expect(judge(resource, step).detail).toBe("spec.ports.0.port: predicted undefined, stored 80");
  });

  it("notices a wrong action over the right object", async () => {
    const { resource, step } = await judged("drift--image-edited");
    expect(judge({ ...resource, action: "unchanged" }, step).detail).toBe("action unchanged, really update");
  });

  it("notices a refusal on one side only", async () => {
    const { resource, step } = await judged("drift--image-edited");
    const rejected = { ...resource, action: "rejected", reasons: [{ message: "planted" }] };
    expect(judge(rejected, step).detail).toBe("the server accepts, but: planted");
    expect(judge(resource, { ...step, refusal: "no" }).detail).toBe("the server refuses: no");
  });

  it("shares no code with what it judges", () => {
    expect(readFileSync(new URL("judge.ts", import.meta.url), "utf8")).not.toMatch(/^import |\bimport\(/m);
  });
});

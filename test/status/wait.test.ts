import { afterEach, expect, test, vi } from "vitest";
import { sightingOf, vanished } from "../../src/commands/wait/sighting.js";
import { waitForHealth } from "../../src/commands/wait/wait.js";
import { parseHealthExpression, verdictOfExpressions } from "../../src/status/health/expressions.js";
import { Inventory, itemOf } from "../../src/status/inventory.js";
import { collector, FRESH, NOW, ownedBy, replicas } from "./builders.js";
import { condition, crashing, job, PAST_DEADLINE, pod, replicaSet, saying, waiting, web } from "./stuck-builders.js";

vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => vi.setSystemTime(Date.now() + ms) }));
afterEach(() => vi.useRealTimers());

/** `story` gives the objects as they are after so many seconds. The first is waited for. */
function wait(story, checks = new Map(), timeoutMs = 60_000) {
  vi.setSystemTime(NOW);
  async function lookAt(started) {
    const inventory = new Inventory(story((Date.now() - started) / 1000).map(itemOf), () => undefined);
    const context = { checks, clock: { now: Date.now(), grace: 300_000 }, started };
    const [item] = inventory.items;
    return { objects: [item ? sightingOf(item, inventory, context) : vanished(itemOf(web()))], unchecked: [] };
  }
  return waitForHealth(lookAt, { timeoutMs });
}

const ROLLED_OUT = [web(replicas(2), { status: { updatedReplicas: 2 } })];
const withPod = (patch, ...patches) => [web(...patches), replicaSet(), pod(patch)];
const NO_TAG = withPod(waiting("ErrImagePull", "web:2: not found"));
const NO_NODE = saying(condition("PodScheduled", "False", { reason: "Unschedulable", lastTransitionTime: FRESH }));
const NO_SECRET = waiting("CreateContainerConfigError", 'secret "db" not found');

test.each(
  Object.entries({
    "a name that is no image's": withPod(waiting("InvalidImageName")),
    "a deadline without a cause": [web(PAST_DEADLINE)],
    "a failed Job": [job(saying(condition("Failed", "True"))), pod(ownedBy(job()), crashing({ exitCode: 1 }))],
    "a stalled resource": [collector(saying(condition("Ready", "False"), condition("Stalled", "True")))],
  }),
)("%s ends the wait at once", async (_, objects) => {
  expect(await wait(() => objects)).toMatchObject({ outcome: "failed", waitedSeconds: 0 });
});

test.each(
  Object.entries({
    "an unknown tag": NO_TAG,
    "a crash loop": withPod(crashing({ exitCode: 1 })),
    "a deadline that a Secret would cure": withPod(NO_SECRET, PAST_DEADLINE),
    "a deletion": [],
  }),
)("%s ends the wait only if it persists", async (_, objects) => {
  const lasting = await wait(() => objects);
  expect(lasting).toMatchObject({ outcome: "failed", waitedSeconds: 16, objects: [{ cannotRecover: true }] });
  expect(lasting.objects[0]).not.toHaveProperty("mayBeMended");
  expect((await wait((seconds) => (seconds < 12 ? objects : ROLLED_OUT))).outcome).toBe("healthy");
  expect((await wait(() => objects, undefined, 0)).outcome).toBe("failed");
});

test("a cause that comes and goes is timed anew", async () => {
  const story = (seconds) => (seconds % 20 < 10 ? NO_TAG : [web()]);
  expect(await wait(story, undefined, 55_000)).toMatchObject({ outcome: "timed-out", waitedSeconds: 55 });
});

test.each([
  ["secret", NO_SECRET],
  ["cannot be scheduled", NO_NODE],
])("what heals itself (%s) is waited for, and named if the time runs out", async (words, patch) => {
  expect((await wait((seconds) => (seconds < 50 ? withPod(patch) : ROLLED_OUT))).outcome).toBe("healthy");
  expect(await wait(() => withPod(patch))).toMatchObject({
    outcome: "timed-out",
    objects: [{ message: expect.stringContaining(words) }],
  });
});

const CURRENT = [{ name: "current", expr: parseHealthExpression("status.mood == 'fine'"), place: "kubedelta.yaml:1" }];

test("an expression is tried again until its field is there", async () => {
  const checks = new Map([["Collector.example.com", (object) => verdictOfExpressions(CURRENT, object)]]);
  const story = (seconds) => [collector({ status: { mood: seconds < 30 ? undefined : "fine" } })];
  expect((await wait(story, checks)).outcome).toBe("healthy");
  expect(await wait(story, checks, 20_000)).toMatchObject({
    outcome: "timed-out",
    objects: [{ message: expect.stringContaining("no such key: mood") }],
  });
});

test.each([
  [7, "progressing"],
  ["5896", "healthy"],
])("before the expressions, an observedGeneration of %j gives %s", (observedGeneration, health) => {
  const object = collector({ status: { mood: "fine", observedGeneration } });
  expect(verdictOfExpressions(CURRENT, object).health).toBe(health);
});

import { describe, expect, test } from "vitest";
import { healthOf } from "../../src/status/health/health.js";
import { Inventory, itemOf } from "../../src/status/inventory.js";
import { workspace } from "../cli/run.js";
import {
  collector,
  crd,
  deployment,
  FRESH,
  frozen,
  GROUP,
  hpa,
  listOf,
  merged,
  NOW,
  named,
  object,
  replicas,
  specEntry,
  statusOf,
  written,
} from "./builders.js";

const CLOCK = { now: Date.parse(NOW), grace: 300_000 };
const widget = (...patches) => object(`${GROUP}/v1`, "Widget", "w", ...patches);
/** Each is `TYPE=STATUS`, and may go on with `/REASON/MESSAGE`. */
const conditions = (...texts: string[]) => ({
  conditions: texts.map((text) => {
    const [type, status, reason, message] = text.split(/[=/]/);
    return { type, status, reason, message };
  }),
});

function judge(subject, others = [], gap = () => undefined) {
  const items = [subject, ...others].map((one) => itemOf(JSON.parse(JSON.stringify(one))));
  return healthOf(items[0], new Inventory(items, gap), { clock: CLOCK });
}

describe("by convention", () => {
  test.each([
    ["healthy", conditions("Ready=True", "Stalled=False")],
    ["healthy", conditions("Available=True", "Progressing=True/NewReplicaSetAvailable")],
    ["healthy", conditions("Ready=True", "BackupsEnabled=False", "MetricsReady=False/Disabled")],
    ["healthy", conditions("Ready=False/Failed", "Ready=True")],
    ["healthy", conditions("Ready=True", "NoErrors=True")],
    ["healthy", conditions("Advertised=True")],
    ["degraded", conditions("Ready=True", "Degraded=True")],
    ["degraded", conditions("Ready=True", "Synced=False/ReconcileError")],
    ["degraded", conditions("Ready=False/SecretNotFound")],
    ["degraded", conditions("Ready=False/InstallFailed", "Reconciling=True")],
    ["degraded", conditions("Accepted=False")],
    ["progressing", conditions("Ready=False/SecretNotFound", "Issuing=True")],
    ["progressing", conditions("Ready=False/Creating")],
    ["progressing", conditions("Ready=False/Other/waiting for the database")],
    ["progressing", conditions("Ready=Unknown")],
    ["suspended", conditions("Ready=True", "Paused=True")],
    ["unknown", conditions("Example=True")],
    ["healthy", { phase: "Running" }],
    ["healthy", { phase: "Running", previousPhase: "Failed", failed: 2, error: "" }],
    ["degraded", { state: "CREATE_FAILED" }],
    ["degraded", { phase: "Running", failureMessage: "no disk" }],
    ["progressing", { phase: "NotReady" }],
    ["progressing", { phase: "Compacting" }],
    ["suspended", { phase: "Hibernated" }],
    ["unknown", { phase: "Blue" }],
    ["unknown", { state: 1 }],
    ["healthy", { ready: true }],
    ["healthy", { replicas: 3, readyReplicas: 3 }],
    ["progressing", { phase: "Running", replicas: 3, readyReplicas: 2 }],
    ["progressing", { zones: { a: { members: 3, readyMembers: 1 } } }],
    ["healthy", { parents: [conditions("Accepted=True")] }],
    ["degraded", { ...conditions("Ready=True"), listeners: [conditions("ResolvedRefs=False/InvalidRef")] }],
    ["healthy", { phase: "Ready", history: [{ phase: "Failed" }] }],
    // Words that only sound like a fault.
    ["healthy", conditions("Ready=True/NoConflicts", "FailurePolicyApplied=True", "OrphanWarning=True")],
    ["healthy", { state: "NoErrors", error: "none", errors: { count: 0 }, onError: "continue" }],
    ["healthy", { phase: "Ready", message: "3 passed, 0 failed", steps: { transitions: [{ phase: "Failed" }] } }],
    // Words that only sound like success.
    ["progressing", { state: "ReadyToDeploy" }],
    ["progressing", { state: "Partially ready" }],
    ["degraded", { state: "UPDATE_ROLLBACK_COMPLETE" }],
    ["degraded", { state: "DELETE_COMPLETE" }],
    ["degraded", { state: "SucceededWithIssues" }],
    ["degraded", conditions("Reconciled=True/Error")],
    ["progressing", conditions("Running=True/Running/Running reconciliation")],
    // Health needs evidence.
    ["progressing", conditions("Initialized=True")],
    ["unknown", conditions("Degraded=False")],
    ["healthy", conditions("Degraded=False/AsExpected")],
    ["unknown", conditions("UpdateAvailable=True")],
    ["unknown", { phase: "Sealed", storage: { ready: true } }],
    ["suspended", { phase: "Disabled" }],
    ["healthy", { api: { state: "Running" }, cache: { state: "Stopped" } }],
    // A claim yields to a sign of failure.
    ["degraded", conditions("Ready=True", "Healthy=False")],
    ["progressing", conditions("Ready=True", "WorkersReady=False")],
    ["healthy", conditions("Ready=True", "Active=False/NoTraffic")],
    ["degraded", { ...conditions("Ready=True"), syncError: { message: "denied" } }],
    ["degraded", { ...conditions("Ready=True"), failedMembers: ["a"] }],
    ["degraded", { ...conditions("Ready=True"), engine: { tasks: [{ state: "FAILED" }] } }],
    ["degraded", { phase: "Running", components: { db: { healthy: false } } }],
    ["degraded", { phase: "Running", lastError: "refused" }],
    ["healthy", { ...conditions("Ready=True"), lastError: "refused" }],
    ["degraded", { phase: "Active", reason: "QuotaExceeded" }],
    ["degraded", { phase: "Completed", errorCount: 2 }],
    ["degraded", { phase: "Running", redundancy: "degraded" }],
    ["progressing", { phase: "Running", currentVersion: "1.4", targetVersion: "2.0" }],
    ["progressing", { phase: "Ready", availableNodes: 1, expectedNodes: 3 }],
    ["progressing", { phase: "Ready", ready: "1/3" }],
    ["progressing", { phase: "Ready", unavailableReplicas: 1 }],
    // Failure or work under way.
    ["degraded", conditions("Available=False", "Progressing=False")],
    ["degraded", conditions("Ready=False/Reconciling/failed to read the Secret")],
    ["progressing", conditions("NotReady=True/Creating")],
    ["progressing", { ready: false, message: "waiting for Pods" }],
    ["degraded", { ready: "False", reason: "SecretMissing" }],
    // Conditions in other shapes.
    ["degraded", conditions("Available=Degraded")],
    ["degraded", conditions("SpecError")],
    ["degraded", { phase: "Active", conditions: { ready: { status: "False", reason: "AuthFailed" } } }],
    ["healthy", { condition: { type: "Ready", status: true } }],
    [
      "degraded",
      {
        conditions: [
          { type: "Ready", status: "False", reason: "Failed", lastTransitionTime: NOW },
          { type: "Ready", status: "True", lastTransitionTime: FRESH },
        ],
      },
    ],
    ["unknown", { conditions: [null, 3, { type: {} }], phase: [] }],
  ])("%s: %j", (health, status) => {
    expect(judge(widget({ status })).health).toBe(health);
  });

  test("a status of an earlier generation says nothing, and a pause or a deletion comes first", () => {
    const status = { observedGeneration: 1, phase: "Failed" };
    expect(judge(widget({ status, metadata: { generation: 2 } })).health).toBe("progressing");
    expect(judge(widget({ status, spec: { suspend: true } })).health).toBe("suspended");
    expect(judge(widget({ status, metadata: { deletionTimestamp: NOW } })).message).toBe("it is being deleted");
  });

  const at = (observedGeneration, text) => ({
    conditions: conditions(text).conditions.map((condition) => ({ ...condition, observedGeneration })),
  });
  test.each([
    ["progressing", { observedGeneration: 2, ...at(1, "Ready=True") }],
    ["progressing", { observedGeneration: 1, ...at(2, "Ready=True") }],
    ["degraded", { observedGeneration: 1, ...at(2, "Ready=False/FetchFailed") }],
    ["progressing", at(1, "Accepted=True")],
    ["progressing", { parents: [at(1, "Accepted=True")] }],
    ["healthy", { deployment: { observedGeneration: 1, replicas: 1, readyReplicas: 1 } }],
    ["progressing", { lastObservedGeneration: 1, phase: "Ready" }],
  ])("at generation 2, %s: %j", (health, status) => {
    expect(judge(widget({ status, metadata: { generation: 2 } })).health).toBe(health);
  });

  test("a count that the CRD declares and the status leaves out is zero", () => {
    const definition = crd("Widget");
    const status = { properties: { readyReplicas: { type: "integer" } } };
    definition.spec.versions[0].schema = { openAPIV3Schema: { properties: { status } } };
    const subject = widget({ status: { phase: "Running", replicas: 2 } });
    expect(judge(subject, [definition]).message).toMatch(/^0 of \d replicas are ready/);
  });

  test("a run that succeeded outweighs a step that was tried again", () => {
    const status = { phase: "Succeeded", nodes: { first: { phase: "Failed" } } };
    expect(judge(widget({ kind: "Workflow", status })).health).toBe("healthy");
  });

  test("a column that shows the reason of a true condition is no state", () => {
    const definition = crd("Widget");
    const jsonPath = '.status.conditions[?(@.type=="Ready")].reason';
    definition.spec.versions[0].additionalPrinterColumns = [{ name: "Status", jsonPath }];
    expect(judge(widget({ status: conditions("Ready=True/TargetMissing") }), [definition]).health).toBe("healthy");
  });

  test("a kind that runs to an end is not done while it runs", () => {
    expect(judge(widget({ kind: "TrainingJob", status: { phase: "Running" } })).health).toBe("progressing");
    const job = (...texts) => judge(widget({ kind: "TrainingJob", status: conditions(...texts) })).health;
    expect(job("Created=True", "Running=True")).toBe("progressing");
    expect(job("Created=True", "Running=False", "Complete=True")).toBe("healthy");
  });

  test("an object without a status is never healthy", () => {
    const young = widget({ metadata: { creationTimestamp: FRESH } });
    expect(judge(young, [crd("Widget")]).health).toBe("progressing");
    expect(judge(young, [crd("Widget", {})]).health).toBe("unknown");
    expect(judge(widget(), [crd("Widget")]).health).toBe("unknown");
  });

  test.each([
    [".status.tally", "1/2", "progressing"],
    [".status.tally", "2/2", "healthy"],
    ['.status.checks[?(@.name=="all")].met', "False", "degraded"],
    [".status.checks[*].met", "True", "unknown"],
  ])("the column %s, at %s", (jsonPath, value, health) => {
    const definition = crd("Widget");
    definition.spec.versions[0].additionalPrinterColumns = [{ name: "Ready", jsonPath }];
    const subject = widget({ status: { tally: value, checks: [{ name: "all", met: value }] } });
    expect(judge(subject, [definition]).health).toBe(health);
    expect(judge(subject).health).toBe("unknown");
  });
});

const ROLLED_OUT = { status: { updatedReplicas: 3 } };
const OVERDUE = { status: conditions("Progressing=False/ProgressDeadlineExceeded") };

describe("the workloads behind an object", () => {
  const ready = collector({ status: conditions("Ready=True") });

  test("outweigh its claim, and speak where it is silent", () => {
    expect(judge(ready, [deployment(ROLLED_OUT)]).health).toBe("healthy");
    expect(judge(ready, [deployment(ROLLED_OUT, replicas(3, 1))]).health).toBe("progressing");
    expect(judge(collector(), [deployment(ROLLED_OUT)]).health).toBe("healthy");
    expect(judge(collector()).health).toBe("unknown");
  });

  test("give the cause", () => {
    const stuck = deployment(replicas(3, 0), OVERDUE);
    const waiting = { reason: "ImagePullBackOff", message: "no such image" };
    const pod = object("v1", "Pod", "edge-1", {
      metadata: { ownerReferences: [{ kind: "Deployment", uid: stuck.metadata.uid }] },
      spec: { containers: [{ name: "app", image: "app:typo" }] },
      status: { phase: "Pending", containerStatuses: [{ name: "app", image: "app:typo", state: { waiting } }] },
    });
    expect(judge(ready, [stuck, pod])).toMatchObject({
      health: "degraded",
      message: expect.stringMatching(/^Deployment shop\/edge-pods is degraded: .*app:typo/),
    });
  });

  test("include DaemonSets and what a tool deployed, but no Job", () => {
    const owned = { metadata: { ownerReferences: deployment().metadata.ownerReferences } };
    const agent = object("apps/v1", "DaemonSet", "agent", owned);
    const job = object("batch/v1", "Job", "once", owned, { status: conditions("Failed=True") });
    expect(judge(ready, [agent]).message).toContain("DaemonSet shop/agent is progressing");
    expect(judge(ready, [job]).health).toBe("healthy");
    const release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", { status: conditions("Ready=True") });
    const labels = { "helm.toolkit.fluxcd.io/name": "web", "helm.toolkit.fluxcd.io/namespace": "shop" };
    const deployed = deployment(OVERDUE, { metadata: { labels, ownerReferences: undefined } });
    expect(judge(release, [deployed]).health).toBe("degraded");
  });

  test("do not hide behind a pause, and prove nothing without Pods", () => {
    expect(judge(ready, [deployment(replicas(3, 0), { spec: { paused: true } })]).health).toBe("progressing");
    expect(judge(collector({ spec: { replicas: undefined } }), [deployment(replicas(0, 0))]).health).toBe("unknown");
  });

  test("contradict it when the last one with Pods is being deleted", () => {
    const leaving = deployment(ROLLED_OUT, { metadata: { deletionTimestamp: FRESH } });
    expect(judge(ready, [leaving])).toMatchObject({
      health: "progressing",
      message: "Deployment shop/edge-pods is being deleted, and no other workload has Pods",
    });
    expect(judge(ready, [leaving, deployment(ROLLED_OUT, named("successor"))]).health).toBe("healthy");
  });

  test("contradict it when all are scaled to zero against its spec", () => {
    const stopped = deployment(replicas(0, 0));
    expect(judge(ready, [stopped])).toMatchObject({
      health: "degraded",
      message: "it asks for 3 replicas, but Deployment edge-pods is scaled to 0",
    });
    expect(judge(ready, [deployment(replicas(0, 0), written(specEntry(FRESH)))]).health).toBe("progressing");
    expect(judge(ready, [stopped, deployment(ROLLED_OUT, named("active"))]).health).toBe("healthy");
    expect(judge(ready, [stopped, hpa(stopped)]).health).toBe("healthy");
    for (const count of [0, undefined])
      expect(judge(merged(ready, { spec: { replicas: count } }), [stopped]).health).toBe("healthy");
  });

  test("include a Pod that the operator made itself, unless it has ended", () => {
    const containerStatuses = [{ name: "db", state: { waiting: { reason: "CrashLoopBackOff" } } }];
    const metadata = { ownerReferences: deployment().metadata.ownerReferences };
    const pod = (phase) => object("v1", "Pod", "db-1", { metadata, status: { phase, containerStatuses } });
    expect(judge(ready, [pod("Running")]).message).toBe(
      "Pod shop/db-1 is degraded: container db is in CrashLoopBackOff",
    );
    expect(judge(ready, [pod("Failed")]).health).toBe("healthy");
  });

  test("are said to be unchecked where they cannot be read", () => {
    expect(judge(ready, [], () => "forbidden").message).toContain("were not checked");
  });
});

test.each([
  ["healthy", "apps/v1 Deployment", replicas(3), ROLLED_OUT],
  ["progressing", "apps/v1 Deployment", replicas(3), { status: { updatedReplicas: 3, replicas: 4 } }],
  ["degraded", "apps/v1 Deployment", replicas(3), OVERDUE],
  ["suspended", "apps/v1 Deployment", replicas(3), { spec: { paused: true } }],
  ["healthy", "apps/v1 StatefulSet", replicas(3), { status: { observedGeneration: 1 } }],
  ["progressing", "apps/v1 StatefulSet", replicas(3), { status: { observedGeneration: 1, updateRevision: "b" } }],
  ["progressing", "apps/v1 DaemonSet", {}, {}],
  ["healthy", "batch/v1 Job", {}, { status: conditions("Complete=True") }],
  ["degraded", "batch/v1 Job", {}, { status: conditions("Failed=True") }],
  ["degraded", "batch/v1 CronJob", {}, { status: { lastScheduleTime: NOW, lastSuccessfulTime: FRESH } }],
  ["healthy", "v1 Pod", { status: { phase: "Running" } }, { status: conditions("Ready=True") }],
  ["progressing", "v1 Service", { spec: { type: "LoadBalancer" } }, {}],
  ["degraded", "v1 PersistentVolumeClaim", {}, { status: { phase: "Lost" } }],
  [
    "degraded",
    "v1 PersistentVolumeClaim",
    { status: { phase: "Bound" } },
    { status: conditions("NodeResizeError=True") },
  ],
  ["progressing", "v1 PersistentVolumeClaim", { status: { phase: "Bound" } }, { status: conditions("Resizing=True") }],
  [
    "degraded",
    "v1 Service",
    { spec: { type: "LoadBalancer" } },
    { status: { loadBalancer: { ingress: [{ ports: [{ port: 53, error: "Mixed" }] }] } } },
  ],
  [
    "progressing",
    "autoscaling/v2 HorizontalPodAutoscaler",
    {},
    { status: conditions("AbleToScale=True", "ScalingActive=False") },
  ],
  ["degraded", "v1 Node", {}, { status: conditions("Ready=True", "DiskPressure=True") }],
  [
    "degraded",
    "autoscaling/v2 HorizontalPodAutoscaler",
    {},
    { status: conditions("AbleToScale=False/FailedGetScale") },
  ],
  ["degraded", "flowcontrol.apiserver.k8s.io/v1 FlowSchema", {}, { status: conditions("Dangling=True") }],
  ["progressing", "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy", {}, {}],
  ["healthy", "v1 ConfigMap", {}, {}],
])("a built-in kind is %s: %s %j %j", (health, type, ...patches) => {
  const [apiVersion, kind] = type.split(" ");
  expect(judge(object(apiVersion, kind, "a", ...patches)).health).toBe(health);
});

test("health is there only when asked for, and changes nothing else", async () => {
  const items = [...frozen(), object("v1", "Service", "lb", { spec: { type: "LoadBalancer" } })];
  const plain = await statusOf(items);
  const { health, ...rest } = await statusOf(items, { health: true });
  expect(plain).toEqual({ ...rest, generatedAt: plain.generatedAt, against: plain.against });
  expect(health).toHaveLength(plain.summary.checked);
  expect(health).toContainEqual(expect.objectContaining({ name: "lb", health: "progressing" }));
});

const LIVE = listOf([widget({ status: { phase: "Failed<b>\u001b", mood: "fine", observedGeneration: 1 } })]);

test.each(["text", "json", "markdown", "github", "sarif", "junit"])(
  "-o %s shows it, with exit code 0",
  async (format) => {
    const { code, stdout } = await workspace({ "live.json": LIVE }).run(
      `status --live live.json --health -o ${format}`,
    );
    expect(code).toBe(0);
    expect(stdout).toMatch(/degraded.*status\.phase is Failed/s);
    expect(stdout).not.toContain("\u001b");
  },
);

describe("healthCheckExprs", () => {
  function run(...entries) {
    const healthCheckExprs = entries.map((entry) => ({ apiVersion: `${GROUP}/v2`, kind: "Widget", ...entry }));
    const files = { "live.json": LIVE, "kubedelta.yaml": JSON.stringify({ version: 1, healthCheckExprs }, null, 1) };
    return workspace(files).run("status --live live.json --health -o json");
  }

  test.each([
    [{ current: "status.mood == 'fine' && metadata.generation == 1" }, "healthy", "kubedelta.yaml:7"],
    [{ failed: "true", current: "true" }, "degraded", '"failed"'],
    [{ kind: undefined, current: "true" }, "healthy", '"current"'],
    [{ inProgress: "true", failed: "true", current: "true" }, "progressing", '"inProgress"'],
    [{ current: "status.?conditions.orValue([]).exists(c, c.type == 'Ready')" }, "progressing", "none of"],
    [{ failed: "status.moood == 'bad'", current: "true" }, "unknown", "no such key: moood"],
    [{ current: "status.mood" }, "unknown", "not true or false"],
  ])("%j gives %s", async (entry, health, message) => {
    const { stdout } = await run(entry);
    expect(JSON.parse(stdout).health).toMatchObject([{ health, message: expect.stringContaining(message) }]);
  });

  test.each([
    [[{ current: "status.mood ==" }], 'kubedelta.yaml:7: "current" cannot be run, since it does not parse'],
    [[{ current: "status.frob()" }], "it uses frob()"],
    [[{ failed: "true" }], "current"],
    [[{ current: "true" }, { current: "false" }], "already has an entry"],
    [[{ apiVersion: GROUP, current: "true" }], "must be a group and a version"],
    [[{ apiVersion: "v1", kind: "Secret", current: "true" }], "Secret has no status"],
  ])("refuses %j", async (entries, message) => {
    expect(await run(...entries)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  });
});

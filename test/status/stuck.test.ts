import { expect, test } from "vitest";
import { unreadCauses } from "../../src/commands/status/unread-causes.js";
import { Stopwatch } from "../../src/serve/stopwatch.js";
import { commandsFor } from "../../src/status/commands.js";
import { examine } from "../../src/status/examine.js";
import { Inventory, itemOf } from "../../src/status/inventory.js";
import { whyStuck } from "../../src/status/stuck/why-stuck.js";
import {
  ago,
  FRESH,
  hpa,
  merged,
  NOW,
  named,
  OLD,
  object,
  ownedBy,
  statusEntry,
  statusOf,
  written,
} from "./builders.js";
import {
  condition,
  container,
  crashing,
  daemonSet,
  job,
  PAST_DEADLINE,
  pod,
  replicaSet,
  running,
  saying,
  statefulSet,
  waiting,
  warning,
  web,
} from "./stuck-builders.js";

const withPod = (...patches) => [web(), replicaSet(), pod(...patches), pod(named("web-b"), ...patches)];
const refusing = (message) => saying(condition("ReplicaFailure", "True", { reason: "FailedCreate", message }));
const refused = (message) => [web(refusing(message))];
const quota = (cpu) => `exceeded quota: compute, requested: cpu=${cpu}, used: cpu=900m, limited: cpu=1`;
const unscheduled = (message) => saying(condition("PodScheduled", "False", { reason: "Unschedulable", message }));
const unreadySince = (lastTransitionTime) => saying(condition("Ready", "False", { lastTransitionTime }));
const claim = object("v1", "PersistentVolumeClaim", "data", { status: { phase: "Pending" } });
const mounting = { spec: { volumes: [{ persistentVolumeClaim: { claimName: "data" } }] } };
const creating = waiting("ContainerCreating");
const failed = saying(condition("Failed", "True", { reason: "BackoffLimitExceeded" }));
const run = (startedAgo, endedAgo, more = {}) => ({
  exitCode: 1,
  startedAt: ago(startedAgo),
  finishedAt: ago(endedAgo),
  ...more,
});
const rerunning = (terminated, started = FRESH) =>
  container({ restartCount: 7, state: { running: { startedAt: started } }, lastState: { terminated } });
const pulling = (message) => [
  ...withPod(waiting("ImagePullBackOff")),
  warning(pod(), "Failed", `Failed to pull image "web:2": ${message}`),
];
const ON_NODE = { spec: { nodeName: "n1" } };
const READY_CONTAINER = container({ ready: true, state: { running: { startedAt: OLD } } });
const GOING = { metadata: { deletionTimestamp: OLD } };
const FORBIDDEN = 'violates PodSecurity "restricted:latest"';
const slowStart = { spec: { containers: [{ name: "main", startupProbe: { failureThreshold: 90 } }] } };
const inventoryOf = (objects, gap = () => undefined) => new Inventory(objects.map(itemOf), gap);

test.each([
  ["quota", true, "compute", refused(quota("500m"))],
  ["quota", false, "compute", refused(quota("2"))],
  ["policy", false, "restricted", refused('pods "web-a" is forbidden: violates PodSecurity "restricted:latest"')],
  ["policy", true, "failed calling", refused('failed calling webhook "inject.example.com"')],
  ["quota", true, "compute", [daemonSet(), warning(daemonSet(), "FailedCreate", quota("500m"))]],
  ["quota", true, "cannot finish", [job(), warning(job(), "FailedCreate", quota("500m"))]],
  ["unschedulable", true, "Insufficient cpu", withPod(unscheduled("0/3 nodes are available: 3 Insufficient cpu."))],
  ["unschedulable", true, "scheduler gang", withPod({ spec: { schedulerName: "gang" } })],
  [
    "unbound-claim",
    true,
    'PersistentVolumeClaim data, which is not bound: storageclass "fast" not found',
    [
      ...withPod(mounting, unscheduled("pod has unbound immediate PersistentVolumeClaims")),
      claim,
      warning(claim, "ProvisioningFailed", 'storageclass "fast" not found'),
    ],
  ],
  ["image", true, "web:2", withPod(waiting("ImagePullBackOff"))],
  [
    "image",
    false,
    "manifest unknown",
    [...withPod(waiting("ErrImagePull")), warning(pod(), "Failed", 'Failed to pull image "web:2": manifest unknown')],
  ],
  ["missing-config", true, '"db"', withPod(waiting("CreateContainerConfigError", 'secret "db" not found'))],
  ["missing-config", true, '"tls"', [...withPod(creating), warning(pod(), "FailedMount", 'secret "tls" not found')]],
  ["volume", true, "Multi-Attach", [...withPod(creating), warning(pod(), "FailedAttachVolume", "Multi-Attach error")]],
  ["not-started", true, "none of its containers", withPod(creating)],
  ["crash", false, "code 3 (7 restarts)", withPod(crashing({ exitCode: 3 }))],
  ["crash", true, "code 3 (2 restarts)", withPod(crashing({ exitCode: 3 }, 2))],
  [
    "crash",
    false,
    "code 1",
    withPod(crashing({ exitCode: 1, finishedAt: FRESH }, 9, "back-off 5m0s"), unreadySince(FRESH)),
  ],
  ["out-of-memory", false, "64Mi", withPod(crashing({ exitCode: 137, reason: "OOMKilled" }))],
  ["probe", true, "503", [...withPod(running()), warning(pod(), "Unhealthy", "Readiness probe failed: 503")]],
  [
    "probe",
    false,
    "restarted by its probe",
    [...withPod(crashing({ exitCode: 137 })), warning(pod(), "Unhealthy", "Liveness probe failed: refused")],
  ],
  ["out-of-memory", true, "7 restarts", withPod(rerunning(run(400, 370, { reason: "OOMKilled" })))],
  ["probe", true, "does not pass", withPod(rerunning(run(9000, 8990), ago(8900)))],
  ["crash", true, "7 restarts", withPod(crashing(run(90_000, 600), 7, "back-off 10s"))],
  ["crash", true, "cannot finish", [job({ status: { active: 1 } }), pod(ownedBy(job()), crashing({ exitCode: 1 }))]],
  [
    "crash",
    false,
    "exits with code 1",
    [
      ...withPod(slowStart, crashing(run(100, 80))),
      warning(pod(), "Unhealthy", "Startup probe failed: refused", ago(85)),
    ],
  ],
  ["not-started", false, "no such file", withPod(crashing({ reason: "StartError", message: "exec: no such file" }))],
  [
    "image",
    true,
    "access denied",
    pulling("pull access denied, repository does not exist or may require authorization"),
  ],
  ["image", false, "web:2", pulling(`${"failed to resolve reference: ".repeat(20)}not found`)],
  ["node", true, "Node n1 is not", withPod(ON_NODE, READY_CONTAINER)],
  ["node", true, "Node n1 has not reported", withPod(ON_NODE)],
  ["probe", true, "is not ready", withPod(READY_CONTAINER, { spec: { readinessGates: [{ conditionType: "lb" }] } })],
  ["unschedulable", true, "default-scheduler", withPod()],
  [
    "quota",
    true,
    "compute",
    [
      web(refusing(FORBIDDEN)),
      merged(replicaSet(), refusing(FORBIDDEN)),
      warning(replicaSet(), "FailedCreate", quota("500m"), FRESH),
    ],
  ],
  [
    "job-failed",
    false,
    "Evicted",
    [
      job(failed),
      pod(ownedBy(job()), container({ state: { terminated: { exitCode: 137 } } }, "Failed"), {
        status: { reason: "Evicted" },
      }),
    ],
  ],
  ["deadline", false, "past its deadline", [web(PAST_DEADLINE)]],
  ["job-failed", false, "BackoffLimitExceeded", [job(failed)]],
])("%s (recovers: %s) is given once, with %s", async (cause, canRecover, words, items) => {
  const { findings } = await statusOf(items);
  expect(findings).toMatchObject([{ rule: "rollout-stuck", kind: items[0].kind, stuck: { cause, canRecover } }]);
  expect(findings[0].message).toContain(words);
  expect(findings[0].cure.command).toMatch(/^kubectl /);
});

const initialized = saying(
  condition("Ready", "False"),
  condition("Initialized", "True", { lastTransitionTime: FRESH }),
);
const parallel = statefulSet({ spec: { podManagementPolicy: "Parallel" }, status: { updateRevision: "db-2" } });
const OUTDATED = { metadata: { labels: { "controller-revision-hash": "db-1" } } };
const nightly = ownedBy(object("batch/v1", "CronJob", "nightly"));
const succeeded = { metadata: { creationTimestamp: FRESH }, ...saying(condition("Complete", "True")) };

test.each(
  Object.entries({
    "a young failure": withPod(waiting("ErrImagePull"), unreadySince(FRESH)),
    "a long pull": withPod(creating, unreadySince(ago(500))),
    "a start that its probe allows": withPod(running(ago(800)), slowStart),
    "a scheduling gate": withPod(saying(condition("PodScheduled", "False", { reason: "SchedulingGated" }))),
    "an evicted pod": withPod(crashing({ exitCode: 137 }), { status: { phase: "Failed" } }),
    "crashes of the revision that is being replaced": [...withPod(crashing({ exitCode: 1 })), replicaSet(2)],
    "a paused rollout": [web(PAST_DEADLINE, { spec: { paused: true } })],
    "a Job that is working": [job({ status: { active: 1 } }), pod(ownedBy(job()), running())],
    "a failed run before one that succeeded": [job(nightly, failed), job(nightly, named("later"), succeeded)],
    "a first failure after a long init container": withPod(waiting("ErrImagePull"), initialized),
    "a first crash after a long pull": withPod(crashing(run(70, 60), 1, "back-off 10s")),
    "a readiness gate after a long pull": withPod(
      container({ ready: true, state: { running: { startedAt: FRESH } } }),
      {
        spec: { readinessGates: [{ conditionType: "lb" }] },
      },
    ),
    "the refusal of a ReplicaSet that is being replaced": [...refused(FORBIDDEN), replicaSet(), replicaSet(2)],
    "a refusal before the controller got on": [
      daemonSet(written(statusEntry(ago(600)))),
      warning(daemonSet(), "FailedCreate", FORBIDDEN),
    ],
    "the refusal of a pod that exists now": [
      statefulSet({ status: { replicas: 1 } }),
      pod(named("db-0"), ownedBy(statefulSet()), running(FRESH)),
      warning(statefulSet(), "FailedCreate", `create Pod db-0 in StatefulSet db failed error: ${FORBIDDEN}`),
    ],
    "an old pod of a parallel StatefulSet": [parallel, pod(ownedBy(parallel), OUTDATED, crashing({ exitCode: 1 }))],
    "a DaemonSet's pod whose replacement is starting": [
      daemonSet(),
      pod(ownedBy(daemonSet()), ON_NODE, crashing({ exitCode: 1 })),
      pod(named("new"), ownedBy(daemonSet()), ON_NODE, running(FRESH), { metadata: { creationTimestamp: FRESH } }),
    ],
    "a refusal of an earlier spec": [daemonSet(), warning(daemonSet(), "FailedCreate", quota("2"), ago(9000))],
  }),
)("%s is no finding", async (_, items) => {
  expect(await statusOf(items)).toMatchObject({ findings: [], unchecked: [] });
});

test.each([
  ["DaemonSet", [daemonSet(), pod(ownedBy(daemonSet()), GOING)], ["terminating"]],
  ["Recreate", [web({ spec: { strategy: { type: "Recreate" } } }), replicaSet(), pod(GOING)], ["terminating"]],
  ["RollingUpdate", [web(), replicaSet(), pod(GOING)], []],
])("a pod that does not go, under %s", async (_, items, causes) => {
  const { findings } = await statusOf(items, { target: items[0].kind });
  expect(findings.map(({ stuck }) => stuck.cause)).toEqual(causes);
});

test("naming what deployed a workload gives the cause, and the way to it", async () => {
  const flux = (tool) => ({
    metadata: {
      labels: { [`${tool}.toolkit.fluxcd.io/name`]: "shop", [`${tool}.toolkit.fluxcd.io/namespace`]: "flux" },
    },
  });
  const home = { metadata: { namespace: "flux" } };
  const items = [
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "shop", home, flux("kustomize")),
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", home, flux("kustomize"), {
      spec: { targetNamespace: "shop" },
    }),
    web(flux("helm")),
    replicaSet(),
    pod(crashing({ exitCode: 1 })),
  ];
  const { findings } = await statusOf(items, { target: "helmrelease/shop", namespace: "flux" });
  expect(findings.map(({ stuck }) => stuck.trail.map(({ kind }) => kind).join(" "))).toEqual([
    "Kustomization HelmRelease Deployment ReplicaSet Pod",
  ]);
  expect(findings[0].cure.command).toBe("kubectl logs pod/web-a -n shop -c main --previous");
});

test("a StatefulSet's pod that outlives its broken template is to be deleted", async () => {
  const set = statefulSet({ status: { currentRevision: "db-1", updateRevision: "db-2" } });
  const old = pod(ownedBy(set), waiting("ErrImagePull"), {
    metadata: { labels: { "controller-revision-hash": "db-1" } },
  });
  expect((await statusOf([set, old])).findings[0].cure.command).toBe("kubectl delete pod/web-a -n shop");
});

test.each([
  ["cluster", 'forbidden: user "ci" lacks permission to list events', 0],
  ["snapshot", "old.snapshot does not hold all events", 0],
  ["cluster", "could not list events: the server is busy", 1],
])("events that a %s does not give (%s) leave %d unchecked, and are always named", (type, reason, failures) => {
  const inventory = inventoryOf([statefulSet()], ({ kind }) => (kind === "Event" ? reason : undefined));
  const { unchecked, warnings } = unreadCauses(inventory.items, inventory, { type });
  expect(unchecked).toHaveLength(failures);
  expect([...unchecked.map(({ what }) => what), ...warnings]).toEqual([expect.stringContaining("StatefulSet shop/db")]);
});

test("naming an autoscaler gives the cause at its target", async () => {
  const blind = hpa(web(), saying(condition("ScalingActive", "False", { reason: "FailedGetResourceMetric" })));
  const { findings } = await statusOf([blind, ...withPod(waiting("ErrImagePull"))], {
    target: "horizontalpodautoscaler/auto",
  });
  expect(findings).toMatchObject([{ kind: "Deployment", stuck: { cause: "image" } }]);
});

test("the log that a cure shows exists, and a failed Job is to be made again", async () => {
  const ended = container({ state: { terminated: { exitCode: 1 } } });
  const [{ cure }] = (await statusOf([job(failed), pod(ownedBy(job()), ended)])).findings;
  expect(cure).toEqual({
    text: expect.stringContaining("delete the Job"),
    command: "kubectl logs pod/web-a -n shop -c main",
  });
});

test("whyStuck gives a failure at once, and slowness only after the grace", () => {
  const causeOf = (objects, clock) => {
    const inventory = inventoryOf(objects);
    return whyStuck(inventory.items[0], inventory, clock)?.cause;
  };
  const clock = { now: Date.parse(NOW), grace: 300_000 };
  expect(causeOf(withPod(waiting("ErrImagePull"), unreadySince(FRESH)), clock)).toBe("image");
  expect(causeOf(withPod(running(FRESH)), clock)).toBeUndefined();
  expect(causeOf(withPod(running(OLD)), undefined)).toBeUndefined();
  expect(causeOf(withPod(running(OLD)), clock)).toBe("probe");
});

test("a watcher does not add up the starts of a long rollout's pods", () => {
  const stopwatch = new Stopwatch(300_000);
  const dueAt = (secondsAgo, started) => {
    const inventory = inventoryOf(withPod(running(ago(started))));
    const examination = examine(inventory.items[0], inventory, commandsFor({}));
    return stopwatch.time([examination], Date.parse(ago(secondsAgo))).due.size;
  };
  expect([dueAt(1000, 1010), dueAt(700, 710), dueAt(400, 410), dueAt(0, 410)]).toEqual([0, 0, 0, 1]);
});

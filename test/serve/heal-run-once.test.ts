import { expect, it } from "vitest";
import { runsOnce } from "../../src/commands/sync/healing.js";

const object = (apiVersion, kind, spec = {}, annotations = {}) => ({
  apiVersion,
  kind,
  metadata: { name: "a", annotations },
  spec,
});

it.each([
  ["a Job", object("batch/v1", "Job"), true],
  ["a CronJob", object("batch/v1", "CronJob", { jobTemplate: { spec: { ttlSecondsAfterFinished: 0 } } }), false],
  ["a Pod that always restarts", object("v1", "Pod"), false],
  ["a Pod that ends", object("v1", "Pod", { restartPolicy: "OnFailure" }), true],
  ["a Pod with a deadline", object("v1", "Pod", { activeDeadlineSeconds: 60 }), true],
  ["a hook", object("v1", "ConfigMap", {}, { "helm.sh/hook": "pre-install" }), true],
  ["a restore of a backup", object("velero.io/v1", "Restore"), true],
  ["a custom kind with a TTL", object("example.com/v1", "Task", { ttlSecondsAfterFinished: 0 }), true],
  ["a custom kind without one", object("example.com/v1", "Task"), false],
])("knows whether %s runs once", (_, manifest, expected) => {
  expect(runsOnce(manifest)).toBe(expected);
});

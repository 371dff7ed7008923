import type { ObjectRef } from "../../object/identity.js";
import { digString } from "../../object/json.js";
import { JOB } from "../../object/kinds.js";
import type { Cure } from "../../report/status-report.js";
import type { Item } from "../inventory.js";
import type { Subject } from "../rule.js";
import { hasEarlierTemplate } from "./descent.js";
import type { Obstacle, StuckCause } from "./obstacle.js";
import { surrenderOf } from "./progress.js";

const ADVICE: Readonly<Record<StuckCause, string>> = {
  quota:
    "Raise the quota, free some of it, or change what the pods request. Unless the workload is edited, the next attempt may be 17 minutes away.",
  policy: "Change the pod template so that it is admitted, or mend what refuses it.",
  unschedulable: "Lower the requests, loosen the selectors and affinities, tolerate the taint, or add a node.",
  "unbound-claim":
    "Check that the claim and its StorageClass exist, and that a provisioner or a free volume serves it.",
  image: "Correct the image's name or tag, push it, or give the pods an imagePullSecret for its registry.",
  "missing-config":
    "Create the Secret or ConfigMap with that key, or correct the reference. The pod then starts by itself.",
  volume: "Check the volume's driver, and that no other node still has it attached.",
  "not-started": "The pod's events say what the kubelet waits for.",
  crash: "Read the log of the run that failed, and correct the program or its configuration.",
  "out-of-memory": "Raise the container's memory limit and request, or make it use less.",
  probe: "Check the probe's port, path and delays against what the container serves, and read its log.",
  node: "Bring back the node or its kubelet, or delete the Node if it is gone for good.",
  terminating: "Bring back the pod's node, or whatever holds up its deletion.",
  deadline: "Its pods and events name no cause. Check that they are scheduled and started, or roll back.",
  "job-failed": "Correct the fault, then delete the Job and create it again: it will not retry.",
};

export function cureOf(obstacle: Obstacle, { item, commands }: Subject): Cure {
  const { cause, holder, container, isPreviousRun } = obstacle;
  if (item.kind === "StatefulSet" && !["terminating", "node"].includes(cause) && hasEarlierTemplate(holder, item)) {
    return {
      text: "The pod has an earlier template, and a StatefulSet does not replace a pod that is not ready. Delete it.",
      command: commands.kubectl("delete", holder),
    };
  }
  const text = adviceFor(obstacle, item);
  if (cause === "crash" && container) {
    return {
      text,
      command: commands.kubectl("logs", holder, "-c", container, ...(isPreviousRun ? ["--previous"] : [])),
    };
  }
  return { text, command: commands.kubectl("describe", objectToRead(obstacle)) };
}

function adviceFor({ cause, advice = ADVICE[cause] }: Obstacle, workload: Item): string {
  const hasFailed = workload.kind === JOB.kind && surrenderOf(workload) !== undefined;
  if (!hasFailed || cause === "job-failed") return advice;
  return `${advice} Then delete the Job and create it again: it will not retry.`;
}

function objectToRead({ cause, message, holder }: Obstacle): ObjectRef {
  const quota = cause === "quota" ? /quota: ([a-z0-9.-]+)/.exec(message)?.[1] : undefined;
  if (quota) return { apiVersion: "v1", kind: "ResourceQuota", namespace: holder.namespace, name: quota };
  const node = cause === "node" ? digString(holder.object, "spec", "nodeName") : undefined;
  return node ? { apiVersion: "v1", kind: "Node", name: node } : holder;
}

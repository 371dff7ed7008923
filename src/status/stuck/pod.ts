import { dig, digList, digObject, digString } from "../../object/json.js";
import { createdAt, instantOf, latest } from "../ages.js";
import type { Inventory, Item } from "../inventory.js";
import {
  type Container,
  containersOf,
  isAbout,
  MISSING_CONFIG,
  startFailureOf,
  startupAllowance,
} from "./container.js";
import { crashOf } from "./crash.js";
import { type Warning, warningsOf } from "./descent.js";
import { brief, conditionOf, type Obstacle, SILENCE_MS, withDetail } from "./obstacle.js";
import { unscheduled } from "./scheduling.js";

const VOLUME_FAILURES = ["FailedMount", "FailedAttachVolume", "FailedMapVolume"];

/** Why a pod is not ready. Undefined when it is, or when its status does not say. */
export function podObstacle(pod: Item, inventory: Inventory): Obstacle | undefined {
  const ready = conditionOf(pod, "Ready");
  if (ready?.status === "True") return undefined;
  const initialized = conditionOf(pod, "Initialized");
  // The time that its init containers took is no fault of the others.
  const since = latest([
    instantOf(ready?.changed) ?? createdAt(pod),
    initialized?.status === "True" ? instantOf(initialized.changed) : undefined,
  ]);
  const warnings = warningsOf(pod, inventory);
  const containers = containersOf(pod);
  const failureOf = (container: Container): Obstacle | undefined =>
    startFailureOf(container, warnings, since) ?? crashOf(container, warnings, since);
  return (
    evicted(pod, since) ??
    unscheduled(pod, inventory) ??
    containers.map(failureOf).find(Boolean) ??
    uncreated(pod, containers, warnings, since) ??
    unreported(pod, containers) ??
    unready(pod, containers, warnings, since)
  );
}

/** The kubelet ended the whole pod, so its containers' exit codes tell nothing. */
function evicted(pod: Item, since: number): Obstacle | undefined {
  const reason = digString(pod.object, "status", "reason");
  if (!reason || digString(pod.object, "status", "phase") !== "Failed") return undefined;
  return {
    cause: "job-failed",
    message: withDetail(`Pod ${pod.name} was ended (${reason})`, brief(digString(pod.object, "status", "message"))),
    canRecover: true,
    since,
    holder: pod,
    evidence: [{ item: pod, path: ["status", "reason"] }],
  };
}

function unreported(pod: Item, containers: readonly Container[]): Obstacle | undefined {
  const node = digString(pod.object, "spec", "nodeName");
  if (!node || containers.length > 0) return undefined;
  return {
    cause: "node",
    message: `Node ${node} has not reported on Pod ${pod.name}`,
    canRecover: true,
    since: (instantOf(conditionOf(pod, "PodScheduled")?.changed) ?? createdAt(pod)) + SILENCE_MS,
    isSilent: true,
    holder: pod,
    evidence: [{ item: pod, path: ["spec", "nodeName"] }],
  };
}

/** The kubelet has the pod, and has started none of its containers. Only events say why. */
function uncreated(
  pod: Item,
  containers: readonly Container[],
  warnings: readonly Warning[],
  since: number,
): Obstacle | undefined {
  if (!containers.every(({ status }) => digObject(status, "state", "waiting"))) return undefined;
  const base = { holder: pod, since, canRecover: true };
  const mounts = warnings.filter(({ reason }) => VOLUME_FAILURES.includes(reason));
  const missing = mounts.find(({ message }) => MISSING_CONFIG.test(message));
  const event = missing ?? mounts[0] ?? warnings.find(({ reason }) => reason === "FailedCreatePodSandBox");
  // The kubelet makes the sandbox once all is mounted, so with one the events are history.
  if (event && conditionOf(pod, "PodReadyToStartContainers")?.status !== "True") {
    const other = mounts.length > 0 ? "volume" : "not-started";
    const message = `Pod ${pod.name} cannot start: ${event.message}`;
    return { ...base, cause: missing ? "missing-config" : other, message, evidence: [event.field] };
  }
  const [first] = containers;
  if (!first) return undefined;
  return {
    ...base,
    cause: "not-started",
    message: `Pod ${pod.name} has started none of its containers`,
    since: since + SILENCE_MS,
    isSilent: true,
    evidence: [{ item: pod, path: [...first.path, "state", "waiting", "reason"] }],
  };
}

function unready(
  pod: Item,
  containers: readonly Container[],
  warnings: readonly Warning[],
  since: number,
): Obstacle | undefined {
  // An init container may work for as long as it likes.
  if (digString(pod.object, "status", "phase") !== "Running" || containers.length === 0) return undefined;
  const container = containers.find(({ status }) => dig(status, "state", "running") && dig(status, "ready") !== true);
  if (!container) return heldBack(pod, containers, since);
  const { name, status, path } = container;
  const event = warnings.find((warning) => warning.reason === "Unhealthy" && isAbout(warning, name));
  const started = instantOf(dig(status, "state", "running", "startedAt")) ?? since;
  const allowance = startupAllowance(container);
  const isFirstRun = !dig(status, "restartCount");
  return {
    cause: "probe",
    holder: pod,
    canRecover: true,
    isSilent: true,
    container: name,
    message: withDetail(`container ${name} of Pod ${pod.name} runs, but does not pass its probe`, event?.message),
    since: isFirstRun ? Math.max(since, started + allowance) : since + allowance,
    evidence: [{ item: pod, path: [...path, "ready"] }, ...(event ? [event.field] : [])],
  };
}

/** No container fails a probe, and the pod is still not ready. */
function heldBack(pod: Item, containers: readonly Container[], unreadySince: number): Obstacle | undefined {
  const ready = conditionOf(pod, "Ready");
  if (!ready) return undefined;
  const starts = containers.map(({ status }) => instantOf(dig(status, "state", "running", "startedAt")));
  const since = latest([unreadySince, ...starts]);
  const base = { holder: pod, canRecover: true, isSilent: true, since, evidence: [ready.field] };
  const areAllReady = containers.every(({ status, isInit }) => isInit || dig(status, "ready") === true);
  const hasClosedGate = digList(pod.object, "spec", "readinessGates").some(
    (gate) => conditionOf(pod, digString(gate, "conditionType") ?? "")?.status !== "True",
  );
  const message = withDetail(`Pod ${pod.name} runs, but is not ready`, ready.message);
  if (!areAllReady) {
    const advice = "One of its containers has ended, or has yet to start. The pod's events say which.";
    return { ...base, cause: "not-started", message, since: since + SILENCE_MS, advice };
  }
  if (hasClosedGate) {
    const advice = "Check the controller that sets the condition of its readiness gate, such as a load balancer's.";
    return { ...base, cause: "probe", message, advice };
  }
  // Only the node controller takes readiness from a pod and leaves it to the containers.
  const node = digString(pod.object, "spec", "nodeName");
  return { ...base, cause: "node", message: `Pod ${pod.name} is not ready, because Node ${node} is not` };
}

import { dig, digObject, digString, type Json } from "../../object/json.js";
import { instantOf } from "../ages.js";
import { type Container, isAbout, probeSetting } from "./container.js";
import type { Warning } from "./descent.js";
import { brief, type Obstacle, withDetail } from "./obstacle.js";

/** A container often crashes a few times while what it depends on starts. */
const HOPELESS_RESTARTS = 5;
const FIRST_BACK_OFF_MS = 10_000;
/** A shorter back-off belongs to a young loop, however many restarts the pod has had in its life. */
const HOPELESS_BACK_OFF_MS = 60_000;
/** After a run of this length, the kubelet forgets a container's crashes. */
const STABLE_RUN_MS = 600_000;
/** By this much a run must outlive the one that crashed, to count as having got further. */
const SURVIVAL_MS = 60_000;
/** The runtime could not run the command, so there is no log. */
const NEVER_RAN = ["StartError", "ContainerCannotRun"];

/** A container that has crashed, and has not got further since. `unreadySince` is when its pod stopped being ready. */
export function crashOf(
  container: Container,
  warnings: readonly Warning[],
  unreadySince: number,
): Obstacle | undefined {
  const { pod, name, spec, status, path } = container;
  const state = stateOfCrash(container, warnings, unreadySince);
  if (!state) return undefined;
  const end = digObject(status, state, "terminated");
  const restarts = restartsOf(status);
  const subject = `container ${name} of Pod ${pod.name}`;
  const tally = restarts > 0 ? ` (${restarts} ${restarts === 1 ? "restart" : "restarts"})` : "";
  // The termination message is left out: it may be the end of the log.
  const evidence = [{ item: pod, path: [...path, state, "terminated", "reason"] }];
  const base = {
    holder: pod,
    container: name,
    isPreviousRun: state === "lastState",
    since: startOfLoop(status, end, unreadySince),
    evidence,
    canRecover: !isHopeless(status),
  };
  if (NEVER_RAN.includes(digString(end, "reason") ?? "")) {
    const message = withDetail(`${subject} cannot start${tally}`, brief(digString(end, "message")));
    return { ...base, cause: "not-started", message };
  }
  if (end?.reason === "OOMKilled") {
    const limit = digString(spec, "resources", "limits", "memory");
    const bound = limit ? `at its limit of ${limit}` : "on its node";
    return { ...base, cause: "out-of-memory", message: `${subject} runs out of memory ${bound}${tally}` };
  }
  const probe = warnings.find((warning) => hasKilled(warning, container, end));
  if (probe) {
    const message = `${subject} is restarted by its probe${tally}: ${probe.message}`;
    return { ...base, cause: "probe", message, evidence: [...evidence, probe.field] };
  }
  const how = end ? `exits with code ${end.exitCode}` : "keeps crashing";
  return { ...base, cause: "crash", message: `${subject} ${how}${tally}` };
}

/** Where the status tells of the crash. */
function stateOfCrash(
  container: Container,
  warnings: readonly Warning[],
  unreadySince: number,
): "state" | "lastState" | undefined {
  const { status } = container;
  if (digString(status, "state", "waiting", "reason") === "CrashLoopBackOff") return "lastState";
  if (dig(status, "state", "terminated", "exitCode")) return "state";
  return isRetrying(container, warnings, unreadySince) ? "lastState" : undefined;
}

/** Between two crashes a container runs. A probe that fails after it has outlived its last run is a new matter. */
function isRetrying({ name, status, isInit }: Container, warnings: readonly Warning[], unreadySince: number): boolean {
  const started = instantOf(dig(status, "state", "running", "startedAt"));
  const lasted = durationOf(dig(status, "lastState", "terminated")) ?? Infinity;
  // An init container that has got past its crashes is unready for as long as it works.
  if (started === undefined || isInit || dig(status, "ready") === true) return false;
  const hasBeenReady = unreadySince > started;
  if (hasBeenReady || restartsOf(status) <= 1 || lasted >= STABLE_RUN_MS) return false;
  const outlived = started + lasted + SURVIVAL_MS;
  return !warnings.some((warning) => isAbout(warning, name) && warning.last > outlived);
}

function restartsOf(status: Json): number {
  return Number(dig(status, "restartCount") ?? 0);
}

function durationOf(end: Json | undefined): number | undefined {
  const started = instantOf(dig(end, "startedAt"));
  const finished = instantOf(dig(end, "finishedAt"));
  // A command that never ran has started in 1970.
  return started && finished !== undefined ? finished - started : undefined;
}

function backOffOf(status: Json): number | undefined {
  const match = /back-off (?:(\d+)m)?(\d+)s/.exec(digString(status, "state", "waiting", "message") ?? "");
  return match ? (Number(match[1] ?? 0) * 60 + Number(match[2])) * 1000 : undefined;
}

function isHopeless(status: Json): boolean {
  if (restartsOf(status) < HOPELESS_RESTARTS || digObject(status, "state", "running")) return false;
  const runs = ["state", "lastState"].map((state) => durationOf(dig(status, state, "terminated")) ?? 0);
  return Math.max(...runs) < STABLE_RUN_MS && (backOffOf(status) ?? Infinity) >= HOPELESS_BACK_OFF_MS;
}

function startOfLoop(status: Json, end: Json | undefined, unreadySince: number): number {
  const ended = instantOf(dig(end, "finishedAt"));
  if (ended === undefined) return unreadySince;
  // The back-off doubles, so the earlier ones add up to the present one, less the first.
  const backedOff = ended - Math.max(0, (backOffOf(status) ?? 0) - FIRST_BACK_OFF_MS);
  // Before its first crashes the pod may have been unready for a good reason, such as a long pull.
  if (restartsOf(status) <= 1) return backedOff;
  // A container without a readiness probe is ready after each restart, so only the back-off tells the age of the loop.
  return Math.min(unreadySince, backedOff);
}

/** A startup probe fails in every start. It has killed only a run that lasted through all its attempts. */
function hasKilled(warning: Warning, container: Container, end: Json | undefined): boolean {
  const kind = /^(Liveness|Startup) probe/.exec(warning.message)?.[1];
  const started = instantOf(dig(end, "startedAt")) ?? 0;
  if (!kind || !isAbout(warning, container.name) || warning.last < started) return false;
  const setting = probeSetting(container, `${kind.toLowerCase()}Probe`);
  const patience = setting("initialDelaySeconds") + (setting("failureThreshold") - 1) * setting("periodSeconds");
  return (durationOf(end) ?? Infinity) >= patience * 1000;
}

import { dig, digList, digObject, digString, type Json } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import type { Item } from "../inventory.js";
import type { Warning } from "./descent.js";
import { brief, type Obstacle, withDetail } from "./obstacle.js";

/** A container's status, with its spec. */
export interface Container {
  readonly pod: Item;
  readonly name: string;
  readonly isInit: boolean;
  readonly spec: Json | undefined;
  readonly status: Json;
  readonly path: Path;
}

const NEVER_PULLS = ["InvalidImageName", "ErrImageNeverPull"];
const PULL_FAILURES = [
  ...NEVER_PULLS,
  "ErrImagePull",
  "ImagePullBackOff",
  "ImageInspectError",
  "RegistryUnavailable",
  "SignatureValidationFailed",
];
const NO_SUCH_IMAGE = /not found|manifest unknown|does not exist|no match for platform/i;
/** Docker Hub answers alike for a missing repository and for a pull Secret that has not arrived. */
const NO_ACCESS = /access denied|may require/i;
export const MISSING_CONFIG = /(secrets?|configmaps?) "[^"]+" not found|couldn't find key|non-existent \w+ key/i;
const PROBE_DEFAULTS = { initialDelaySeconds: 0, failureThreshold: 3, periodSeconds: 10 };

export function containersOf(pod: Item): Container[] {
  const listed = (specKey: string, statusKey: string): Container[] =>
    digList(pod.object, "status", statusKey).map((status, index) => {
      const name = digString(status, "name") ?? "";
      const spec = digList(pod.object, "spec", specKey).find((one) => digString(one, "name") === name);
      return { pod, name, isInit: specKey === "initContainers", spec, status, path: ["status", statusKey, index] };
    });
  return [...listed("initContainers", "initContainerStatuses"), ...listed("containers", "containerStatuses")];
}

/** Why the kubelet cannot start a container. `since` is when it could first have tried. */
export function startFailureOf(
  container: Container,
  warnings: readonly Warning[],
  since: number,
): Obstacle | undefined {
  const { pod, name, spec, status, path } = container;
  const reason = digString(status, "state", "waiting", "reason") ?? "";
  const detail = brief(digString(status, "state", "waiting", "message"));
  const evidence = [{ item: pod, path: [...path, "state", "waiting", "reason"] }];
  const base = { holder: pod, container: name, since, evidence };
  if (PULL_FAILURES.includes(reason)) {
    const image = digString(spec, "image") ?? digString(status, "image");
    const event = warnings.find(({ message }) => message.startsWith(`Failed to pull image "${image}"`));
    const why = event?.message ?? detail;
    // The verdict comes last, where a quote may have been cut.
    const whole =
      digString(event?.field.item.object, "message") ?? digString(status, "state", "waiting", "message") ?? "";
    const isUnknown = NO_SUCH_IMAGE.test(whole) && !NO_ACCESS.test(whole);
    return {
      ...base,
      cause: "image",
      message: withDetail(`Pod ${pod.name} cannot pull the image ${image}`, why),
      canRecover: !NEVER_PULLS.includes(reason) && !isUnknown,
      isFinal: reason === "InvalidImageName",
      evidence: event ? [...evidence, event.field] : evidence,
    };
  }
  if (/^(Create|Run|PreCreate|PreStart|PostStart).*Error$/.test(reason)) {
    const isRoot = detail.includes("runAsNonRoot");
    return {
      ...base,
      cause: MISSING_CONFIG.test(detail) ? "missing-config" : "not-started",
      message: withDetail(`container ${name} of Pod ${pod.name} cannot start`, detail || reason),
      canRecover: !isRoot,
      isFinal: isRoot,
      ...(isRoot && { advice: "Set a numeric runAsUser other than 0, or use an image that has one." }),
    };
  }
  return undefined;
}

export function isAbout({ field }: Warning, container: string): boolean {
  const fieldPath = digString(field.item.object, "involvedObject", "fieldPath");
  return !fieldPath || fieldPath.endsWith(`{${container}}`);
}

export function probeSetting({ spec }: Container, probe: string): (field: keyof typeof PROBE_DEFAULTS) => number {
  return (field) => Number(dig(spec, probe, field) ?? PROBE_DEFAULTS[field]);
}

/** How long after its start the container's own probes allow it to be unready. */
export function startupAllowance(container: Container): number {
  const isStarting = digObject(container.spec, "startupProbe") && dig(container.status, "started") !== true;
  if (!isStarting) return probeSetting(container, "readinessProbe")("initialDelaySeconds") * 1000;
  const setting = probeSetting(container, "startupProbe");
  return (setting("initialDelaySeconds") + setting("failureThreshold") * setting("periodSeconds")) * 1000;
}

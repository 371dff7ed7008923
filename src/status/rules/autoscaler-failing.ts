import { instantOf, statusTime } from "../ages.js";
import { isAutoscaler } from "../autoscalers.js";
import { targetOf } from "../inventory.js";
import type { Rule, Subject } from "../rule.js";
import { scalingOf } from "../scaling.js";
import { conditionOf, withDetail } from "../stuck/obstacle.js";
import { isUnfinished, podCountsOf } from "../stuck/progress.js";
import { scaleSelector } from "./scale-selector.js";
import { scaleTargetMissing } from "./scale-target-missing.js";
import { scaleValueMissing } from "./scale-value-missing.js";

/** By what the controller's reason and message say. The first that fits is taken. */
const CURES: readonly (readonly [RegExp, string])[] = [
  [/missing request for/, "Utilization is a share of the request: give every container of the pods a request for it."],
  [/AmbiguousSelector|InvalidSelector/, "Give its target a selector that matches its own pods and no others."],
  [
    /Failed(Get|Update)Scale/,
    "Check that the target's scale subresource answers, and that no policy refuses a write to it.",
  ],
  [/ResourceMetric/, "Check that metrics-server runs, and that `kubectl top pods` shows the target's pods."],
  [/Metric/, "Check that the metrics adapter runs, and that it serves this metric under this name and selector."],
];

/** An autoscaler that cannot compute or set a count leaves its target where it was. */
export const autoscalerFailing: Rule = (subject) => {
  const { item, commands } = subject;
  if (!isAutoscaler(item)) return undefined;
  const unable = conditionOf(item, "AbleToScale");
  const isUnable = unable?.status === "False" && unable.reason?.startsWith("Failed");
  const failure = isUnable ? unable : conditionOf(item, "ScalingActive");
  // A target at 0 replicas switches its autoscaler off, by design.
  if (failure?.status !== "False" || failure.reason === "ScalingDisabled" || isExplained(subject)) return undefined;
  const { kind, name } = targetOf(item);
  const said = `${failure.reason} ${failure.message}`;
  return {
    message: withDetail(`it cannot ${isUnable ? "scale" : "compute the replicas of"} ${kind} ${name}`, failure.message),
    since: instantOf(failure.changed) ?? statusTime(item),
    evidence: [failure.field],
    cure: {
      text: CURES.find(([pattern]) => pattern.test(said))?.[1] ?? "Its conditions and events say what it lacks.",
      command: commands.kubectl("describe", item),
    },
  };
};

/** Another rule gives the cause. */
function isExplained(subject: Subject): boolean {
  const { item, inventory } = subject;
  const missing = scaleTargetMissing(subject);
  if (missing && "cure" in missing) return true;
  const target = inventory.find(targetOf(item));
  if (!target) return false;
  // Without a ready pod there is nothing to measure, whether the rollout is stuck or under way.
  if (isUnfinished(target) && podCountsOf(target).ready === 0) return true;
  const ofTarget = { ...subject, item: target, scaling: scalingOf(target, inventory) };
  return [scaleSelector, scaleValueMissing].some((rule) => rule(ofTarget));
}

import { withValue } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import { scaleKeys } from "../../schema/scale-keys.js";
import { createdAt, latest, specTime } from "../ages.js";
import { oldestOf } from "../autoscalers.js";
import type { Rule } from "../rule.js";
import { countAt, totalOf } from "../scaling.js";

/** The server answers /scale with an internal error while there is no value at specReplicasPath. */
export const scaleValueMissing: Rule = ({ item, inventory, scaling, commands }) => {
  const autoscaler = scaling && oldestOf(inventory.autoscalersOf(item));
  if (!scaling || !autoscaler || scaling.wanted !== undefined) return undefined;
  const path = scaleKeys(scaling.paths.specReplicasPath);
  const minimum = countAt(autoscaler, ".spec.minReplicas") ?? 1;
  const current = scaling.reported || totalOf(scaling.scaled, ".spec.replicas") || minimum;
  return {
    message: `${path.join(".")} has no value, so its scale subresource fails and HorizontalPodAutoscaler ${autoscaler.name} cannot scale it`,
    since: latest([specTime(item, inventory), createdAt(autoscaler)]),
    evidence: [
      { item, path },
      { item: autoscaler, path: ["spec", "scaleTargetRef"] },
    ],
    cure: {
      text: "Set it once, outside Git, and the autoscaler takes over.",
      command: commands.kubectl("patch", item, "--type=merge", "-p", stringifyJson(withValue({}, path, current))),
    },
  };
};

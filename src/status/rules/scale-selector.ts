import { scaleKeys } from "../../schema/scale-keys.js";
import { createdAt, latest, specTime } from "../ages.js";
import { oldestOf } from "../autoscalers.js";
import type { Rule } from "../rule.js";
import { nameAll } from "../scaling.js";

/** An autoscaler finds the pods to measure through the selector that its target publishes. */
export const scaleSelector: Rule = ({ item, inventory, scaling, commands }) => {
  const autoscaler = scaling && oldestOf(inventory.autoscalersOf(item));
  if (!scaling || !autoscaler) return undefined;
  const { paths, selector, owned, selected } = scaling;
  if (selector !== undefined && (owned.length === 0 || selected.length > 0)) return undefined;
  const since = latest([createdAt(item), createdAt(autoscaler)]);
  const blind = `so HorizontalPodAutoscaler ${autoscaler.name} cannot measure its pods`;
  if (paths.labelSelectorPath === undefined) {
    return {
      message: `its CRD's scale subresource has no labelSelectorPath, ${blind}`,
      since,
      evidence: [{ item: autoscaler, path: ["spec", "scaleTargetRef"] }],
      cure: {
        text: "The CRD must declare a labelSelectorPath, and its operator must fill it. Ask for that, or scale it another way.",
        command: commands.kubectl("describe", autoscaler),
      },
    };
  }
  const evidence = [{ item, path: scaleKeys(paths.labelSelectorPath) }];
  const cure = {
    text: "The operator must publish the selector of its pods. Correct it until it does.",
    command: commands.repair(item),
  };
  if (selector === undefined) return { message: `it publishes no selector, ${blind}`, since, evidence, cure };
  return {
    message: `its selector matches no pod of ${nameAll(owned)}, ${blind}`,
    since: latest([since, ...owned.map((workload) => specTime(workload, inventory))]),
    evidence: [
      ...evidence,
      ...owned.map((workload) => ({ item: workload, path: ["spec", "template", "metadata", "labels"] })),
    ],
    cure,
  };
};

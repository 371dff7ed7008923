import type { Cure } from "../report/status-report.js";
import { operatorOf } from "./operator.js";
import type { Subject } from "./rule.js";

/** What to do about an object that its controller has stopped acting on. */
export function wakeController({ item, inventory, commands }: Subject): Cure {
  const operator = item.isCustom ? operatorOf(item, inventory)?.workload : undefined;
  if (!operator) {
    return {
      text: "Check that its controller runs, and read its log and the object's events.",
      command: commands.kubectl("describe", item),
    };
  }
  return {
    text: `Read the log of its operator, ${operator.name}. If that shows no error, restart it.`,
    command: commands.kubectl("rollout restart", operator),
  };
}

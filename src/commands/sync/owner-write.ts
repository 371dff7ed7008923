import { uidOf } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { departuresOf } from "./guarded-write.js";
import type { SyncTask } from "./task.js";

/** Whether the owner that was asked has written the object, which is now `present`. */
export function hasOwnerWritten({ step, live, comparison }: SyncTask, present: JsonObject | undefined): boolean {
  const isReplaced = uidOf(present) !== uidOf(live);
  if (step.action === "delete") return isReplaced;
  if (!present) return false;
  if (isReplaced || !live || !comparison) return isReplaced;
  // Its source may differ from the input, so one planned change is proof. A new generation is none: an autoscaler makes those.
  const left = new Set(departuresOf(present, comparison));
  const planned = departuresOf(live, comparison);
  return planned.length === 0 || planned.some((path) => !left.has(path));
}

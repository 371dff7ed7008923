import { describeRef } from "../../object/identity.js";
import type { HookDiff } from "../../report/diff-report.js";

const VERBS: Readonly<Record<HookDiff["action"], string>> = {
  create: "is new",
  update: "changes",
  delete: "is removed",
  unchanged: "is unchanged",
  unchecked: "was not compared, for lack of a base revision or a release's record",
};

/** `Job shop/migrate-*` for a hook whose name the server completes. */
export function hookName(hook: HookDiff): string {
  return hook.generateName ? `${describeRef(hook)}*` : describeRef(hook);
}

/** `this PreSync hook changes`. */
export function hookClause({ phases, action }: HookDiff): string {
  return `this ${phases.join(", ")} hook ${VERBS[action]}`;
}

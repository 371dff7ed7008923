import { diffHooks } from "../../diff/hooks.js";
import { isChangedHook } from "../../report/diff-report.js";
import type { PlanHook } from "../../report/plan-report.js";
import { labelOf, targetOf } from "./node.js";
import type { OwnerChange } from "./objects.js";

/** The hooks of one owner that the change adds, edits or removes. Those of a removed owner simply go with it. */
export function hooksOf({ pair: { base, head }, cluster }: OwnerChange, showSecrets: boolean | undefined): PlanHook[] {
  if (!head?.recipe || targetOf(head) !== cluster) return [];
  const { whyHook, namespace } = head.recipe;
  const hooks = diffHooks(base?.input?.manifests ?? [], head.input?.manifests ?? [], {
    whyHook,
    namespace,
    showSecrets,
  });
  return hooks.filter(isChangedHook).map((hook) => ({ ...hook, cluster, owner: labelOf(head) }));
}

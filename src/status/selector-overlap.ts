import { digObject, digString, entriesOf, type JsonObject } from "../object/json.js";
import { cached, weaklyMemoized } from "../object/memoized.js";
import { matchesSelector, parseSelector, type Selector, selectorFromSpec } from "../object/selector.js";
import type { Inventory, Item } from "./inventory.js";
import { workloadsBehind } from "./lineage.js";
import type { Subject } from "./rule.js";
import { requirementsOf } from "./scaling.js";
import { podCountsOf, rollsOut, SERVING_KINDS } from "./stuck/progress.js";

/** The workloads with pods, by namespace, and by namespace and each label of their template. */
const workloadsIn = weaklyMemoized((inventory: Inventory) => {
  const index = new Map<string, Item[]>();
  for (const workload of SERVING_KINDS.flatMap((kind) => inventory.ofKind(kind))) {
    if (podCountsOf(workload).wanted === 0 || digString(workload.object, "metadata", "deletionTimestamp")) continue;
    const labels = entriesOf(podLabelsOf(workload)).map(([key, value]) => `${key}=${value}`);
    for (const key of ["", ...labels].map((label) => `${workload.namespace} ${label}`)) {
      cached(index, key, () => []).push(workload);
    }
  }
  return index;
});

function podLabelsOf({ object }: Item): JsonObject {
  return digObject(object, "spec", "template", "metadata", "labels") ?? {};
}

/** The workloads whose pods an autoscaler of this object would measure, though scaling it does not change them. */
export function strangersSelectedBy(subject: Subject): Item[] {
  const { item, inventory } = subject;
  const selector = selectorOf(subject) ?? [];
  if (selector.length === 0) return [];
  const index = workloadsIn(inventory);
  const labels = selector
    .filter(({ operator, values }) => operator === "In" && values.length === 1)
    .map(({ key, values }) => `${key}=${values[0]}`);
  const [candidates = []] = ["", ...labels]
    .map((label) => index.get(`${item.namespace} ${label}`) ?? [])
    .sort((a, b) => a.length - b.length);
  const own = new Set([item, ...workloadsBehind(item, inventory)]);
  return candidates.filter((other) => !own.has(other) && matchesSelector(selector, podLabelsOf(other)));
}

function selectorOf({ item, scaling }: Subject): Selector | undefined {
  const spec = rollsOut(item) ? digObject(item.object, "spec", "selector") : undefined;
  if (spec) return selectorFromSpec(spec);
  // A resource that owns no workload may scale one that it only refers to.
  if (!scaling?.selector || scaling.owned.length === 0) return undefined;
  const requirements = requirementsOf(scaling.selector);
  // A label that controllers add tells pods apart whose templates agree.
  return requirements && requirements.length === parseSelector(scaling.selector).length ? requirements : undefined;
}

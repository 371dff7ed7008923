import type { ChainLink } from "../report/status-report.js";
import type { Item } from "./inventory.js";
import type { Subject } from "./rule.js";
import { countAt, totalOf } from "./scaling.js";

const BREAKS_AT: Readonly<Record<ChainLink["role"], readonly string[]>> = {
  autoscaler: [],
  spec: ["replica-conflict", "scale-selector", "scale-value-missing"],
  workload: ["scale-not-propagated"],
  status: ["scale-status-stale"],
};

/** The way from the autoscaler to the status, marked where the rules found it broken. Empty if they found it whole. */
export function chainOf({ item, inventory, scaling }: Subject, rules: readonly string[]): ChainLink[] {
  const paths = inventory.scalePathsOf(item);
  const link = (
    role: ChainLink["role"],
    items: readonly Item[],
    replicas: number | undefined,
    ready?: number,
  ): ChainLink[] =>
    items.slice(0, 1).map(({ kind }) => ({
      role,
      kind,
      names: items.map(({ name }) => name),
      ...(replicas !== undefined && { replicas }),
      ...(ready !== undefined && { ready }),
      broken: BREAKS_AT[role].some((rule) => rules.includes(rule)),
    }));
  if (!paths) return [];
  const autoscalers = inventory.autoscalersOf(item);
  const workloads = scaling?.scaled ?? [];
  const [autoscaler] = autoscalers;
  // An autoscaler that has never worked reports 0.
  const desired = autoscaler && (countAt(autoscaler, ".status.desiredReplicas") || undefined);
  const chain = [
    ...link("autoscaler", autoscalers, desired),
    ...link("spec", [item], countAt(item, paths.specReplicasPath)),
    ...link("workload", workloads, totalOf(workloads, ".spec.replicas"), totalOf(workloads, ".status.readyReplicas")),
    ...link("status", [item], countAt(item, paths.statusReplicasPath)),
  ];
  return chain.some(({ broken }) => broken) ? chain : [];
}

import { mayWriteAs } from "../../apply/choose.js";
import { clientSideManagers } from "../../apply/server-side.js";
import type { ObjectRef } from "../../object/identity.js";
import type { Commands } from "../../status/rule.js";
import type { SourceOptions } from "../diff/diff.js";
import { whyHoldsData } from "./guard-data.js";
import { isDestructive, type SyncTask, type WhyLeft } from "./task.js";

export interface Permissions {
  readonly forceConflicts?: boolean | undefined;
  readonly prune?: boolean | undefined;
  readonly recreate?: boolean | undefined;
  readonly only?: readonly ObjectRef[] | undefined;
  readonly commands: Commands;
}

/** Why sync does not do a task, as far as the task itself shows. */
export function whyLeft(
  task: SyncTask,
  options: SourceOptions,
  { prune, recreate, commands }: Permissions,
): WhyLeft | undefined {
  const { step, live, managedBy, comparison } = task;
  if (managedBy?.tool === "helm") {
    const [namespace = "", name = "RELEASE"] = managedBy.name?.split("/") ?? [];
    const flags = [
      ["-n", namespace ? [namespace] : []],
      ["--version", options.chartVersion ? [options.chartVersion] : []],
      ["--values", options.values],
      ["--set", options.set && ["…"]],
      ["--set-string", options.setString && ["…"]],
    ] as const;
    const words = flags.flatMap(([flag, values = []]) => values.flatMap((value) => [flag, value]));
    return {
      reason: "Helm keeps it, and its release record would not know of the write",
      command: commands.helm("upgrade", "--install", name, options.chart ?? "CHART", ...words),
    };
  }
  if (managedBy?.tool === "pulumi") return { reason: "Pulumi keeps it", command: "pulumi up --refresh" };
  if (managedBy && managedBy.name === undefined)
    return {
      reason: `${managedBy.tool === "flux" ? "Flux" : "Argo CD"} keeps it: name its owner with ${managedBy.tool === "flux" ? "--flux" : "--argocd-app"}`,
    };
  if (isDestructive(task)) {
    const reason = live && whyHoldsData(live);
    const command = commands.kubectl("delete", step);
    if (reason) return { reason, command };
    if (step.action === "recreate" && managedBy)
      return { reason: "it must be deleted before its owner can create it again", command };
    if (step.action === "delete" ? !prune : !recreate)
      return { reason: `that takes ${step.action === "delete" ? "--prune" : "--recreate"}` };
  }
  if (managedBy || !comparison) return undefined;
  const { applier, owners } = comparison;
  if (!mayWriteAs(applier.manager, options))
    return { reason: `it would be written as ${applier.manager}, a manager that --field-manager does not name` };
  if (
    applier.mode === "server-side" &&
    applier.migrates &&
    step.action === "update" &&
    clientSideManagers(owners).length > 0
  ) {
    return { reason: "it moves from client-side to server-side apply, which kubectl apply --server-side must do once" };
  }
  return step.action === "create" && options.applyset !== undefined
    ? { reason: "kubectl must add it to the ApplySet, whose parent lists the kinds" }
    : undefined;
}

import { findRemovals } from "../../engine/removals.js";
import { describeRef, objectKey } from "../../object/identity.js";
import type { LiveSource } from "../../object/live-source.js";
import { toolNamed } from "../../tools/registry.js";
import { byController } from "./managed-by.js";
import type { UnitPlan } from "./plan.js";
import { isPlanned, leave } from "./task.js";

/** An owner that reconciles all of its objects is not asked while it would delete one that the plan leaves out. */
export async function guardUnseenDeletions({ findings, tasks }: UnitPlan, source: LiveSource): Promise<void> {
  const tool = toolNamed(findings.unit.owner.tool ?? "kubectl");
  const inventory = findings.deployers.rollouts.get(tool.name)?.inventory;
  const controller = await byController(tool)?.controller();
  if (!controller?.reconcilesAll || inventory?.objects.state !== "found") return;
  const seen = new Set([...findings.inputKeys(), ...tasks.map(({ step }) => objectKey(step))]);
  const removals = await findRemovals(inventory, inventory.objects.value, seen, source);
  const unseen = removals.find(({ fate }) => fate !== "spared");
  if (!unseen) return;
  const reason = `${inventory.owner} would also delete ${describeRef(unseen.ref)}, which this plan leaves out`;
  const asked = tasks.filter((task) => task.managedBy?.tool === tool && isPlanned(task));
  for (const task of asked) leave(task, { reason });
}

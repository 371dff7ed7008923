import { unitOf } from "../../engine/plan/compare.js";
import { ancestorsOf, labelOf, type OwnerNode } from "../../engine/plan/node.js";
import { jsonEqual } from "../../object/json.js";
import type { Unit } from "../../tools/unit.js";
import { type Edition, isSameInput, type Reading } from "../source-reader.js";

/** A discovered owner, as a source. */
export interface OwnerReading extends Reading {
  readonly unit: Unit;
  /** The keys of the owners that deploy it. */
  readonly ancestors: readonly string[];
}

/** By the owner's key. */
export type OwnerReadings = ReadonlyMap<string, OwnerReading>;

/** An owner that has failed keeps its last good edition, and so do those below it, which were not found this time. */
export function readingsOf(owners: readonly OwnerNode[], before: OwnerReadings): OwnerReadings {
  const readings = new Map<string, OwnerReading>();
  const names = new Set<string>();
  for (const node of owners) {
    // Owners of one name may live in two clusters, and deploy to the same.
    const name = names.has(labelOf(node)) ? `${labelOf(node)} of ${node.home}` : labelOf(node);
    names.add(name);
    const unit = { ...unitOf(node), name };
    const edition = editionOf(node, unit, before.get(node.key)?.edition);
    const ancestors = ancestorsOf(node).map(({ key }) => key);
    readings.set(node.key, { unit, edition, fault: node.failure, ancestors });
  }
  const failed = owners.filter(({ failure }) => failure !== undefined);
  for (const [key, reading] of before) {
    const above = failed.find((node) => reading.ancestors.includes(node.key));
    if (above && !readings.has(key))
      readings.set(key, { ...reading, fault: `${labelOf(above)}, which deploys it, has failed` });
  }
  return readings;
}

/** The same edition is not compared again. */
function editionOf({ input }: OwnerNode, unit: Unit, before: Edition | undefined): Edition | undefined {
  if (!input) return before;
  const hasSameOwner = jsonEqual(before?.unit.owner.manifest, unit.owner.manifest);
  if (before && hasSameOwner && isSameInput(before.input, input)) return before;
  return { input, unit, checkout: undefined };
}

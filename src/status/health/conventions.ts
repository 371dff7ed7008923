import { dig, digObject, type JsonObject } from "../../object/json.js";
import type { Inventory, Item } from "../inventory.js";
import { isPaused } from "../paused.js";
import { signalOfColumns } from "./columns.js";
import { signalOfConditions, signalOfUnfamiliar } from "./condition-list.js";
import { conditionsIn, summaryOf } from "./conditions.js";
import { verdictOfCounts, verdictOfMembers } from "./counts.js";
import { signalOfBooleans, signalOfFlags } from "./flags.js";
import { outdatedStatus } from "./generation.js";
import { signalOfHints } from "./hints.js";
import { levelsBelow, type Part, partAt } from "./parts.js";
import { isFailure, isObjection, type Signal, strongestOf } from "./signal.js";
import { runsToAnEnd, signalOfStates, signalOfUnreadState } from "./states.js";
import { suspended, type Verdict } from "./verdict.js";

/** What an object says of itself, in the ways that controllers have in common. */
export function verdictByConvention(item: Item, inventory: Inventory): Verdict | undefined {
  if (isPaused(item)) return suspended("it is paused");
  if (hasPausedStrategy(item.object)) return suspended("its rollout is paused");
  const status = digObject(item.object, "status");
  if (!status) return undefined;
  return outdatedStatus(item.object) ?? signalOfStatus(item, inventory, partAt("status", status));
}

function hasPausedStrategy(object: JsonObject): boolean {
  return ["strategy", "updateStrategy"].some((field) => {
    const strategy = dig(object, "spec", field);
    return dig(strategy, "paused") === true || dig(strategy, "rollingUpdate", "paused") === true;
  });
}

/** Bad news stands as it is. A claim of health, or silence, is held against the rest of the status. */
function signalOfStatus(item: Item, inventory: Inventory, whole: Part): Signal | undefined {
  const schema = dig(inventory.versionEntryOf(item), "schema", "openAPIV3Schema", "properties", "status");
  const stated = strongestOf([signalOfPart(item, whole), verdictOfCounts(item.object, schema)]);
  if (stated && stated.health !== "healthy" && stated.health !== "unknown") return stated;
  const levels = levelsBelow(whole);
  const claim =
    strongestOf([stated, signalOfColumns(item, inventory)]) ??
    signalOfUnfamiliar(conditionsIn(whole.fields)) ??
    signalOfUnreadState(whole) ??
    levels.map((parts) => signalOfLevel(item, parts)).find(Boolean);
  if (isObjection(claim)) return claim;
  return strongestOf([claim, ...objectionsOf(item, whole, levels)]);
}

function signalOfPart(item: Item, part: Part): Signal | undefined {
  const states = signalOfStates(item.kind, part);
  return strongestOf([signalOfItsConditions(item, part), states, signalOfFlags(part), verdictOfMembers(part)]);
}

function signalOfItsConditions({ kind }: Item, { place, fields }: Part): Signal | undefined {
  const signal = signalOfConditions(kind, conditionsIn(fields));
  return signal && place !== "status" ? { ...signal, message: `in ${place}, ${signal.message}` } : signal;
}

/** Where the whole is silent, its parts speak for it. One that is switched off does not pause the others. */
function signalOfLevel(item: Item, parts: readonly Part[]): Signal | undefined {
  const signals = parts.map((part) => {
    // Any other generation in a part may be that of the child whose status it copies.
    const outdated = outdatedStatus(item.object, { conditions: part.fields.conditions ?? [] });
    return outdated ?? signalOfPart(item, part);
  });
  return strongestOf(signals.filter((signal) => signal?.health !== "suspended")) ?? strongestOf(signals);
}

/** A part may have failed or be under way while the whole is ready. The deeper it lies, the clearer it must be. */
function objectionsOf(item: Item, whole: Part, [parts = [], ...deeper]: readonly Part[][]): (Signal | undefined)[] {
  // The steps of a run may fail and be tried again, and its outcome has taken that into account.
  const deep = runsToAnEnd(item.kind) ? [] : deeper.flat();
  const clear = [
    ...parts.map((part) => signalOfPart(item, part)).filter(isObjection),
    ...deep.flatMap((part) => [signalOfItsConditions(item, part), signalOfStates(item.kind, part)]).filter(isFailure),
  ];
  // A controller that keeps a summary has weighed the lesser signs itself.
  if (summaryOf(conditionsIn(whole.fields))?.status === "True") return clear;
  return [...clear, ...[whole, ...parts].map(signalOfHints), ...deep.map(signalOfBooleans).filter(isObjection)];
}

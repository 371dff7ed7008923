import { withDefaults } from "../../apiserver/custom/defaults.js";
import { validateSchema } from "../../apiserver/validation/schema.js";
import { type Position, withEdits } from "../../object/edit.js";
import { getKey, isList, isObject, type Json, jsonEqual } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import type { Schema } from "../../schema/schema.js";
import type { Trial } from "./search.js";

/** Something that is asked of a value, beyond being accepted at its node. */
export type Goal =
  /** After its defaults, it fits these validations, or does not. */
  | { readonly is: "fit"; readonly schema: Schema; readonly wanted: boolean }
  /** As it is written, it states this key, or does not. */
  | { readonly is: "state"; readonly key: string; readonly wanted: boolean }
  | Pin;

/** It holds the trial's value at this place. */
export interface Pin {
  readonly is: "pin";
  readonly place: Path;
  readonly trial: Trial;
}

export function fit(schema: Schema, wanted = true): Goal {
  return { is: "fit", schema, wanted };
}

export function pinsOf(goals: readonly Goal[]): Pin[] {
  return goals.filter((goal) => goal.is === "pin");
}

export function stepInto(pin: Pin): Pin {
  return { ...pin, place: pin.place.slice(1) };
}

export function meets(value: Json, node: Schema, goals: readonly Goal[]): boolean {
  return goals.every((goal) => {
    if (goal.is === "pin") return locate(value, goal.place, goal.trial.value) !== undefined;
    if (goal.is === "state") return (isObject(value) && getKey(value, goal.key) !== undefined) === goal.wanted;
    return (validateSchema(withDefaults(value, node), goal.schema).length === 0) === goal.wanted;
  });
}

/** The first location that a place stands for at which `root` holds `wanted`. */
export function locate(root: Json | undefined, place: Path, wanted: Json): Position | undefined {
  const [step, ...rest] = place;
  if (step === undefined) return jsonEqual(root, wanted) ? [] : undefined;
  let children: Iterable<readonly [string | number, Json | undefined]> = [];
  if (isObject(root)) children = typeof step === "string" ? [[step, getKey(root, step)]] : Object.entries(root);
  else if (isList(root) && typeof step !== "string") children = root.entries();
  for (const [position, child] of children) {
    const below = locate(child, rest, wanted);
    if (below) return [position, ...below];
  }
  return undefined;
}

/** What `value` was before the update that a pin describes. Undefined when the pin describes none. */
export function earlierForm(value: Json, { place, trial }: Pin): Json | undefined {
  if (trial.previous === undefined) return undefined;
  const location = locate(value, place, trial.value);
  return location && withEdits(value, [{ at: location, value: trial.previous }]);
}

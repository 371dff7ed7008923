import { digObject, entriesOf, type Json } from "../object/json.js";
import type { Item } from "./inventory.js";

const SWITCHES = ["paused", "pause", "suspend", "suspended"];

/** Whether someone has told the controller to leave an object alone, in one of the ways that operators commonly offer. */
export function isPaused({ object }: Item): boolean {
  const spec = digObject(object, "spec") ?? {};
  if (SWITCHES.some((name) => spec[name] === true) || says(spec.managementState, "unmanaged")) return true;
  return entriesOf(digObject(object, "metadata", "annotations") ?? {}).some(
    ([key, value]) => /pause|suspend/i.test(key.slice(key.indexOf("/") + 1)) && !says(value, "false"),
  );
}

function says(value: Json | undefined, word: string): boolean {
  return typeof value !== "object" && String(value).toLowerCase() === word;
}

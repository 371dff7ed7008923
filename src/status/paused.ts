import { digObject, entriesOf } from "../object/json.js";
import type { Item } from "./inventory.js";

const SWITCHES = ["paused", "pause", "suspend", "suspended"];

/** Whether someone has told the controller to leave an object alone, in one of the ways that operators commonly offer. */
export function isPaused({ object }: Item): boolean {
  const spec = digObject(object, "spec") ?? {};
  if (SWITCHES.some((name) => spec[name] === true) || String(spec.managementState).toLowerCase() === "unmanaged")
    return true;
  return entriesOf(digObject(object, "metadata", "annotations") ?? {}).some(
    ([key, value]) => /pause|suspend/i.test(key.slice(key.indexOf("/") + 1)) && String(value).toLowerCase() !== "false",
  );
}

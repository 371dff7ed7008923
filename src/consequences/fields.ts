import { digString, type Json } from "../object/json.js";

/** Empty where it is absent, as in Go. */
export function textAt(value: Json | undefined, ...keys: readonly string[]): string {
  return digString(value, ...keys) ?? "";
}

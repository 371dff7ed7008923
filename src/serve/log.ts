import type { JsonObject } from "../object/json.js";
import { stringifyJson } from "../object/json-text.js";
import { inertJson } from "../render/text/inert.js";

export type Log = (level: "info" | "warn" | "error", message: string, fields?: JsonObject) => void;

/** One JSON object a line, so that no text from a cluster or a source can pass for an entry of its own. */
export function jsonLog(write: (line: string) => unknown): Log {
  return (level, message, fields) => {
    const entry = { time: new Date().toISOString(), level, message };
    // The entry's own fields come first in the line, and no other field replaces them.
    const json = stringifyJson({ ...entry, ...fields, ...entry });
    write(`${inertJson(json)}\n`);
  };
}

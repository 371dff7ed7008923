import type { JsonObject } from "../object/json.js";

export type Log = (level: "info" | "warn" | "error", message: string, fields?: JsonObject) => void;

/** One JSON object a line, so that no text from a cluster or a source can pass for an entry of its own. */
export function jsonLog(write: (line: string) => unknown): Log {
  return (level, message, fields) => {
    const entry = { time: new Date().toISOString(), level, message };
    const text = JSON.stringify({ ...entry, ...fields, ...entry }, (_, value) =>
      typeof value === "bigint" ? String(value) : value,
    );
    // JSON leaves these as they are, and a terminal would act on them.
    write(`${text.replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`);
  };
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

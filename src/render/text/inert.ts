import { noteWork } from "../../object/workload.js";

/** Controls, bidi and zero-width formats, lone surrogates, non-characters, and spaces that pass for U+0020. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\u00a0\u1680\u2000-\u200a\u202f\u205f\ufffe\uffff]/gu;
/** The first character of what a GitHub runner would take for a command, at the start of a wrapped line or anywhere. */
const WORKFLOW_COMMAND =
  /#(?=#\[)|(?<!\S):(?=:(?:error|warning|notice|debug|(?:end)?group|echo|stop-commands|(?:add|set|save|remove)-[a-z]+)(?:::| |$))/giu;
const ESCAPED = new RegExp(`${HIDDEN.source}|${WORKFLOW_COMMAND.source}`, "giu");
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export function hasHidden(text: string): boolean {
  return text.search(ESCAPED) >= 0;
}

/** Text on one line that cannot move the cursor, reorder its neighbours or hide a character. Escapes are YAML's. */
export function inert(text: string): string {
  noteWork(text.length);
  return text.replace(ESCAPED, (character) => {
    const short = SHORT_ESCAPES[character];
    if (short) return short;
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
}

/** `inert` for a line of embedded text, whose tabs are its layout. */
export function inertLine(text: string): string {
  return text.split("\t").map(inert).join("\t");
}

/** The same JSON value, with the hidden characters that `JSON.stringify` lets through written as escapes. */
export function inertJson(json: string): string {
  return json
    .replaceAll("##[", "#\\u0023[")
    .replace(/[^\n -~]+/g, (run) => run.replace(HIDDEN, (character) => character.replace(/./gs, escapeUnit)));
}

function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

import { entriesOf, isEmptyContainer, isList, isObject, type Json, type JsonObject } from "../../object/json.js";
import { resolvePlain } from "../../object/yaml-scalar.js";
import { hasHidden, inert } from "./inert.js";

const PLAIN_START = /^(?:[\p{L}\p{N}_/$(]|\.(?!\.\.)|--?[^\s-])/u;
const ENDS_PLAIN = /: | #|[: ]$/;
/** Strings to kubectl, but dates or base-60 numbers to other readers. */
const DATE_OR_TIME = /^\d{4}-\d\d?-\d\d?(?:$|[Tt ])|^\d+(?::[0-5]?\d)+$/;
/** YAML allows 1,024 characters before the colon. */
const LONGEST_SIMPLE_KEY = 1000;
/** The keys that identify an object or a list item come first. */
const LEADING_KEYS = ["apiVersion", "kind", "name", "namespace", "metadata"];

export function quoted(text: string): string {
  return `"${inert(text.replace(/["\\]/g, "\\$&"))}"`;
}

function stringText(text: string): string {
  const plain = PLAIN_START.test(text) && !ENDS_PLAIN.test(text) && !DATE_OR_TIME.test(text) && !hasHidden(text);
  return plain && resolvePlain(text) === undefined ? text : quoted(text);
}

/** A value on one line, in flow style. A string has quotes where kubectl would otherwise read something else. */
export function inlineYaml(value: Json): string {
  if (typeof value === "string") return stringText(value);
  if (isList(value)) return `[${value.map(flowItem).join(", ")}]`;
  if (!isObject(value)) return String(value);
  const fields = entriesOf(value).map(([key, child]) => `${flowItem(key)}: ${flowItem(child)}`);
  return `{${fields.join(", ")}}`;
}

function flowItem(value: Json): string {
  return typeof value === "string" && /[,?[\]{}]/.test(value) ? quoted(value) : inlineYaml(value);
}

/** A value in block style with sorted keys, which kubectl reads back as the same value. */
export function yamlLines(value: Json): string[] {
  const lines: string[] = [];
  writeNode(value, "", "", lines);
  return lines;
}

/** Writes a node that starts after `lead`, and whose further lines start with `margin`. */
function writeNode(value: Json, lead: string, margin: string, lines: string[]): void {
  if (isList(value) && value.length > 0) {
    for (const [index, item] of value.entries()) writeNode(item, `${index ? margin : lead}- `, `${margin}  `, lines);
  } else if (isObject(value) && !isEmptyContainer(value)) {
    writeMapping(value, lead, margin, lines);
  } else if (typeof value === "string" && fitsLiteralBlock(value)) {
    writeLiteralBlock(value, lead, margin || "  ", lines);
  } else {
    lines.push(lead + inlineYaml(value));
  }
}

function writeLiteralBlock(text: string, lead: string, margin: string, lines: string[]): void {
  lines.push(`${lead}|${chompingIndicator(text)}`);
  for (const line of text.replace(/\n$/, "").split("\n")) lines.push(line === "" ? "" : margin + line);
}

function chompingIndicator(text: string): string {
  if (text.endsWith("\n\n")) return "+";
  return text.endsWith("\n") ? "" : "-";
}

function writeMapping(mapping: JsonObject, lead: string, margin: string, lines: string[]): void {
  const entries = entriesOf(mapping).sort(([a], [b]) => keyRank(a) - keyRank(b) || (a < b ? -1 : 1));
  for (const [index, [name, value]] of entries.entries()) {
    const key = stringText(name);
    const start = index ? margin : lead;
    const simple = key.length <= LONGEST_SIMPLE_KEY;
    if (!simple) lines.push(`${start}? ${key}`);
    const head = simple ? `${start}${key}:` : `${margin}:`;
    if (typeof value !== "object" || value === null || isEmptyContainer(value)) {
      writeNode(value, `${head} `, `${margin}  `, lines);
    } else {
      const inner = isList(value) && simple ? margin : `${margin}  `;
      lines.push(head);
      writeNode(value, inner, inner, lines);
    }
  }
}

function keyRank(key: string): number {
  const rank = LEADING_KEYS.indexOf(key);
  return rank < 0 ? LEADING_KEYS.length : rank;
}

function fitsLiteralBlock(text: string): boolean {
  return text.includes("\n") && /^\n*\S/.test(text) && !hasHidden(text.replace(/[\n\t]/g, ""));
}

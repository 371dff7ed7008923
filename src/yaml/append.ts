import { isCollection, isNode, isSeq, parseDocument, type Range } from "yaml";
import type { JsonObject } from "../object/json.js";
import { inlineYaml } from "../render/text/yaml-text.js";

/** Adds flat mappings to the list under a top-level key. Comments stay, and in a block list so does every other byte. */
export function appendToYamlList(text: string, key: string, items: readonly JsonObject[]): string {
  const document = parseDocument(text, { compat: "yaml-1.1", uniqueKeys: false });
  const list = document.get(key, true);
  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  if (isSeq(list) && !list.flow && list.range) return appendToBlockList(text, list.range, items, lineBreak);

  const existing = isSeq(list) ? list.items : [];
  const block = document.createNode([...existing, ...items]);
  if (isNode(list)) block.commentBefore = [list.commentBefore, list.comment].filter(Boolean).join("\n") || null;
  if (isCollection(document.contents)) document.contents.flow = false;
  document.set(key, block);
  return document.toString({ lineWidth: 0 }).replace(/\r?\n/g, lineBreak);
}

function appendToBlockList(text: string, [start, end]: Range, items: readonly JsonObject[], lineBreak: string): string {
  const margin = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
  const lines = items.flatMap(itemLines);
  const added = lines.map((line) => margin + line + lineBreak).join("");
  const lastLineEnd = text.indexOf("\n", text.slice(0, end).trimEnd().length);
  if (lastLineEnd < 0) return text + lineBreak + added;
  return text.slice(0, lastLineEnd + 1) + added + text.slice(lastLineEnd + 1);
}

function itemLines(item: JsonObject): string[] {
  return Object.entries(item).map(([name, value], index) => {
    const marker = index === 0 ? "-" : " ";
    return `${marker} ${name}: ${inlineYaml(value)}`;
  });
}

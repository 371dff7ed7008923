import { isCollection, isNode, isSeq, parseDocument } from "yaml";
import type { JsonObject } from "../object/json.js";
import { inlineYaml } from "../render/text/yaml-text.js";

/** Adds flat mappings to the list under a top-level key. Comments stay, and in a block list so does every other byte. */
export function appendToYamlList(text: string, key: string, items: readonly JsonObject[]): string {
  const document = parseDocument(text, { compat: "yaml-1.1", uniqueKeys: false });
  const list = document.get(key, true);
  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  if (isSeq(list) && !list.flow && list.range) {
    const [start, end] = list.range;
    const margin = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
    const lines = items.flatMap((item) =>
      Object.entries(item).map(([name, value], index) => `${margin}${index ? " " : "-"} ${name}: ${inlineYaml(value)}`),
    );
    const lineEnd = text.indexOf("\n", text.slice(0, end).trimEnd().length);
    const [head, tail] = lineEnd < 0 ? [text + lineBreak, ""] : [text.slice(0, lineEnd + 1), text.slice(lineEnd + 1)];
    return head + lines.map((line) => line + lineBreak).join("") + tail;
  }
  const block = document.createNode([...(isSeq(list) ? list.items : []), ...items]);
  if (isNode(list)) block.commentBefore = [list.commentBefore, list.comment].filter(Boolean).join("\n") || null;
  if (isCollection(document.contents)) document.contents.flow = false;
  document.set(key, block);
  return document.toString({ lineWidth: 0 }).replace(/\r?\n/g, lineBreak);
}

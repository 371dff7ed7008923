import type { Json } from "../object/json.js";
import { followPath, type Path } from "../object/path.js";
import { blockLocator } from "./block-lines.js";
import type { Document } from "./documents.js";
import { YamlError } from "./error.js";
import { parseYamlWithLines } from "./parse.js";

type ParsedWithLines = ReturnType<typeof parseYamlWithLines>;

/** The line in the file of a path, or of its nearest ancestor. Unless indentation tells, the text is parsed again. */
export function locatorOf(document: Document): (path: Path) => number {
  let byIndentation: ReturnType<typeof blockLocator> | undefined;
  let outline: ParsedWithLines | undefined;
  return (path) => {
    // The text of a shelved document is neither to be held, nor to be fetched for each path.
    const { firstLine } = document;
    const steps = "value" in document ? followPath(document.value, path).walked : path;
    if (steps.length === 0) return firstLine + leadingLines(document.text);
    byIndentation ??= blockLocator(document.text);
    const found = byIndentation(steps);
    if (found !== undefined) return firstLine + found - 1;
    outline ??= outlineOf(document.text);
    const line = lineInOutline(outline, path) ?? leadingLines(document.text) + 1;
    return firstLine + line - 1;
  };
}

function lineInOutline({ value, lines }: ParsedWithLines, path: Path): number | undefined {
  let line: number | undefined;
  let node: Json | undefined = value;
  for (const step of followPath(value, path).walked) {
    if (typeof node !== "object" || node === null) break;
    line = lines.get(node)?.get(step) ?? line;
    node = followPath(node, [step]).value;
  }
  return line;
}

function outlineOf(text: string): ParsedWithLines {
  try {
    return parseYamlWithLines(text);
  } catch (error) {
    // The rare JSON that is not YAML has no lines of its own.
    if (error instanceof YamlError) return { value: null, lines: new Map() };
    throw error;
  }
}

/** The number of blank lines and comments before the content. */
function leadingLines(text: string): number {
  const blank = /[ \t\r]*(?:#[^\n]*)?\n/y;
  let count = 0;
  while (blank.test(text)) count++;
  return count;
}

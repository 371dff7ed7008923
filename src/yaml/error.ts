import type { YAMLException } from "js-yaml";
import { KubedeltaError } from "../object/errors.js";
import { tooDeep } from "../object/limits.js";

/** A fault in one document. Neither `reason` nor the message quotes the document, which may hold a Secret's value. */
export class YamlError extends KubedeltaError {
  readonly reason: string;
  /** Counted from 1. Absent for a fault of the whole document. */
  readonly line: number | undefined;

  constructor(reason: string, line?: number) {
    super(line === undefined ? reason : `line ${line}: ${reason}`);
    this.reason = reason;
    this.line = line;
  }
}

export const UNRENDERED_TEMPLATE =
  "unrendered template: {{ }} is not YAML. Render it first, as with `helm template`, or quote it if it is text";
export const TOO_DEEP = tooDeep("the document");
export const TOO_MANY_ALIASES = "aliases expand the document to an excessive size";

/** Covers each of js-yaml's reasons that quotes the source, as `password: *hunter2` would be, and some obscure ones. */
const REWORDED: readonly (readonly [RegExp, string])[] = [
  [/^unidentified alias/, "malformed YAML: an alias names no anchor. Quote a value that starts with *"],
  [/^cannot resolve a node|^unacceptable node kind/, "malformed YAML: a value does not fit its tag"],
  [/\btag\b/i, "malformed YAML: invalid tag. Quote a value that starts with !"],
  [/directive/, "malformed YAML: kubectl does not read directives. Quote a value that starts with %"],
  [/^nesting exceeded/, TOO_DEEP],
  [/^merge keys exceeded/, TOO_MANY_ALIASES],
  [/^cannot merge mappings/, "malformed YAML: << needs a mapping, or a list of mappings"],
  [/^end of the stream or a document separator/, "malformed YAML: unexpected text. Check the indentation"],
  [/^bad indentation of a mapping entry/, 'malformed YAML: bad indentation, or a value with ": " that needs quotes'],
  [/^can not read a block mapping entry/, "malformed YAML: a key on or just above this line lacks its colon"],
];

/** Likelier causes than the parser's own, which often trips a line or two after them. */
const STRAY_TEXT: readonly (readonly [RegExp, string])[] = [
  [/^(?:[^"'#]*[:-] )?\s*\{\{/, UNRENDERED_TEMPLATE],
  [/^```/, "malformed YAML: remove the Markdown code fence"],
  [/^\s*(?:\/\/|\/\*)/, "malformed YAML or JSON: neither has // or /* comments"],
  [/^ *(?:[\w./-]+:|-)?\u00a0/, "malformed YAML: a no-break space (U+00A0) stands where a space belongs"],
];
const LINES_SEARCHED = 3;

export function fromYamlException({ reason, mark }: YAMLException, text: string): YamlError {
  const lines = text.trimEnd().split("\n");
  const line = Math.min(text.slice(0, mark.position).split("\n").length, lines.length);
  for (let at = line; at > Math.max(line - LINES_SEARCHED, 0); at--) {
    const stray = STRAY_TEXT.find(([pattern]) => pattern.test(lines[at - 1] ?? ""));
    if (stray) return new YamlError(stray[1], at);
  }
  const reworded = REWORDED.find(([pattern]) => pattern.test(reason))?.[1];
  return new YamlError(reworded ?? `malformed YAML: ${reason}`, line);
}

export function controlCharacterError(text: string, position: number): YamlError {
  const reason =
    text[position] === "\0"
      ? "the file holds a NUL byte: it is binary, or UTF-16 without a byte order mark"
      : "YAML does not allow control characters. Write this one as an escape between double quotes";
  return new YamlError(reason, text.slice(0, position).split("\n").length);
}

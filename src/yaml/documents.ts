// Matches YAMLOrJSONDecoder.Decode and YAMLReader.Read in k8s.io/apimachinery/pkg/util/yaml.
import { parseJson } from "../object/json-text.js";
import { TooManyValuesError } from "../object/workload.js";
import { TOO_DEEP, YamlError } from "./error.js";
import type { KnownBlocks } from "./known-blocks.js";
import { type AliasAllowance, aliasAllowance, checkExtent } from "./parse.js";
import { jsonRepeatsKey, type Parsed, parseYamlWithRepeats, repeatsIn } from "./repeats.js";
import { closingDoubleQuote, countLineBreaks } from "./scan.js";

interface Span {
  readonly text: string;
  /** The line of the file on which `text` starts. */
  readonly firstLine: number;
}

/** The line of a `fault` is counted within `text`. */
export type Document = Span & (Parsed | { readonly fault: YamlError });

/** Splits and parses a file as kubectl does: a stream of JSON values if it starts with `{`, else YAML. */
export function* documentsOf(text: string, known?: KnownBlocks): Generator<Document> {
  if (!/^\s*\{/.test(text)) return yield* yamlDocuments({ text, firstLine: 1 }, known);
  const whole = jsonDocument({ text, firstLine: 1 });
  if (whole) return yield whole;

  let firstLine = 1;
  for (let start = 0, count = 0; start < text.length; count++) {
    const end = endOfJsonValue(text, start);
    const span = { text: text.slice(start, end), firstLine };
    if (span.text.trim() === "") return;
    const document = jsonDocument(span);
    // Until it has read two JSON values, kubectl allows that the file is YAML in flow style.
    if (!document && count < 2) return yield* yamlDocuments({ text: text.slice(start), firstLine });
    yield document ?? { ...span, fault: new YamlError("malformed JSON") };
    firstLine += countLineBreaks(span.text);
    start = end;
  }
}

function jsonDocument(span: Span): Document | undefined {
  try {
    const value = parseJson(span.text);
    checkExtent(value);
    return jsonRepeatsKey(span.text, value) ? { ...span, value, repeats: repeatsIn(span.text) } : { ...span, value };
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    if (error instanceof TooManyValuesError) return { ...span, fault: new YamlError(error.message) };
    if (error instanceof RangeError) return { ...span, fault: new YamlError(TOO_DEEP) };
    if (error instanceof YamlError) return { ...span, fault: error };
    throw error;
  }
}

/** The position after the bracket that closes the first one from `start`. */
function endOfJsonValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      at = closingDoubleQuote(text, at);
      if (at < 0) break;
    } else if (character === "{" || character === "[") {
      depth++;
    } else if (character === "}" || character === "]") {
      depth--;
      if (depth <= 0) return at + 1;
    }
  }
  return text.length;
}

/** kubectl cuts at every line that starts with `---`, before any YAML is parsed. */
function* yamlDocuments({ text, firstLine }: Span, known?: KnownBlocks): Generator<Document> {
  const allowance = aliasAllowance();
  let line = firstLine;
  let start = 0;
  for (const { 0: separator, 1: rest = "", index } of text.matchAll(/(?<![^\n])---([^\n]*)\n?/g)) {
    const body = text.slice(start, index);
    yield yamlDocument({ text: body, firstLine: line }, allowance, known);
    line += countLineBreaks(body);
    if (!/^\s*(?:#|$)/.test(rest)) {
      const fault = new YamlError("only a comment may follow --- on its line, or kubectl refuses the file");
      yield { text: separator, firstLine: line, fault };
    }
    line++;
    start = index + separator.length;
  }
  yield yamlDocument({ text: text.slice(start), firstLine: line }, allowance, known);
}

function yamlDocument(span: Span, allowance: AliasAllowance, known: KnownBlocks | undefined): Document {
  try {
    const { text, firstLine } = span;
    const { value, repeats } = parseYamlWithRepeats(text, allowance, known);
    return repeats ? { text, firstLine, value, repeats } : { text, firstLine, value };
  } catch (error) {
    if (error instanceof YamlError) return { ...span, fault: error };
    throw error;
  }
}

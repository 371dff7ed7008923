import { KubedeltaError } from "../object/errors.js";
import { entriesOf, isList, isObject, type Json, type JsonObject, jsonEqual } from "../object/json.js";
import { stringifyJson } from "../object/json-text.js";
import type { ManifestInput } from "../object/manifest.js";
import { maskFor } from "./mask-secrets.js";
import { SHORTEST_EMBEDDED } from "./withhold-secrets.js";

type Mask = (text: string) => string;

/** The fields of a report that hold parts of an object. */
const CONTENT = new Set(["before", "after", "live", "predicted"]);
/** Those that hold our own words or the user's, on which readers and exit codes depend. */
const FIXED = new Set([
  "action",
  "against",
  "apiVersion",
  "applier",
  "base",
  "baseCommit",
  "change",
  "changedFiles",
  "command",
  "file",
  "fingerprint",
  "generatedAt",
  "headCommit",
  "kind",
  "op",
  "origin",
  "outcome",
  "phases",
  "rule",
  "rules",
  "severity",
  "source",
  "state",
  "type",
  "verdict",
]);

/** Masks each of `secrets` wherever it stands in a text. A short one counts only as the whole text, or in quotes. */
export function maskOf(secrets: readonly string[]): Mask {
  const whole = new Set(secrets);
  const embedded = [...whole].flatMap((secret) => {
    const quoted = JSON.stringify(secret);
    return secret.length < SHORTEST_EMBEDDED ? [quoted] : [secret, quoted.slice(1, -1)];
  });
  const longestFirst = [...new Set(embedded)].sort((a, b) => b.length - a.length);
  const mask = maskFor(undefined);
  return (text) => (whole.has(text) ? mask : longestFirst.reduce((rest, one) => rest.replaceAll(one, mask), text));
}

/** A report, or a part of one, without the Secret values that charts looked up. They may be in any field. */
export function withoutLookedUp<Report extends object>(
  report: Report,
  units: readonly { readonly input: ManifestInput }[],
): Report {
  return withoutTexts(
    report,
    units.flatMap(({ input }) => input.lookedUp ?? []),
  );
}

/** The texts to mask, as the charts of one run bring them to light. */
export class LookedUp {
  private readonly texts = new Set<string>();

  add(texts: readonly string[] = []): void {
    for (const text of texts) this.texts.add(text);
  }

  masked<Report extends object>(report: Report): Report {
    return withoutTexts(report, [...this.texts]);
  }

  maskedError(error: unknown): unknown {
    if (!(error instanceof KubedeltaError)) return error;
    const message = maskOf([...this.texts])(error.message);
    return message === error.message ? error : new KubedeltaError(message);
  }
}

function withoutTexts<Report extends object>(report: Report, secrets: readonly string[]): Report {
  if (secrets.length === 0) return report;
  const json = report as JsonObject;
  const former = formerValues(json, maskOf(secrets));
  return maskedRecord(json, maskOf([...secrets, ...former])) as Report;
}

/** What a looked-up value replaces is most likely the same Secret's earlier value. */
function formerValues(value: Json | undefined, mask: Mask): string[] {
  if (isList(value)) return value.flatMap((item) => formerValues(item, mask));
  if (!isObject(value)) return [];
  const { op, before, after } = value;
  if (op === "change" && typeof before === "string" && typeof after === "string")
    return mask(after) === after ? [] : replacedLines(before, after, mask);
  return entriesOf(value).flatMap(([key, child]) => (CONTENT.has(key) ? [] : formerValues(child, mask)));
}

/** The lines that went, where a line with a secret came. One that differs only around a secret stays readable. */
function replacedLines(before: string, after: string, mask: Mask): string[] {
  const linesOf = (text: string): Set<string> => new Set(text.split("\n").map((line) => line.trim()));
  const old = linesOf(before);
  const now = linesOf(after);
  const holdsSecret = (line: string): boolean => mask(line) !== line;
  if (![...now].some((line) => !old.has(line) && holdsSecret(line))) return [];
  return [...old].filter((line) => line !== "" && !now.has(line) && !holdsSecret(line));
}

function maskedRecord(record: JsonObject, mask: Mask): JsonObject {
  const entries = entriesOf(record).map(([key, value]) => {
    // A reason's cause is one of a few words, and a change's is a sentence.
    if (FIXED.has(key) || (key === "cause" && "message" in record)) return [key, value];
    return [key, CONTENT.has(key) ? maskedContent(value, mask) : maskedField(value, mask)];
  });
  const result: JsonObject = Object.fromEntries(entries);
  const isMaskedChange =
    "op" in record && !(jsonEqual(result.before, record.before) && jsonEqual(result.after, record.after));
  return isMaskedChange ? withSides(result) : result;
}

/** The two sides of a change must still differ. */
function withSides(change: JsonObject): JsonObject {
  const { before, after } = change;
  if (typeof before !== "string" || before !== after) return { ...change, sensitive: true };
  const mask = maskFor(undefined);
  return {
    ...change,
    before: before.replaceAll(mask, maskFor("before")),
    after: before.replaceAll(mask, maskFor("after")),
    sensitive: true,
  };
}

function maskedField(value: Json, mask: Mask): Json {
  if (typeof value === "string") return mask(value);
  if (isList(value)) return value.map((item) => maskedField(item, mask));
  return isObject(value) ? maskedRecord(value, mask) : value;
}

/** A template can make a key or a number of a secret too. */
function maskedContent(value: Json | undefined, mask: Mask): Json | undefined {
  if (value === undefined || value === null || typeof value === "boolean") return value;
  if (typeof value === "string") return mask(value);
  if (isList(value)) return value.map((item) => maskedContent(item, mask) ?? null);
  if (isObject(value))
    return Object.fromEntries(entriesOf(value).map(([key, child]) => [mask(key), maskedContent(child, mask) ?? null]));
  const digits = stringifyJson(value);
  return mask(digits) === digits ? value : maskFor(undefined);
}

import { digString, isList, type Json } from "../../object/json.js";
import { isOfLastTime, signalOfError } from "./flags.js";
import type { Field, Part } from "./parts.js";
import { type Signal, strongestOf } from "./signal.js";
import { degraded, progressing } from "./verdict.js";
import { anyOf, endingIn, namesFailure, wordsOf } from "./words.js";

const TEXT_FIELD = endingIn("reason message msg description");
const FAULT_COUNT = anyOf("failed failing degraded unhealthy invalid errors? errored err");
/** What is counted since the object was made, so that it may lie far back. */
const TALLY = anyOf(
  "^failed$ attempts? retries checks runs jobs pods total max limit threshold time at seconds code last",
);
/** A value that can only be a state, whatever its field is called. */
const FAILED_VALUE = /^(?:failed|failing|error|degraded|unhealthy|faulted|crash loop back off|non compliant)$/;
/** Fields in which such a value is a name or a setting. */
const LABEL = anyOf("name id key policy strategy action mode on log verbosity");
/** Pairs of fields that differ until a rollout has ended. */
const ROLLOUTS = [
  ["currentRevision", "updateRevision"],
  ["currentVersion", "targetVersion"],
  ["currentVersion", "desiredVersion"],
] as const;

/** Signs of trouble in fields that follow no convention. They can only be bad news. */
export function signalOfHints(part: Part): Signal | undefined {
  return strongestOf([...part.present.map(hintIn), unfinishedRollout(part)]);
}

function hintIn(field: Field): Signal | undefined {
  const { name, place, value } = field;
  if (isOfLastTime(field)) return signalOfError(field);
  if (typeof value === "string") {
    const words = wordsOf(value);
    if (TEXT_FIELD.test(name)) return isBadNews(words) ? degraded(`${place}: ${value}`) : undefined;
    return FAILED_VALUE.test(words) && !LABEL.test(name) ? degraded(`${place} is ${value}`) : undefined;
  }
  const count = countOf(value);
  return count > 0 && FAULT_COUNT.test(name) && !TALLY.test(name) ? degraded(`${place} counts ${count}`) : undefined;
}

function isBadNews(words: string): boolean {
  return namesFailure(words) || (/\bwarning\b/.test(words) && !/\b(?:no|0|without)\b/.test(words));
}

function countOf(value: Json): number {
  if (isList(value)) return value.length;
  return typeof value === "number" ? value : 0;
}

function unfinishedRollout({ place, fields }: Part): Signal | undefined {
  for (const [present, wanted] of ROLLOUTS) {
    const from = digString(fields, present);
    const to = digString(fields, wanted);
    // A version such as 8.0 is met by 8.0.4.
    if (from && to && !from.includes(to)) return progressing(`${place}.${present} is ${from}, and not yet ${to}`);
  }
  return undefined;
}

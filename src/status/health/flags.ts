import { digString, entriesOf, isList, isObject, type Json } from "../../object/json.js";
import { truthOf } from "./conditions.js";
import type { Field, Part } from "./parts.js";
import { signalOfCondition } from "./polarity.js";
import { type Signal, strongestOf } from "./signal.js";
import { degraded, suspended } from "./verdict.js";
import { wordsOf } from "./words.js";

const GOAL_FLAG =
  /^(?:is )?(?:ready|ready to use|healthy|available|succeeded|success(?:ful)?|pass(?:ed)?|valid|synced|reconciled)$/;
const FAULT_FLAG = /^(?:is |has )?(?:failed|degraded|unhealthy|invalid|stalled|errors?)$/;
const ERROR_FIELD =
  /(?:^|(?<!\bon) )(?:errors?|(?:err|error|failure) (?:messages?|msg|reason|description|details?))$|^failed$/;
/** What controllers write in the place of an error when there is none. */
const NO_ERROR = /^(?:|none|nil|null|n a|ok|false|0|no errors?)$/;

/** What booleans such as `ready`, and fields that hold an error, say. */
export function signalOfFlags(part: Part): Signal | undefined {
  return strongestOf(part.present.map((field) => signalOfFlag(part, field) ?? signalOfPresentError(field)));
}

export function signalOfBooleans(part: Part): Signal | undefined {
  return strongestOf(part.present.map((field) => signalOfFlag(part, field)));
}

function signalOfFlag({ fields }: Part, { key, name, place, value }: Field): Signal | undefined {
  const status = truthOf(value);
  if (status === "Unknown") return undefined;
  const stated = `${place} is ${status.toLowerCase()}`;
  if (name === "paused" || name === "suspended") return status === "True" ? suspended(stated) : undefined;
  if (FAULT_FLAG.test(name)) return status === "True" ? degraded(stated) : undefined;
  if (!GOAL_FLAG.test(name)) return undefined;
  if (status === "True") return { health: "healthy", message: stated };
  // With the reason and the message beside it, a flag is a condition in all but form.
  const reason = digString(fields, "reason") ?? "";
  const message = digString(fields, "message") ?? "";
  const signal = signalOfCondition({ type: key, status, reason, message }, "good");
  return signal && { ...signal, message: [stated, message || reason].filter(Boolean).join(": ") };
}

function signalOfPresentError(field: Field): Signal | undefined {
  return isOfLastTime(field) ? undefined : signalOfError(field);
}

/** Some controllers clear a `lastError` once they succeed, and others keep it. */
export function isOfLastTime({ name }: Field): boolean {
  return name.startsWith("last ");
}

export function signalOfError({ name, place, value }: Field): Signal | undefined {
  const text = ERROR_FIELD.test(name) ? errorIn(value) : undefined;
  return text === undefined ? undefined : degraded(`${place}: ${text}`);
}

/** The first text that tells of an error, however it is wrapped. */
function errorIn(value: Json | undefined): string | undefined {
  if (typeof value === "string")
    return /^\p{ASCII}*$/u.test(value) && NO_ERROR.test(wordsOf(value)) ? undefined : value;
  if (isList(value)) return value.map(errorIn).find(Boolean);
  if (!isObject(value)) return undefined;
  const details = entriesOf(value).filter(([key]) => !/time|At$/i.test(key));
  return errorIn(value.message) ?? errorIn(details.map(([, detail]) => detail));
}

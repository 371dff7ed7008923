import { type Condition, describeCondition } from "./conditions.js";
import type { Signal } from "./signal.js";
import { readState } from "./states.js";
import {
  ABSENCE,
  anyOf,
  deniesFailure,
  endingIn,
  NEGATION,
  namesFailure,
  PAUSE,
  REMOVAL,
  SUCCESS,
  WORK,
  wordsOf,
} from "./words.js";

/** What it means for a condition to be true. */
type Polarity = "good" | "bad" | "lacking" | "paused" | "busy" | "notice" | "unclear";
type Reading = Omit<Signal, "message">;

/** Reasons with which a condition such as Progressing stays true after the work has ended. */
const FINISHED = anyOf("available completed? succeeded success\\w* finished done reconciled ready deployed");
/** Types that are false only once a controller has decided so. */
const DECISION = anyOf("accepted admitted approved valid succeeded healthy pass passed");
/** Types that tell of an offer, a setting or a caution, and not of how the object fares. */
const NOTICE = endingIn("(?:update|upgrade|version)s?_available enabled warnings?");
const VAGUE: Reading = { health: "degraded", isVague: true };

/** The words of a type, without the domain that may stand before it. */
export function wordsOfType({ type }: Condition): string {
  return wordsOf(type.slice(type.lastIndexOf("/") + 1));
}

export function polarityOf(condition: Condition): Polarity {
  const words = wordsOfType(condition);
  const isNegated = NEGATION.test(words);
  if (NOTICE.test(words)) return "notice";
  if (namesFailure(words)) return "bad";
  if (deniesFailure(words)) return "good";
  if (PAUSE.test(words)) return isNegated ? "unclear" : "paused";
  if (ABSENCE.test(words) || isNegated) return "lacking";
  // The last word is the predicate: ScalingActive is good, and ActiveScaling is busy.
  const predicate = words.slice(words.lastIndexOf(" ") + 1);
  if (SUCCESS.test(predicate)) return "good";
  if (WORK.test(words) || REMOVAL.test(predicate)) return "busy";
  return SUCCESS.test(words) ? "good" : "unclear";
}

/** What one condition says, by the polarity of its type and then by its reason. */
export function signalOfCondition(condition: Condition, polarity = polarityOf(condition)): Signal | undefined {
  const reading = read(condition, polarity);
  return reading && { ...reading, message: describeCondition(condition) };
}

function read(condition: Condition, polarity: Polarity): Reading | undefined {
  // A condition without a status holds by being there.
  if (condition.status === "True" || condition.word === "") return readTrue(condition, polarity);
  const worded = condition.word === undefined ? undefined : readState(condition.word);
  if (worded) return worded;
  if (polarity === "good") return whyNot(condition);
  if (polarity !== "busy" && polarity !== "unclear") return undefined;
  if (namesFailure(wordsOf(condition.reason))) return { health: "degraded" };
  return polarity === "busy" && condition.status === "Unknown" ? readTrue(condition, polarity) : undefined;
}

function readTrue(condition: Condition, polarity: Polarity): Reading | undefined {
  const reason = wordsOf(condition.reason);
  switch (polarity) {
    case "good":
      if (namesFailure(reason)) return { health: "degraded" };
      return isRunningItsLoop(condition) ? { health: "progressing" } : { health: "healthy" };
    case "bad":
      return { health: "degraded" };
    case "lacking":
      return WORK.test(reason) && !namesFailure(reason) ? { health: "progressing" } : VAGUE;
    case "paused":
      return { health: "suspended" };
    case "busy":
      return readWork(reason);
    case "unclear":
      return namesFailure(reason) ? VAGUE : undefined;
    case "notice":
      return undefined;
  }
}

function readWork(reason: string): Reading | undefined {
  if (namesFailure(reason)) return { health: "degraded" };
  if (PAUSE.test(reason)) return { health: "suspended" };
  const hasEnded = FINISHED.test(reason) && !NEGATION.test(reason) && !WORK.test(reason);
  return hasEnded ? undefined : { health: "progressing" };
}

/** `Running` may be said of the reconciliation, and not of what it makes. */
function isRunningItsLoop({ type, reason, message }: Condition): boolean {
  const words = wordsOf(`${reason} ${message}`);
  return type === "Running" && !FINISHED.test(words) && (WORK.test(words) || /\breconcil/.test(words));
}

/** Tells a goal that was missed from one that is not reached yet. */
function whyNot(condition: Condition): Reading {
  const reason = wordsOf(condition.reason);
  if (namesFailure(reason) || condition.severity === "Error") return { health: "degraded" };
  if (PAUSE.test(reason)) return { health: "suspended" };
  const message = wordsOf(condition.message);
  if (condition.status === "False" && /^(?:error|failed|unable|cannot|could not)\b/.test(message))
    return { health: "degraded" };
  if (condition.status === "Unknown" || WORK.test(reason) || condition.severity === "Info")
    return { health: "progressing" };
  if (namesFailure(message)) return { health: "degraded" };
  const isUnderWay = WORK.test(message) || (/^\w{3,}ing\b|\bnot ready$/.test(reason) && !ABSENCE.test(reason));
  const isUnexplained = reason + message === "" && !DECISION.test(wordsOfType(condition));
  return isUnderWay || isUnexplained ? { health: "progressing" } : VAGUE;
}

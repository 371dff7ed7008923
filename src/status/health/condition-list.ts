import { type Condition, describeCondition, latestOf, summaryOf } from "./conditions.js";
import { polarityOf, signalOfCondition, wordsOfType } from "./polarity.js";
import { isFailure, type Signal, strongestOf } from "./signal.js";
import { runsToAnEnd } from "./states.js";
import { degraded, healthy, progressing } from "./verdict.js";
import { anyOf, endingIn, MILESTONE, namesFailure, WORK, wordsOf } from "./words.js";

/** Reasons for which a condition is false by design. */
const HARMLESS = anyOf(`
  completed disabled skipped unused optional as_expected not_(?:required|needed|applicable|configured|enabled|requested)
`);
/** Goals that a working object meets, whatever else it says. */
const ESSENTIAL = endingIn("ready healthy synced reconciled valid accepted programmed ^available");
const ENDED = endingIn("succeeded successful completed? finished");
const OVERALL_FAULT = endingIn("degraded unhealthy errors?");
/** Participles that name no goal. */
const NO_GOAL = anyOf("un\\w+ dis(?:abl|rupt)\\w+ deprecated delayed limited drifted changed required needed");

/** What the conditions of a status, or of a part of it, say together. */
export function signalOfConditions(kind: string, conditions: readonly Condition[]): Signal | undefined {
  const summary = summaryOf(conditions);
  const others = latestOf(conditions).filter((condition) => condition !== summary && !isFalseByDesign(condition));
  if (summary?.status === "True") return strongestOf([signalOfCondition(summary), ...others.map(objectionOf)]);
  if (summary?.status === "False" && hasGivenUp(summary, others))
    return degraded(`${describeCondition(summary)}, and it is not progressing`);
  const ending = others.find((one) => one.status === "True" && ENDED.test(wordsOfType(one)));
  const running = others.find(({ type }) => type === "Running");
  if (runsToAnEnd(kind) && running?.status === "True" && !ending && !summary)
    return strongestOf([progressing(describeCondition(running)), ...others.map((one) => signalOfCondition(one))]);
  // What has ended need not run any more.
  const telling = others.filter((one) => !(ending && one === running && one.status === "False"));
  return strongestOf([summary && signalOfCondition(summary), ...telling.map((one) => signalOfCondition(one))]);
}

/** A goal that is missed for no stated reason is taken to be on its way, unless work is said to have ceased. */
function hasGivenUp({ reason, message }: Condition, others: readonly Condition[]): boolean {
  const isAtRest = others.some(({ type, status }) => type === "Progressing" && status === "False");
  return reason + message === "" && isAtRest && others.every(({ status }) => status === "False");
}

function isFalseByDesign(condition: Condition): boolean {
  const reason = wordsOf(condition.reason);
  return condition.status === "False" && HARMLESS.test(reason) && !namesFailure(reason);
}

/** Once the summary is true, a detail counts only if it is essential, or names a failure, a pause or work. */
function objectionOf(condition: Condition): Signal | undefined {
  const signal = signalOfCondition(condition);
  if (!signal || isFailure(signal) || signal.health === "suspended") return signal;
  if (condition.severity === "Info") return undefined;
  if (condition.status === "False" && ESSENTIAL.test(wordsOfType(condition))) return signal;
  const namesWork = WORK.test(wordsOf(`${condition.type} ${condition.reason}`));
  return signal.health === "progressing" && namesWork ? signal : undefined;
}

/**
 * For conditions whose types are not known words. The API conventions have a type be an adjective or a past
 * participle. A controller that rules out any fault, and says why, has looked and found none.
 */
export function signalOfUnfamiliar(conditions: readonly Condition[]): Signal | undefined {
  const latest = latestOf(conditions);
  const signals = latest.map((condition): Signal | undefined => {
    const words = wordsOfType(condition);
    if (condition.status === "False" && OVERALL_FAULT.test(words))
      return condition.reason || condition.message ? healthy(describeCondition(condition)) : undefined;
    const isGoal = /(?:ed|able)$/.test(words) && !NO_GOAL.test(words) && !MILESTONE.test(words);
    return isGoal && polarityOf(condition) === "unclear" ? signalOfCondition(condition, "good") : undefined;
  });
  const step = latest.find((condition) => MILESTONE.test(wordsOfType(condition)));
  return strongestOf(signals) ?? (step && progressing(`${describeCondition(step)}, and nothing more is known yet`));
}

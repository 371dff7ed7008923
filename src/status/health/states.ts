import type { Part } from "./parts.js";
import { isFailure, type Signal, strongestOf } from "./signal.js";
import { suspended, unknown } from "./verdict.js";
import {
  ABSENCE,
  anyOf,
  deniesFailure,
  endingIn,
  MILESTONE,
  NEGATION,
  namesFailure,
  PAUSE,
  REMOVAL,
  SUCCESS,
  WORK,
  wordsOf,
} from "./words.js";

const STATE_FIELD = endingIn("phase state status health result outcome condition");
const MAIN_STATE_FIELD = /^(?:(?:current|overall) )?(?:phase|state|status|health)$/;
/** Kinds whose objects are done only when they have stopped running. */
const RUNS_TO_AN_END = /(?:Job|Run|Backup|Restore|Workflow|Task|Build|Migration|Execution|Experiment|Test)$/;
const STILL_RUNNING = /^(?:running|active|created|accepted)$/;
const RESERVATION = anyOf("warn(?:ing)?$ with_(?:warnings|issues) needs_attention (?:action|intervention)_required");
/** `ReadyToDeploy` is not ready, and `ReadyToUse` is. */
const NEXT_STEP = /\bready (?:to|for) (?!use|serve|accept|traffic)/;
/** Said of one feature, these words tell nothing of the whole. */
const SWITCHED_OFF = /^(?:disabled|deactivated|off)$/;
const SWITCHED_ON = /^(?:enabled|activated|idle)$/;

export function runsToAnEnd(kind: string): boolean {
  return RUNS_TO_AN_END.test(kind);
}

/** What a phase or a state says. Undefined for a word that says nothing of health. */
export function readState(state: string): Omit<Signal, "message"> | undefined {
  const words = wordsOf(state);
  if (namesFailure(words) || RESERVATION.test(words)) return { health: "degraded" };
  if (deniesFailure(words)) return { health: "healthy" };
  if (PAUSE.test(words)) return { health: "suspended" };
  if (WORK.test(words) || NEXT_STEP.test(words) || words === "yellow") return { health: "progressing" };
  if (ABSENCE.test(words)) return { health: "degraded" };
  if (NEGATION.test(words)) return readNegated(words);
  if (REMOVAL.test(words)) return { health: "degraded", isVague: true };
  if (SUCCESS.test(words)) return { health: "healthy" };
  if (words === "unknown") return { health: "unknown" };
  return MILESTONE.test(words) || /^\w{3,}ing\b/.test(words) ? { health: "progressing" } : undefined;
}

/** `NotReady` is a goal that may yet be met. Any other thing that is not so is a complaint, unless it is `NoChanges`. */
function readNegated(words: string): Omit<Signal, "message"> | undefined {
  if (SUCCESS.test(words) || !/\b(?:not|no)\b/.test(words) || MILESTONE.test(words)) return { health: "progressing" };
  return words.startsWith("no ") ? undefined : { health: "degraded", isVague: true };
}

/** `place` names the field for the reader. */
export function signalOfState(kind: string, place: string, state: string): Signal | undefined {
  const message = `${place} is ${state}`;
  if (runsToAnEnd(kind) && STILL_RUNNING.test(wordsOf(state))) return { health: "progressing", message };
  const reading = readState(state);
  return reading && { ...reading, message };
}

function statesIn(part: Part): { place: string; state: string; isMain: boolean }[] {
  return part.present.flatMap(({ name, place, value }) => {
    if (typeof value !== "string" || value === "" || !STATE_FIELD.test(name)) return [];
    return { place, state: value, isMain: MAIN_STATE_FIELD.test(name) };
  });
}

/** What the phases and states directly in a part say. */
export function signalOfStates(kind: string, part: Part): Signal | undefined {
  const states = statesIn(part).flatMap(({ place, state, isMain }) => {
    const signal = signalOfState(kind, place, state);
    return signal ? { signal, isMain } : [];
  });
  // Beside a phase, the state of one aspect counts only if it has failed.
  const hasMain = states.some(({ isMain }) => isMain);
  const telling = states.filter(({ signal, isMain }) => isMain || !hasMain || isFailure(signal));
  return strongestOf(telling.map(({ signal }) => signal));
}

/** For a main state that `readState` leaves open. No detail may then call the object healthy in its stead. */
export function signalOfUnreadState(whole: Part): Signal | undefined {
  const main = statesIn(whole).find(({ isMain }) => isMain);
  if (!main) return undefined;
  const message = `${main.place} is ${main.state}`;
  if (SWITCHED_OFF.test(wordsOf(main.state))) return suspended(message);
  if (SWITCHED_ON.test(wordsOf(main.state))) return { health: "healthy", message };
  return unknown(`${message}, which is not a known word for health`);
}

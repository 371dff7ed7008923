import type { Json } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import type { Schema } from "../../schema/schema.js";
import type { Editor } from "./edits.js";
import type { Fault } from "./judge.js";
import { shrink } from "./shrink.js";

export interface RepairTask {
  faultsOf(value: Json): readonly Fault[];
  /** What must stay true of the value, its keywords included. */
  keeps(value: Json): boolean;
}

interface Attempt {
  readonly cost: number;
  readonly steps: number;
  readonly edits: Iterator<Json>;
}

/** How many edits one repair may try, fewer for a large value. */
const EDIT_BUDGET = 250;
const CHARACTER_BUDGET = 1_000_000;

/** Edits a value where the rules that refuse it look, always going on from the attempt with the fewest faults. */
export function repair(editor: Editor, start: Json, node: Schema, { faultsOf, keeps }: RepairTask): Json | undefined {
  const attempts: Attempt[] = [];
  const seen = new Set<string>();
  let characters = 0;
  const isMended = (value: Json, steps: number): boolean => {
    const text = canonicalJson(value);
    characters += text.length;
    if (seen.has(text)) return false;
    seen.add(text);
    if (!keeps(value)) return false;
    const faults = faultsOf(value);
    const [fault] = faults;
    if (!fault) return true;
    const cost = faults.length * 2 + steps;
    const before = attempts.findIndex((attempt) => attempt.cost > cost);
    const edits = editor.edits(value, node, fault)[Symbol.iterator]();
    attempts.splice(before < 0 ? attempts.length : before, 0, { cost, steps, edits });
    return false;
  };
  if (isMended(start, 0)) return start;
  for (let tried = 0; attempts[0] && tried < EDIT_BUDGET && characters < CHARACTER_BUDGET; tried++) {
    const { edits, steps } = attempts[0];
    const next = edits.next();
    if (next.done) attempts.shift();
    else if (isMended(next.value, steps + 1)) {
      return steps === 0 ? next.value : shrink(next.value, (value) => keeps(value) && faultsOf(value).length === 0);
    }
  }
  return undefined;
}

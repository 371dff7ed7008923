import type { StartedRun } from "../apply/rollout.js";
import { removalEntry } from "../diff/deletions.js";
import { diffSubjects } from "../diff/entries.js";
import type { Entry } from "../diff/entry.js";
import type { Findings } from "../diff/report.js";
import { objectKey } from "../object/identity.js";
import type { Unit } from "../tools/unit.js";
import { applySettingsOf, type DiffSettings, type Predicted, withRules } from "./predict.js";

/** The run that these changes start, where it does more than they show. */
export function startedRun(
  { owner: { tool } }: Unit,
  { deployers, entries, removals }: Pick<Findings, "deployers" | "entries" | "removals">,
): StartedRun | undefined {
  const rollout = tool && deployers.rollouts.get(tool);
  if (!rollout?.onceStarted) return undefined;
  const written = [...entries.values()].flatMap(({ resource, skipped }) => (skipped ? [] : resource));
  return rollout.onceStarted([...written, ...removals.map((removal) => removalEntry(removal, {}))]);
}

/** Adds what a tool would not act on by itself, but does along the way once another change has started it. */
export async function onceStarted(unit: Unit, predicted: Predicted, settings: DiffSettings): Promise<Predicted> {
  const { tool } = unit.owner;
  const { deployers } = predicted;
  const rollout = tool && deployers.rollouts.get(tool);
  const started = startedRun(unit, predicted);
  if (!tool || !rollout || !started) return predicted;
  const rollouts = new Map(deployers.rollouts).set(tool, { ...rollout, plan: started.plan, ignoreRules: [] });
  const state = await withRules(predicted.state);
  const again = diffSubjects(state, { ...deployers, rollouts }, applySettingsOf(unit), settings);
  const entries = new Map(predicted.entries);
  for (const [subject, before] of entries) {
    const run = started.reach.get(objectKey(subject.ref));
    const after = again.get(subject);
    if (run !== undefined && after) entries.set(subject, withCauses(after, before, run));
  }
  return { ...predicted, entries };
}

function withCauses(entry: Entry, before: Entry, run: string): Entry {
  const rules = new Map(before.resource.ignored?.map(({ path, reason }) => [path, reason]));
  const changes = entry.resource.changes.map((change) => {
    const rule = rules.get(change.path);
    return rule === undefined ? change : { ...change, cause: `${run} overwrites it: ${rule}` };
  });
  return { ...entry, resource: { ...entry.resource, changes } };
}

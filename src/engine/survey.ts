import type { Inventory, Rollout } from "../apply/rollout.js";
import type { Removal } from "../diff/deletions.js";
import type { Deployers } from "../diff/deployers.js";
import type { Applied, LiveState, Subject } from "../diff/live-state.js";
import { isExcluded, type Selected, selectManifests } from "../diff/select.js";
import { groupBy } from "../object/collections.js";
import { KubedeltaError } from "../object/errors.js";
import { objectKey, refOf } from "../object/identity.js";
import type { LiveSource } from "../object/live-source.js";
import type { InputProblem, Manifest, ManifestInput } from "../object/manifest.js";
import { lazily } from "../object/memoized.js";
import type { Stop, ToolName } from "../report/diff-report.js";
import { detectDeployers } from "../tools/detect.js";
import { toolNamed } from "../tools/registry.js";
import type { OpenedTool, ToolContext } from "../tools/tool.js";
import type { Unit } from "../tools/unit.js";
import { gatherLiveState } from "./gather.js";
import { findRemovals } from "./removals.js";

/** A cluster as one unit finds it. */
export interface Target {
  readonly source: LiveSource;
  /** What the units before it have left there. */
  readonly earlier: readonly Applied[];
}

/** All that was read for one unit. */
export interface Survey {
  readonly selected: Selected;
  readonly state: LiveState;
  readonly deployers: Deployers;
  readonly removals: readonly Removal[];
  readonly problems: readonly InputProblem[];
  readonly omissions: readonly string[];
  readonly stops?: readonly Stop[];
  /** The keys of all objects of the input, selected or not. */
  readonly inputKeys: () => ReadonlySet<string>;
}

/** Makes every lookup that a diff of the unit needs. A snapshot is a recording of them. */
export async function survey(unit: Unit, input: ManifestInput, { source, earlier }: Target): Promise<Survey> {
  const { tool } = unit.owner;
  const context = { unit, source, manifests: input.manifests };
  const opened = tool && (await toolNamed(tool).open(context));
  const manifests = opened?.manifests ?? input.manifests;
  const selected = selectManifests(manifests, unit.selection);
  const namespace = unit.namespace ?? opened?.namespace ?? source.info.defaultNamespace;
  const state = await gatherLiveState(selected.applied, source, { namespace, earlier });
  const deployers = await openDeployers(state.subjects, opened, context);

  const unselectedKeys = keysOfUnselected(unselectedAmong(manifests, selected), unit, namespace);
  const inputKeys = lazily(() => new Set([...state.subjects.map(({ ref }) => objectKey(ref)), ...unselectedKeys]));
  const stops = [...deployers.rollouts.values()].flatMap((rollout) => rollout.stops ?? []);
  const surveyed = { selected, state, deployers, inputKeys, stops, omissions: input.omissions ?? [] };

  const inventory = tool && deployers.rollouts.get(tool)?.inventory;
  if (!inventory) return { ...surveyed, removals: [], problems: input.problems };
  const unchecked = uncheckedDeletions(inventory, input);
  if (unchecked) return { ...surveyed, removals: [], problems: [...input.problems, unchecked] };
  const held = inventory.objects.state === "found" ? inventory.objects.value : [];
  const refs = held.filter((ref) => !isExcluded(ref, unit.selection));
  const owned = state.subjects.filter(({ manifest }) => !inventory.disowns?.(manifest.object));
  const kept = new Set([...owned.map(({ ref }) => objectKey(ref)), ...unselectedKeys]);
  return { ...surveyed, removals: await findRemovals(inventory, refs, kept, source), problems: input.problems };
}

/** @throws KubedeltaError, since a mistyped selector must not read as "nothing would change". */
export function requireSelected({ selection }: Unit, { selected }: Survey): void {
  if (selected.matchesNothing)
    throw new KubedeltaError(`no object of the input matches the selector ${selection.selector}`);
}

/** `named` is the unit's own tool, which is open already. */
async function openDeployers(
  subjects: readonly Subject[],
  named: OpenedTool | undefined,
  context: ToolContext,
): Promise<Deployers> {
  const { owner } = context.unit;
  const bySubject = detectDeployers(subjects, owner);
  const rollouts = new Map<ToolName, Rollout>();
  if (owner.tool) {
    if (named) rollouts.set(owner.tool, await named.rollout(subjects));
    return { bySubject, rollouts };
  }
  for (const [tool, own] of groupBy(subjects, (subject) => bySubject.get(subject)?.tool ?? "kubectl")) {
    const opened = await toolNamed(tool).open(context);
    if (opened) rollouts.set(tool, await opened.rollout(own));
  }
  return { bySubject, rollouts };
}

function unselectedAmong(manifests: readonly Manifest[], selected: Selected): Manifest[] {
  if (selected.applied.length === manifests.length) return [];
  const applied = new Set(selected.applied);
  return manifests.filter((manifest) => !applied.has(manifest));
}

/** Their scope was not looked up, so each gets a key with a namespace and one without. */
function keysOfUnselected(manifests: readonly Manifest[], { owner, selection }: Unit, namespace: string): string[] {
  const refs = manifests.map(({ object }) => refOf(object));
  // With --prune -l, an object that loses its label in the source is pruned. Other tools know nothing of our -l.
  const kept = owner.prunesByLabel ? refs.filter((ref) => isExcluded(ref, selection)) : refs;
  return kept.flatMap((ref) => [
    objectKey({ ...ref, namespace: undefined }),
    objectKey({ ...ref, namespace: ref.namespace ?? namespace }),
  ]);
}

function uncheckedDeletions({ objects, owner }: Inventory, input: ManifestInput): InputProblem | undefined {
  const problem = (why: string): InputProblem => ({ file: owner, message: `deletions were not checked: ${why}` });
  if (objects.state === "unreadable") return problem(objects.reason);
  return input.problems.length > 0 ? problem("part of the input could not be read") : undefined;
}

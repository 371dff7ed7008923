import type { Inventory } from "../../apply/rollout.js";
import type { Removal } from "../../diff/deletions.js";
import { NO_CLUSTER } from "../../live/open.js";
import { groupBy } from "../../object/collections.js";
import { KubedeltaError } from "../../object/errors.js";
import { refOf } from "../../object/identity.js";
import { found, type LiveSource } from "../../object/live-source.js";
import type { Unit } from "../../tools/unit.js";
import { admitRemovals } from "../admit-removals.js";
import { onceStarted } from "../once-started.js";
import { AppliedSoFar, inDependencyOrder } from "../order.js";
import { type DiffSettings, type Predicted, predict, type UnitFindings, ungatedFindingsOf } from "../predict.js";
import { findRemovals } from "../removals.js";
import { withDriftMarked } from "../since-base.js";
import type { Side } from "./change.js";
import { type ClusterChange, inputOf, unitOf } from "./compare.js";
import { pendingFoundations } from "./foundations.js";
import { gatedLive } from "./gates.js";
import { labelOf, type OwnerNode, targetOf } from "./node.js";
import { isActedOn, type ObjectPair, type OwnerChange } from "./objects.js";

/** One cluster, as each revision leaves it while its owners are applied. */
interface LiveRun extends ClusterChange {
  readonly source: LiveSource;
  readonly settings: DiffSettings;
  readonly soFar: Readonly<Record<Side, AppliedSoFar>>;
}

/**
 * With live state, every object of a touched owner is predicted, and what the base would do too is marked as drift.
 * An owner that cannot be predicted gets a failure, and no findings.
 */
export async function compareLive(
  clusterChange: ClusterChange,
  source: LiveSource,
  settings: DiffSettings,
): Promise<Map<OwnerChange, UnitFindings>> {
  const soFar = { base: new AppliedSoFar(), head: new AppliedSoFar() };
  const foundations = await pendingFoundations(clusterChange, source);
  soFar.base.add(NO_CLUSTER, foundations.base);
  soFar.head.add(NO_CLUSTER, foundations.head);
  const run = { ...clusterChange, source, settings, soFar };
  const units = clusterChange.changes.map((change) => ({ ...unitOf(change.pair.node), change }));
  const findings = new Map<OwnerChange, UnitFindings>();
  for (const { change, ...unit } of inDependencyOrder(units)) {
    try {
      findings.set(change, await compareOwner(change, unit, run));
    } catch (error) {
      if (!(error instanceof KubedeltaError)) throw error;
      change.pair.node.failure = error.message;
    }
  }
  return findings;
}

async function compareOwner(change: OwnerChange, unit: Unit, run: LiveRun): Promise<UnitFindings> {
  const { source, settings, soFar } = run;
  const applied = change.objects.filter(isActedOn);
  const base = inputOf(applied, "base");
  const head = inputOf(applied, "head");
  const before = await predictBase(change, applied, run);
  const atRest = await predict(unit, head, { source, earlier: soFar.head.in(NO_CLUSTER) }, settings);
  const after = await onceStarted(unit, atRest, settings);
  soFar.head.addPredicted(NO_CLUSTER, after);
  const removals = await admitRemovals(await removalsOf(change, after, source), after, unit, source);
  const findings = await ungatedFindingsOf(unit, head, { ...after, removals }, source, settings);
  const marked = withDriftMarked(findings, before, base);
  // The owner is known here, so what has left its source is in no doubt.
  return gatedLive({ ...marked, originOfRemoval: () => "change" }, change, before, after);
}

/** Each object is applied by the owner that held it at the base, or else the marks of a move would read as drift. */
async function predictBase({ pair }: OwnerChange, objects: readonly ObjectPair[], run: LiveRun): Promise<Predicted> {
  const { source, settings, soFar } = run;
  const { namespace } = unitOf(pair.node);
  async function predictAs(holder: OwnerNode, held: readonly ObjectPair[]): Promise<Predicted> {
    const target = { source, earlier: soFar.base.in(NO_CLUSTER) };
    const predicted = await predict({ ...unitOf(holder), namespace }, inputOf(held, "base"), target, settings);
    soFar.base.addPredicted(NO_CLUSTER, predicted);
    return predicted;
  }

  const byGiver = groupBy(objects, ({ movedFrom }) => movedFrom);
  const own = await predictAs(pair.base ?? pair.node, byGiver.get(undefined) ?? []);
  const entries = [...own.entries];
  for (const [label, moved] of byGiver) {
    const giver = label === undefined ? undefined : baseOwnerLabelled(label, run);
    if (giver) entries.push(...(await predictAs(giver, moved)).entries);
  }
  return { ...own, entries: new Map(entries) };
}

function baseOwnerLabelled(label: string, { graphs, cluster }: LiveRun): OwnerNode | undefined {
  return [...graphs.base.nodes.values()].find((node) => targetOf(node) === cluster && labelOf(node) === label);
}

function removalsOf({ pair, objects }: OwnerChange, after: Predicted, source: LiveSource): Promise<Removal[]> {
  const { recipe } = pair.node;
  const gone = objects.filter(isActedOn).flatMap(({ base, head }) => (base && !head ? refOf(base.object) : []));
  const fallback = recipe?.namespace ?? source.info.defaultNamespace;
  const refs = gone.map((ref) => ({ ...ref, namespace: ref.namespace ?? fallback }));
  const inventory: Inventory = {
    owner: labelOf(pair.node),
    objects: found(refs),
    // The tools read such marks from the live object, where someone may have added one by hand.
    spares: (live) => recipe?.spares({ object: live }, pair.head === undefined),
  };
  return findRemovals(inventory, refs, after.inputKeys(), source);
}

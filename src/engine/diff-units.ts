import { KubedeltaError } from "../object/errors.js";
import type { LiveSource } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";
import { LookedUp } from "../report/mask-looked-up.js";
import type { Unit } from "../tools/unit.js";
import { forManyObjects } from "./large-input.js";
import { onceStarted } from "./once-started.js";
import { AppliedSoFar, inDependencyOrder } from "./order.js";
import { type DiffSettings, findingsOf, predict, type UnitFindings } from "./predict.js";
import { readUnit } from "./read.js";
import type { Revisions } from "./revisions.js";
import type { Workspace } from "./workspace.js";

/**
 * Predicts the units in dependency order, on one growing view of each cluster. With `base`, a git revision, whatever
 * that revision would change too is marked as drift, and it stands in for a cluster where there is none.
 * A report of the findings must pass through `withoutLookedUp`.
 */
export async function diffUnits(
  units: readonly Unit[],
  workspace: Workspace,
  settings: DiffSettings,
  base?: string,
): Promise<UnitFindings[]> {
  const findings: UnitFindings[] = [];
  const offline: Revisions[] = [];
  const soFar = { head: new AppliedSoFar(), base: new AppliedSoFar() };

  async function diffLive(unit: Unit, head: ManifestInput, source: LiveSource): Promise<UnitFindings> {
    const atRest = await predict(unit, head, { source, earlier: soFar.head.in(unit.cluster) }, settings);
    const predicted = await onceStarted(unit, atRest, settings);
    soFar.head.addPredicted(unit.cluster, predicted);
    return findingsOf(unit, head, predicted, source, settings);
  }

  async function diffSinceBase({ unit, base, head }: Revisions, source: LiveSource): Promise<UnitFindings> {
    const now = await diffLive(unit, head, source);
    const atRest = await predict(unit, base, { source, earlier: soFar.base.in(unit.cluster) }, settings);
    const before = await onceStarted(unit, atRest, settings);
    soFar.base.addPredicted(unit.cluster, before);
    const { withDriftMarked, withDroppedObjects } = await import("./since-base.js");
    return withDroppedObjects(withDriftMarked(now, before, base), before, head);
  }

  const lookedUp = new LookedUp();
  try {
    for (const unit of inDependencyOrder(units)) {
      const revisions = await readRevisions(unit, workspace, settings, base);
      lookedUp.add(revisions.head.lookedUp);
      const source = await workspace.live(unit.cluster);
      if (!source) offline.push(revisions);
      else if (base === undefined) findings.push(await diffLive(unit, revisions.head, source));
      else findings.push(await diffSinceBase(revisions, source));
    }
  } catch (error) {
    throw lookedUp.maskedError(error);
  }
  if (offline.length === 0) return findings;
  const { diffRevisions } = await import("./revisions.js");
  return [...findings, ...(await diffRevisions(offline, base ?? "", settings))];
}

async function readRevisions(
  unit: Unit,
  workspace: Workspace,
  { showSecrets }: DiffSettings,
  revision: string | undefined,
): Promise<Revisions> {
  const settings = { showSecrets, masksLookups: true };
  const files = forManyObjects(unit, workspace);
  const now = await readUnit(unit, workspace, { ...settings, files, since: revision });
  const base = revision === undefined ? now : await readUnit(unit, workspace, { ...settings, revision });
  // A report is masked by the head's input, and also shows what the base rendered.
  const head = base === now ? now : { ...now, lookedUp: [...(now.lookedUp ?? []), ...(base.lookedUp ?? [])] };
  if (head.manifests.length + head.problems.length + base.manifests.length > 0) return { unit, base, head };
  const what = unit.name === undefined ? "the input" : `the source ${unit.name}`;
  throw new KubedeltaError(`${what} holds no objects`);
}

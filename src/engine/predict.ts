import type { Gate } from "../apply/gate.js";
import { type ApplySettings, diffSubjects } from "../diff/entries.js";
import { type Entry, type EntryOptions, isWrite } from "../diff/entry.js";
import { gated } from "../diff/gated.js";
import type { LiveState, Subject } from "../diff/live-state.js";
import type { Findings } from "../diff/report.js";
import type { ClusterSource } from "../live/cluster/cluster-source.js";
import { CRD_KIND } from "../object/identity.js";
import type { LiveSource } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";
import type { ResourceDiff } from "../report/diff-report.js";
import { tuneForObjects } from "../system/optimizer.js";
import { toolNamed } from "../tools/registry.js";
import type { Unit } from "../tools/unit.js";
import { admitRemovals } from "./admit-removals.js";
import { authorize, identitiesOf } from "./authorize.js";
import { crdsBesideSubjects } from "./crds-beside.js";
import { loadRulesForDiff } from "./load-rules.js";
import { requireSelected, type Survey, survey, type Target } from "./survey.js";
import { passWebhooks } from "./webhooks.js";

/** What holds for every unit of a run. */
export interface DiffSettings extends EntryOptions {
  /** Asks the real server, which takes the permission to write. */
  readonly dryRun?: "server" | undefined;
  /** The release to predict for. A `Workspace` gives it to each cluster, and this where there is none. */
  readonly kubeVersion?: string | undefined;
  readonly onProgress?: ((message: string) => void) | undefined;
}

/** A unit's survey, and the model's word on each of its objects. */
export interface Predicted extends Survey {
  readonly entries: Map<Subject, Entry>;
}

export interface UnitFindings extends Findings {
  readonly unit: Unit;
  readonly input: ManifestInput;
}

export function applySettingsOf({ namespace, owner }: Unit): ApplySettings {
  const tool = owner.tool && toolNamed(owner.tool);
  return {
    requiredNamespace: namespace,
    strict: owner.strict,
    identity: owner.identity,
    mayPruneFirst: (live) => tool?.mayPruneFirst?.(live, owner) === true,
  };
}

export async function predict(
  unit: Unit,
  input: ManifestInput,
  target: Target,
  settings: DiffSettings,
  applySettings = applySettingsOf(unit),
): Promise<Predicted> {
  await tuneForObjects(input.manifests.length);
  const surveyed = await survey(unit, input, target);
  settings.onProgress?.(`Comparing ${surveyed.state.subjects.length} objects`);
  const state = await withRules(surveyed.state);
  const entries = diffSubjects(state, surveyed.deployers, applySettings, settings);
  const removals = await admitRemovals(surveyed.removals, { ...surveyed, entries }, unit, target.source);
  return { ...surveyed, entries, removals };
}

export async function withRules(state: LiveState): Promise<LiveState> {
  return { ...state, rules: await loadRulesForDiff(state) };
}

/** Adds what only the server, its webhooks and the upgrade rules can say, and leaves out what the unit excludes. */
export async function findingsOf(
  unit: Unit,
  input: ManifestInput,
  predicted: Predicted,
  source: LiveSource,
  settings: DiffSettings,
): Promise<UnitFindings> {
  return gated(await ungatedFindingsOf(unit, input, predicted, source, settings), gateOf(predicted));
}

export function gateOf({ deployers }: Pick<Survey, "deployers">): Gate | undefined {
  return [...deployers.rollouts.values()].find(({ gate }) => gate)?.gate;
}

export async function ungatedFindingsOf(
  unit: Unit,
  input: ManifestInput,
  predicted: Predicted,
  source: LiveSource,
  settings: DiffSettings,
): Promise<UnitFindings> {
  requireSelected(unit, predicted);
  const { hidden } = predicted.selected;
  const entries = new Map([...predicted.entries].filter(([subject]) => !hidden.has(subject.manifest)));
  if (settings.dryRun) {
    const { dryRunAll } = await import("./dry-run.js");
    await dryRunAll(entries, source as ClusterSource, unit.owner.strict, settings);
  }
  const completed = await completeEntries(entries, predicted, unit, source);
  const warnings = [...(input.warnings ?? []), ...completed.warnings];
  return { ...predicted, unit, input, name: unit.name, entries, removals: completed.removals, warnings };
}

/** Adds what the deployer's rights and the webhooks make of each write, and the verdicts on CRDs. */
export async function completeEntries(
  entries: Map<Subject, Entry>,
  surveyed: Pick<Survey, "state" | "deployers" | "removals">,
  unit: Unit,
  source: LiveSource,
): Promise<Pick<Findings, "removals" | "warnings">> {
  const authorized = await authorize(entries, surveyed, unit, source);
  const written = [...entries.values()].filter(isWrite).map(({ comparison }) => comparison?.prediction.object);
  const changed = [
    ...surveyed.state.earlier.map(({ object }) => object),
    ...written.filter((one) => one !== undefined),
  ];
  const [user, other] = identitiesOf(surveyed, unit).keys();
  const context = { removals: authorized.removals, changed, user: other ? undefined : user };
  const { removals, warnings } = await passWebhooks(entries, source, context);
  const crds = [...entries].filter(([, { resource }]) => isChangingCrd(resource));
  const otherCrds = crds.length > 0 ? await crdsBesideSubjects([...entries.keys()], source) : [];
  for (const [subject, entry] of crds) {
    const { withUpgrade } = await import("./crd-upgrades.js");
    const resource = await withUpgrade(entry.resource, subject, source.info.serverVersion, otherCrds);
    entries.set(subject, { ...entry, resource });
  }
  return { removals, warnings: [...authorized.warnings, ...warnings] };
}

function isChangingCrd({ apiVersion, kind, action }: ResourceDiff): boolean {
  const isCrd = apiVersion === CRD_KIND.apiVersion && kind === CRD_KIND.kind;
  return isCrd && action !== "unchanged" && action !== "unchecked";
}

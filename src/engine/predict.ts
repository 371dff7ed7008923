import { type DiffSettings, diffSubjects } from "../diff/entries.js";
import type { Entry } from "../diff/entry.js";
import type { Subject } from "../diff/live-state.js";
import type { Findings } from "../diff/report.js";
import type { ClusterSource } from "../live/cluster/cluster-source.js";
import { CRD_KIND } from "../object/identity.js";
import type { LiveSource } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";
import { loadRulesForDiff } from "./load-rules.js";
import { type Survey, type SurveyOptions, survey } from "./survey.js";
import { noteWebhooks } from "./webhooks.js";

export interface SourceSettings extends SurveyOptions, DiffSettings {
  readonly maySelectNothing?: boolean | undefined;
  readonly dryRun?: "server" | undefined;
  readonly onProgress?: ((message: string) => void) | undefined;
}

/** The model's word on each object of one input. */
export async function predict(
  input: ManifestInput,
  source: LiveSource,
  settings: SourceSettings,
): Promise<{ surveyed: Survey; entries: Map<Subject, Entry> }> {
  const surveyed = await survey(input, source, settings);
  const state = { ...surveyed.state, rules: await loadRulesForDiff(surveyed.state) };
  settings.onProgress?.(`Comparing ${state.subjects.length} objects`);
  return { surveyed, entries: diffSubjects(state, surveyed.deployments, settings) };
}

/** The same, with what only the server, its webhooks and the upgrade rules can add. */
export async function diffSource(
  input: ManifestInput,
  source: LiveSource,
  settings: SourceSettings,
): Promise<Findings> {
  const { surveyed, entries } = await predict(input, source, settings);
  for (const subject of entries.keys()) if (surveyed.selection.hidden.has(subject.manifest)) entries.delete(subject);
  if (settings.dryRun) await (await import("./dry-run.js")).dryRunAll(entries, source as ClusterSource, settings);
  const warnings = await completeEntries(entries, source);
  return { ...surveyed, entries, warnings: [...(input.warnings ?? []), ...warnings] };
}

/** Adds the notes on webhooks and the verdicts on CRDs. Gives warnings. */
export async function completeEntries(entries: Map<Subject, Entry>, source: LiveSource): Promise<string[]> {
  const warnings = await noteWebhooks(entries, source);
  for (const [subject, entry] of entries) {
    const { apiVersion, kind, action } = entry.resource;
    if (
      apiVersion !== CRD_KIND.apiVersion ||
      kind !== CRD_KIND.kind ||
      action === "unchanged" ||
      action === "unchecked"
    )
      continue;
    // The code that judges upgrades is loaded only when a CRD would change.
    entries.set(subject, {
      ...entry,
      resource: await (await import("./crd-upgrades.js")).withUpgrade(
        entry.resource,
        subject,
        source.info.serverVersion,
      ),
    });
  }
  return warnings;
}

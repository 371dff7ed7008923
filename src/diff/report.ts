import type { InputProblem } from "../object/manifest.js";
import type { Action, DiffReport, ResourceDiff } from "../report/diff-report.js";
import { FACTS_VERSION } from "../schema/builtin/index.js";
import { type DiffSettings, diffSubjects } from "./entries.js";
import type { LiveState } from "./live-state.js";
import type { Selection } from "./select.js";
import { differsFromFacts } from "./types.js";

export interface ReportSettings extends DiffSettings {
  readonly selection: Selection;
  readonly problems: readonly InputProblem[];
  /** In RFC 3339. */
  readonly now: string;
}

export function buildDiffReport(state: LiveState, settings: ReportSettings): DiffReport {
  const { selection, problems, now } = settings;
  const bySubject = diffSubjects(state, settings);
  const entries = state.subjects.flatMap((subject) =>
    selection.hidden.has(subject.manifest) ? [] : (bySubject.get(subject) ?? []),
  );
  const resources = entries.map(({ resource }) => resource);
  const { type, name, serverVersion, capturedAt } = state.info;
  return {
    schemaVersion: 1,
    command: "diff",
    generatedAt: now,
    against: { type, name, ...(serverVersion && { serverVersion }), ...(capturedAt && { capturedAt }) },
    summary: {
      ...countActions(resources),
      normalized: entries.reduce((sum, { normalized }) => sum + normalized, 0),
      excluded: selection.excluded,
    },
    resources,
    errors: problems,
    warnings: [
      ...warningsAbout(state),
      ...selection.unmatched.map((name) => `--exclude ${name} matches no object of the input.`),
    ],
  };
}

function countActions(resources: readonly ResourceDiff[]): Record<Action, number> {
  const counts = { unchanged: 0, create: 0, update: 0, recreate: 0, delete: 0, rejected: 0, unchecked: 0 };
  for (const { action } of resources) counts[action]++;
  return counts;
}

function warningsAbout({ info }: LiveState): string[] {
  const warnings: string[] = [];
  if (differsFromFacts(info.serverVersion)) {
    warnings.push(
      `The server is ${info.serverVersion}, and the facts about built-in kinds are from ${FACTS_VERSION}: defaults and validation may differ.`,
    );
  }
  if (info.managedFieldsStripped) {
    warnings.push(
      `${info.name} has no managedFields, so the applier and drift are not known: export it with --show-managed-fields.`,
    );
  }
  return warnings;
}

import { type Examined, examinerOf, type NotChecked } from "../../lint/examine.js";
import { describeObject, type FindingContext, findingOf } from "../../lint/findings.js";
import type { Flaw } from "../../lint/flaw.js";
import { editGuards } from "../../manifests/kustomize/file-use.js";
import type { Edit } from "../../object/edit.js";
import { KubedeltaError } from "../../object/errors.js";
import type { InputProblem, Manifest } from "../../object/manifest.js";
import type { LintFinding, LintReport, UncheckedObject } from "../../report/lint-report.js";
import { FACTS_VERSION } from "../../schema/builtin/index.js";
import { sha256 } from "../../system/sha256.js";
import { withoutBlanks } from "../options/blanks.js";
import type { InputOptions } from "../options/input.js";
import { type FixResult, fixSource } from "./fix.js";
import { type LintSource, readLintSources } from "./input.js";

/** The flags of `kubedelta lint`. */
export interface LintOptions extends InputOptions {
  /** Rewrites the files. For `-`, use `lintFilter`. */
  readonly fix?: boolean | undefined;
}

/**
 * Finds what the server would erase, respell or refuse to merge. It reads no cluster.
 * @throws KubedeltaError when the options make no sense, or the input is empty.
 */
export async function lint(given: LintOptions): Promise<LintReport> {
  const options = withoutBlanks(given);
  if (options.fix && options.files?.includes("-"))
    throw new KubedeltaError("standard input cannot be fixed in place: use lintFilter");
  const sources = await readLintSources(options, undefined);
  if (sources.every(({ input }) => input.manifests.length + input.problems.length === 0))
    throw new KubedeltaError("the input holds no objects");
  const { report } = await lintSources(sources, options);
  return report;
}

/** `lint --fix -`, with `input` as standard input. What cannot be read or fixed comes out as it went in. */
export async function lintFilter(
  input: Uint8Array,
  given: InputOptions = {},
): Promise<{ readonly output: Uint8Array; readonly report: LintReport }> {
  const options = withoutBlanks(given);
  const sources = await readLintSources({ ...options, files: ["-", ...(options.files ?? [])] }, input);
  const { report, output = input } = await lintSources(sources, { ...options, fix: true });
  return { output, report };
}

interface ExaminedManifest {
  readonly manifest: Manifest;
  readonly outcome: Examined | NotChecked;
}

type SourceResult = Pick<LintReport, "findings" | "fixed" | "unchecked">;

async function lintSources(
  sources: readonly LintSource[],
  { fix = false, namespace }: LintOptions,
): Promise<{ report: LintReport; output: Uint8Array | undefined }> {
  const objects = sources.flatMap(({ input }) => input.manifests.map(({ object }) => object));
  const examine = examinerOf(objects);
  const guardOf = editGuards();
  const results: SourceResult[] = [];
  const errors: InputProblem[] = sources.flatMap(({ input }) => input.problems);
  let output: Uint8Array | undefined;

  for (const source of sources) {
    const examined = source.input.manifests.map((manifest) => ({ manifest, outcome: examine(manifest.object) }));
    const fixes = await fixSource(source, editsOf(examined), { write: fix, guardOf });
    if (fixes.problem) errors.push(fixes.problem);
    if (source.target?.isStdin) output = fixes.result?.bytes;
    results.push(resultOf(examined, fixes, { namespace, hash: sha256 }));
  }
  const unchecked = results.flatMap((result) => result.unchecked);
  const report: LintReport = {
    schemaVersion: 1,
    command: "lint",
    kubernetes: FACTS_VERSION,
    checked: objects.length - unchecked.length,
    findings: results.flatMap((result) => result.findings),
    fixed: results.flatMap((result) => result.fixed),
    unchecked,
    errors,
    warnings: sources.flatMap(({ input }) => input.warnings ?? []),
  };
  return { report, output };
}

function editsOf(examined: readonly ExaminedManifest[]): Map<Edit, Manifest> {
  const edits = new Map<Edit, Manifest>();
  for (const { manifest, outcome } of examined) {
    if ("cause" in outcome) continue;
    for (const { edit } of outcome.flaws) {
      if (edit) edits.set(edit, manifest);
    }
  }
  return edits;
}

/** What was fixed is reported at its line before the fix, and the rest at its line after. */
function resultOf(examined: readonly ExaminedManifest[], fixes: FixResult, context: FindingContext): SourceResult {
  const all: LintFinding[] = [];
  const unchecked: UncheckedObject[] = [];
  for (const [index, { manifest, outcome }] of examined.entries()) {
    const edited = fixes.result?.manifests[index] ?? manifest;
    const moved = { ...edited, object: manifest.object };
    if ("cause" in outcome) {
      unchecked.push({ ...describeObject(moved), ...outcome });
      continue;
    }
    const findings = outcome.flaws
      .map((flaw) => withoutDeclinedEdit(flaw, fixes))
      .map((flaw) => findingOf(flaw, flaw.edit ? manifest : moved, outcome.type, context))
      .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    for (const finding of findings) all.push(finding);
  }
  if (!fixes.result) return { findings: all, fixed: [], unchecked };
  return { findings: all.filter(({ fixable }) => !fixable), fixed: all.filter(({ fixable }) => fixable), unchecked };
}

function withoutDeclinedEdit(flaw: Flaw, { declined }: FixResult): Flaw {
  const whyNotFixable = flaw.edit && declined.get(flaw.edit);
  return whyNotFixable ? { ...flaw, edit: undefined, whyNotFixable } : flaw;
}

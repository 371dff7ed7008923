import type { InputOptions } from "../../engine/input.js";
import { examinerOf } from "../../lint/examine.js";
import { describeObject, findingOf, type Wording } from "../../lint/findings.js";
import { editGuards } from "../../manifests/kustomize/file-use.js";
import { KubedeltaError } from "../../object/errors.js";
import type { InputProblem } from "../../object/manifest.js";
import type { LintFinding, LintReport, UncheckedObject } from "../../report/lint-report.js";
import { FACTS_VERSION } from "../../schema/builtin/index.js";
import { sha256 } from "../../system/sha256.js";
import { withoutBlanks } from "../blank-options.js";
import { fixSource } from "./fix.js";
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
  return (await lintSources(sources, options)).report;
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

async function lintSources(
  sources: readonly LintSource[],
  { fix = false, namespace }: LintOptions,
): Promise<{ report: LintReport; output: Uint8Array | undefined }> {
  const objects = sources.flatMap(({ input }) => input.manifests.map(({ object }) => object));
  const examine = examinerOf(objects);
  const wording: Wording = { namespace, hash: sha256 };
  const findings: LintFinding[] = [];
  const fixed: LintFinding[] = [];
  const unchecked: UncheckedObject[] = [];
  const problems: InputProblem[] = sources.flatMap(({ input }) => input.problems);
  const guardOf = editGuards();
  let output: Uint8Array | undefined;

  for (const source of sources) {
    const examined = source.input.manifests.map((manifest) => ({ manifest, outcome: examine(manifest.object) }));
    const edits = examined.flatMap(({ manifest, outcome }) =>
      "flaws" in outcome ? outcome.flaws.flatMap(({ edit }) => (edit ? [[edit, manifest] as const] : [])) : [],
    );
    const { declined, result, problem } = await fixSource(source, new Map(edits), { write: fix, guardOf });
    if (problem) problems.push(problem);
    if (source.target?.isStdin) output = result?.bytes;
    for (const [index, { manifest, outcome }] of examined.entries()) {
      const moved = { ...(result?.manifests[index] ?? manifest), object: manifest.object };
      if ("cause" in outcome) {
        unchecked.push({ ...describeObject(moved), ...outcome });
        continue;
      }
      const own = outcome.flaws.map((flaw) => {
        const whyNotFixable = flaw.edit && declined.get(flaw.edit);
        const settled = whyNotFixable ? { ...flaw, edit: undefined, whyNotFixable } : flaw;
        return findingOf(settled, settled.edit ? manifest : moved, outcome.type, wording);
      });
      for (const finding of own.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)))
        (result && finding.fixable ? fixed : findings).push(finding);
    }
  }
  const checked = objects.length - unchecked.length;
  return {
    report: {
      schemaVersion: 1,
      command: "lint",
      kubernetes: FACTS_VERSION,
      checked,
      findings,
      fixed,
      unchecked,
      errors: problems,
      warnings: sources.flatMap(({ input }) => input.warnings ?? []),
    },
    output,
  };
}

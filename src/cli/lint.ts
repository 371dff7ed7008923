import type { Command } from "commander";
import type { InputOptions } from "../commands/options/input.js";
import { messageOf } from "../object/errors.js";
import { inert } from "../render/text/inert.js";
import type { RenderOptions } from "../render/text/style.js";
import { type LintReport, lintExitCode } from "../report/lint-report.js";
import { readStandardInput } from "../system/read-bytes.js";
import { addInputFlags, addOutputFlags, type InputFlags, inputOptions } from "./flags.js";
import { isReviewFormat, REVIEW_FORMATS, renderAs } from "./formats.js";
import { ifHeapRunsOut } from "./out-of-memory.js";
import { type ColorChoice, printProblems, renderOptions, writeOutput } from "./terminal.js";

const FORMATS = ["text", ...REVIEW_FORMATS, "argocd", "flux"] as const;

interface LintFlags extends InputFlags {
  readonly fix?: boolean;
  readonly ignoreMissingSchemas?: boolean;
  readonly output: (typeof FORMATS)[number];
  readonly color: ColorChoice;
}

const MORE_HELP = `
Examples:
  kubedelta lint -R manifests/ crds/
  kubedelta lint --fix crds/
  generate-crds | kubedelta lint --fix - > crds.yaml
  kubedelta lint --chart ./operator --release operator -o argocd

Exit codes:
  0  no finding is left; always, for --fix with - as its only input
  1  a finding, of any severity
  2  something could not be read, checked or written`;

export function addLintCommand(program: Command): void {
  const command = program
    .command("lint")
    .summary("find and fix what shows as a difference for ever")
    .description(
      "Finds values that the server erases or respells, misspelt fields and duplicate list keys. It needs no cluster.",
    )
    .addHelpText("after", MORE_HELP)
    .action(runLint);
  addInputFlags(command, "the namespace of manifests that state none")
    .optionsGroup("Lint:")
    .option("--fix", "make the edits that leave the stored object the same; filters - to standard output")
    .option("--ignore-missing-schemas", "name the objects whose kind has no schema, but do not exit 2 for them");
  addOutputFlags(command, FORMATS, "the report, or a tool's ignore rules");
}

async function runLint(paths: string[], flags: LintFlags, command: Command): Promise<void> {
  const input = inputOptions(flags, paths);
  const { files = [], kustomize = [] } = input;
  const usesHelm = input.chart !== undefined || input.release !== undefined;
  const sources = files.length + kustomize.length + (usesHelm ? 1 : 0);
  if (sources === 0) command.error("error: no manifests given. Name a file, a directory, or - for standard input");
  if (flags.fix && files.includes("-")) return runFilter(input, flags, sources === 1);

  if (flags.fix) ifHeapRunsOut(() => "Some files may be fixed already, and each is whole. Run it again for the rest.");
  const { lint } = await import("../commands/lint/lint.js");
  const report = await lint({ ...input, fix: flags.fix });
  process.exitCode = lintExitCode(report, flags);
  if (flags.output !== "json") printProblems(report.errors);
  await writeOutput(await render(report, flags, renderOptions(flags.color)));
  await printAdvice(report, flags);
}

/** Standard output carries the manifests, whatever happens, and the report goes to standard error. */
async function runFilter(input: InputOptions, flags: LintFlags, alone: boolean): Promise<void> {
  ifHeapRunsOut(() => "The manifests were not passed on to standard output.");
  let bytes: Uint8Array = await readStandardInput();
  try {
    const { lintFilter } = await import("../commands/lint/lint.js");
    const { output, report } = await lintFilter(bytes, input);
    bytes = output;
    if (!alone) process.exitCode = lintExitCode(report, flags);
    if (flags.output !== "json") printProblems(report.errors);
    // A build log has no use for what went well.
    const isQuiet = flags.output === "text" && report.findings.length + report.unchecked.length === 0;
    const shown = flags.output === "text" ? { ...report, fixed: [] } : report;
    const pieces = isQuiet ? [] : await render(shown, flags, {});
    for (const piece of pieces) process.stderr.write(piece);
  } catch (error) {
    process.stderr.write(`error: ${inert(messageOf(error))}\n`);
    if (!alone) process.exitCode = 2;
  }
  await new Promise((resolve) => process.stdout.write(bytes, resolve));
}

async function render(report: LintReport, { output }: LintFlags, style: RenderOptions): Promise<Iterable<string>> {
  if (isReviewFormat(output)) return renderAs(report, output);
  if (output === "text") {
    const { renderLintText } = await import("../render/lint/text.js");
    return renderLintText(report, style);
  }
  const { renderArgoCdRules, renderFluxRules } = await import("../render/lint/ignore-rules.js");
  return [output === "argocd" ? renderArgoCdRules(report) : renderFluxRules(report)];
}

async function printAdvice(report: LintReport, { output, ignoreMissingSchemas }: LintFlags): Promise<void> {
  for (const warning of report.warnings) process.stderr.write(`warning: ${inert(warning)}\n`);
  if (isReviewFormat(output)) return;
  const errors = report.findings.filter(({ severity }) => severity === "error");
  if (output !== "text" && errors.length + report.unchecked.length > 0) {
    const { renderLintText } = await import("../render/lint/text.js");
    process.stderr.write(
      ["No rule covers these:\n\n", ...renderLintText({ ...report, findings: errors, fixed: [] })].join(""),
    );
  }
  if (!ignoreMissingSchemas && report.unchecked.some(({ cause }) => cause === "no-schema"))
    process.stderr.write("Add the missing CRDs to the input, or pass --ignore-missing-schemas.\n");
}

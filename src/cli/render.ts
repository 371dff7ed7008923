import type { Command } from "commander";
import { KubedeltaError, refuseIf } from "../object/errors.js";
import type { Report } from "../report/report.js";
import { addOutputFlags } from "./flags.js";
import { type OutputFormat, REVIEW_FORMATS, renderReport } from "./formats.js";
import { exitCodeUnder, failOnOption } from "./gate-flags.js";
import { type ColorChoice, printProblems, writeOutput } from "./terminal.js";

interface RenderFlags {
  readonly output: OutputFormat;
  readonly color: ColorChoice;
  readonly all?: boolean;
  readonly verbose?: boolean;
  readonly explain?: boolean;
  readonly exitCode?: boolean;
  readonly failOn?: readonly string[];
}

const MORE_HELP = `
Examples:
  kubedelta diff -R manifests/ --include-objects -o json > report.json
  kubedelta render report.json -o markdown > comment.md
  kubedelta render report.json -o html > review.html
  kubedelta render shard-*.json --exit-code

Without --exit-code, it exits with 0 whatever the report says. It exits with 2
when a report cannot be read, or a shard is missing or repeated.`;

export function addRenderCommand(program: Command): void {
  const command = program
    .command("render")
    .summary("show a saved JSON report in another format")
    .description(
      "Shows a report that plan, diff, upgrade, status or lint saved with -o json, or joins those of plan --shard. It needs no cluster.",
    )
    .argument("<REPORT...>", "the file, - for standard input, or the file of each shard")
    .addHelpText("after", MORE_HELP);
  addOutputFlags(command, ["text", "unified", ...REVIEW_FORMATS])
    .option("--all", "in the text, also show what is left out for brevity")
    .option("--verbose", "list every object with all its changes, or every finding of an upgrade")
    .option("--explain", "list the differences that a diff or a plan saved with --explain")
    .option("--exit-code", "exit as the plan or diff did")
    .addOption(failOnOption().implies({ exitCode: true }))
    .action(runRender);
}

async function runRender(files: [string, ...string[]], flags: RenderFlags): Promise<void> {
  const { output, color, all, verbose = all, explain = all } = flags;
  const { readSavedReports } = await import("../commands/render/saved-report.js");
  const report = await readSavedReports(files);
  refuseIf(
    output === "unified" && lacksObjects(report),
    "-o unified needs a report that diff or plan saved with --include-objects",
  );
  if (flags.exitCode) process.exitCode = exitCodeOf(report, flags);
  if (output === "text" && "errors" in report) printProblems(report.errors);
  await writeOutput(await renderReport(report, { output, color, explain, verbose }));
}

function lacksObjects(report: Report): boolean {
  if (report.command !== "diff" && report.command !== "plan") return true;
  return report.resources.some(({ action, live }) => action === "update" && !live);
}

function exitCodeOf(report: Report, flags: RenderFlags): number {
  if (report.command === "plan" || report.command === "diff") return exitCodeUnder(report, flags);
  throw new KubedeltaError(`--exit-code needs a report of plan or diff, and this one is of ${report.command}`);
}

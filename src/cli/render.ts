import type { Command } from "commander";
import { KubedeltaError } from "../object/errors.js";
import type { Report } from "../report/report.js";
import { addOutputFlags } from "./flags.js";
import { isReviewFormat, REVIEW_FORMATS, type ReviewFormat, renderAs } from "./formats.js";
import { type ColorChoice, printProblems, renderOptions, writeOutput } from "./terminal.js";

interface RenderFlags {
  readonly output: "text" | "unified" | ReviewFormat;
  readonly color: ColorChoice;
  readonly all?: boolean;
}

const MORE_HELP = `
Examples:
  kubedelta diff -R manifests/ --include-objects -o json > report.json
  kubedelta render report.json -o markdown > comment.md
  kubedelta render report.json -o html > review.html

It exits with 0 whatever the report says, and with 2 when it cannot be read.`;

export function addRenderCommand(program: Command): void {
  const command = program
    .command("render")
    .summary("show a saved JSON report in another format")
    .description("Shows a report that diff, upgrade, status or lint saved with -o json. It needs no cluster.")
    .argument("<REPORT>", "the file, or - for standard input")
    .addHelpText("after", MORE_HELP);
  addOutputFlags(command, ["text", "unified", ...REVIEW_FORMATS])
    .option("--all", "in the text, also show what is left out for brevity")
    .action(async (file: string, flags: RenderFlags) => {
      const report = await (await import("../commands/render/saved-report.js")).readSavedReport(file);
      if (flags.output === "text" && "errors" in report) printProblems(report.errors);
      await writeOutput(await render(report, flags));
    });
}

async function render(report: Report, { output, color, all }: RenderFlags): Promise<Iterable<string>> {
  if (isReviewFormat(output)) return renderAs(report, output);
  const options = renderOptions(color);
  if (output === "unified") {
    if (report.command !== "diff" || report.resources.some(({ action, live }) => action === "update" && !live)) {
      throw new KubedeltaError("-o unified needs a report that diff saved with --include-objects");
    }
    return (await import("../render/diff/unified.js")).renderDiffUnified(report, options);
  }
  switch (report.command) {
    case "diff":
      return (await import("../render/diff/text.js")).renderDiffText(report, { ...options, explain: all });
    case "upgrade":
      return (await import("../render/upgrade/text.js")).renderUpgradeText(report, { ...options, all });
    case "status":
      return (await import("../render/status/text.js")).renderStatusText(report, options);
    case "lint":
      return (await import("../render/lint/text.js")).renderLintText(report, options);
  }
}

import type { Report } from "../report/report.js";
import { type ColorChoice, renderOptions } from "./terminal.js";
import { VERSION } from "./version.js";

/** The formats that every report has besides its own text. */
export const REVIEW_FORMATS = ["json", "html", "markdown", "sarif", "github", "junit"] as const;
export type ReviewFormat = (typeof REVIEW_FORMATS)[number];

export type OutputFormat = "text" | "unified" | ReviewFormat;

export interface OutputChoice {
  readonly output: OutputFormat;
  readonly color: ColorChoice;
  /** The text also shows what is left out for brevity. */
  readonly explain?: boolean | undefined;
  /** The text and the comment of a diff or a plan list each object with all its changes. */
  readonly verbose?: boolean | undefined;
}

/** Any report in any format. Only a diff and a plan have a unified form, which needs `includeObjects`. */
export async function renderReport(report: Report, choice: OutputChoice): Promise<Iterable<string>> {
  const { output, color, explain, verbose } = choice;
  if (isReviewFormat(output)) return renderAs(report, output, verbose);
  const options = renderOptions(color);
  switch (report.command) {
    case "plan":
      if (output === "unified") return (await import("../render/plan/unified.js")).renderPlanUnified(report, options);
      return (await import("../render/plan/text.js")).renderPlanText(report, { ...options, explain, verbose });
    case "diff":
      if (output === "unified") return (await import("../render/diff/unified.js")).renderDiffUnified(report, options);
      return (await import("../render/diff/text.js")).renderDiffText(report, { ...options, explain, verbose });
    case "upgrade":
      return (await import("../render/upgrade/text.js")).renderUpgradeText(report, {
        ...options,
        all: explain || verbose,
      });
    case "status":
      return (await import("../render/status/text.js")).renderStatusText(report, options);
    case "lint":
      return (await import("../render/lint/text.js")).renderLintText(report, options);
  }
}

export function isReviewFormat(format: string): format is ReviewFormat {
  return REVIEW_FORMATS.some((known) => known === format);
}

export async function renderAs(report: Report, format: ReviewFormat, verbose?: boolean): Promise<Iterable<string>> {
  switch (format) {
    case "json":
      return (await import("../render/formats/json.js")).renderJson(report);
    case "html":
      return (await import("../render/formats/html/index.js")).renderHtml({ reports: [report] });
    case "markdown":
      return [(await import("../render/formats/markdown.js")).renderMarkdown(report, { verbose })];
    case "github":
      return [(await import("../render/formats/github.js")).renderGithub(report)];
    case "junit":
      return (await import("../render/formats/junit.js")).renderJunit(report);
    case "sarif": {
      const [{ renderSarif }, { sha256 }] = await Promise.all([
        import("../render/formats/sarif.js"),
        import("../system/sha256.js"),
      ]);
      return renderSarif(report, { version: VERSION, hash: sha256 });
    }
  }
}

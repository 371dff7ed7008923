import type { Report } from "../report/report.js";
import { VERSION } from "./version.js";

/** The formats that every report has besides its own text. */
export const REVIEW_FORMATS = ["json", "html", "markdown", "sarif", "github", "junit"] as const;
export type ReviewFormat = (typeof REVIEW_FORMATS)[number];

export function isReviewFormat(format: string): format is ReviewFormat {
  return REVIEW_FORMATS.some((known) => known === format);
}

export async function renderAs(report: Report, format: ReviewFormat): Promise<Iterable<string>> {
  switch (format) {
    case "json":
      return (await import("../render/formats/json.js")).renderJson(report);
    case "html":
      return (await import("../render/formats/html/index.js")).renderHtml({ reports: [report] });
    case "markdown":
      return [(await import("../render/formats/markdown.js")).renderMarkdown(report)];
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

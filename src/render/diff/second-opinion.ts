import { describeRef } from "../../object/identity.js";
import type { SecondOpinion } from "../../report/diff-report.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits, type Style } from "../text/style.js";
import { wrapText } from "../text/wrap.js";

const MAX_PATHS = 8;

/** What a GitOps tool reports, and each object on which the prediction differs from that. */
export function secondOpinionLines(opinion: SecondOpinion, style: Style): string[] {
  const { colors } = style;
  const { disagreements } = opinion;
  const claim = inert(claimOf(opinion));
  if (disagreements.length === 0) return [colors.dim(claim)];
  return [
    `${colors.bold(claim)} The prediction differs for ${countOf(disagreements.length, "object")}:`,
    ...disagreements.flatMap((disagreement) => disagreementLines(disagreement, style)),
  ];
}

function disagreementLines(disagreement: SecondOpinion["disagreements"][number], { colors, width }: Style): string[] {
  const { type, message, paths } = disagreement;
  const paint = type === "missed" ? colors.yellow : colors.cyan;
  const heading = paint(`! ${inert(describeRef(disagreement))}`);
  const more = paths.length - MAX_PATHS;
  return [
    `  ${heading}`,
    ...wrapText(inert(message), width, "      "),
    ...paths.slice(0, MAX_PATHS).map((path) => `        ${inert(path)}`),
    ...(more > 0 ? [colors.dim(`        and ${groupDigits(more)} more`)] : []),
  ];
}

/** `Application argocd/shop reports Synced at 1a2b3c4d.` */
export function claimOf({ owner, status, revision }: SecondOpinion): string {
  const short = revision?.replace(/\b([0-9a-f]{8})[0-9a-f]{32,56}\b/g, "$1");
  return `${owner} reports ${status}${short ? ` at ${short}` : ""}.`;
}

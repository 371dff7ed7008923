import { groupBy } from "../../object/collections.js";
import type { UpgradeSummary } from "../../report/diff-report.js";
import type { Place, UpgradeFinding, Verdict } from "../../report/upgrade-report.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits, type Style } from "../text/style.js";

export const LOOKS = {
  breaking: ["✗", "red"],
  caution: ["!", "yellow"],
  safe: ["✓", "green"],
} as const satisfies Record<Verdict, unknown>;
const MAX_BREAKS = 5;

/** `v1, v2 spec.size`, for each path. The CRD as a whole has none. */
export function describePlaces(places: readonly Place[]): string[] {
  return [...groupBy(places, ({ path }) => path)]
    .map(([path, same]) => inert(`${same.map(({ version }) => version).join(", ")} ${path}`.trim()))
    .filter(Boolean);
}

/** The verdict under a CRD's heading in a diff. */
export function upgradeLines({ verdict, counts, breaking }: UpgradeSummary, { colors }: Style, all = false): string[] {
  const counted = [
    counts.breaking > 0 && `${groupDigits(counts.breaking)} breaking`,
    counts.caution > 0 && countOf(counts.caution, "caution"),
  ].filter(Boolean);
  const breaks = (all ? breaking : breaking.slice(0, MAX_BREAKS)).map((finding) => {
    const remark = finding.approval ? `approved: ${finding.approval.reason}` : finding.fingerprint;
    return `      ${colors.red("✗")} ${describeBreak(finding)}  ${colors.dim(inert(remark))}`;
  });
  const rest = breaking.length - breaks.length;
  const [, color] = LOOKS[verdict];
  const heading = colors[color](`upgrade: ${verdict}`);
  const details = counted.length > 0 ? ` (${counted.join(", ")})` : "";
  return [
    `    ${heading}${details}`,
    ...breaks,
    ...(rest > 0 ? [colors.dim(`      and ${groupDigits(rest)} more`)] : []),
  ];
}

function describeBreak({ places, message }: UpgradeFinding): string {
  const [first, ...others] = describePlaces(places);
  if (!first || message.startsWith(`${first} `)) return inert(message);
  const more = others.length > 0 ? ` and ${countOf(others.length, "more place")}` : "";
  return `${first}${more}: ${inert(message)}`;
}

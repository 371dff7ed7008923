import { groupBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import type { AffectedObject, CrdUpgrade, Impact, UpgradeReport } from "../../report/upgrade-report.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits } from "../text/style.js";
import { describeLocation } from "../text/summary-text.js";
import { wrapText } from "../text/wrap.js";
import { INDENT, type UpgradeStyle } from "./finding.js";

type Effect = AffectedObject["effects"][number];

export const EFFECTS: Readonly<Record<Effect, readonly [label: string, meaning: string]>> = {
  frozen: ["frozen", "every update is refused, even the removal of a finalizer"],
  "loses-data": ["losing data", "stored values are dropped"],
  "version-gone": ["on a lost version", "whatever writes at that version gets a 404"],
  "not-applicable": ["not applicable", "server-side apply fails for every manager"],
  "not-restorable": ["not restorable", "creating it again, as a restore does, is refused"],
  changed: ["changed", "it reads back with other values"],
};
const MAX_OBJECTS = 10;
const MAX_DETAILS = 2;

/** The existing objects that are hit, and those that could not be checked. */
export function impactLines({ crds }: UpgradeReport, style: UpgradeStyle): string[] {
  const { colors, width } = style;
  const hit = crds.flatMap((crd) => (crd.impact ? crdLines(crd, crd.impact, style) : []));
  const gaps = crds.flatMap(({ name, impact }) => (impact?.unchecked ?? []).map((reason) => ({ name, reason })));
  const unchecked = [...groupBy(gaps, ({ reason }) => reason)].flatMap(([reason, same]) => {
    const subject = same.length > 1 ? countOf(same.length, "CRD") : same[0].name;
    return wrapText(inert(`Not all objects of ${subject} were checked: ${reason}`), width, "  ", `${colors.red("?")} `);
  });
  return [...hit, ...unchecked];
}

function crdLines({ name }: CrdUpgrade, impact: Impact, style: UpgradeStyle): string[] {
  const { colors, all } = style;
  const { checked, affectedCount, affected, effectCounts, lostVersions } = impact;
  if (affectedCount + lostVersions.length === 0) return [];
  const shown = all ? affected : affected.slice(0, MAX_OBJECTS);
  const counts = Object.entries(EFFECTS).flatMap(([effect, [label, meaning]]) => {
    const count = effectCounts[effect as Effect];
    return count ? `${INDENT}${groupDigits(count)} ${label}${colors.dim(`: ${meaning}`)}` : [];
  });
  const rest = affectedCount - shown.length;
  return [
    `${colors.red("✗")} ${colors.bold(inert(name))}: ${groupDigits(affectedCount)} of ${countOf(checked, "object")} affected`,
    ...lostVersions.map((version) => `${INDENT}${inert(version)} goes away, but is still in use`),
    ...counts,
    ...shown.flatMap((object) => objectLines(object, style)),
    ...(rest > 0 ? [INDENT + colors.dim(`and ${groupDigits(rest)} more`)] : []),
  ];
}

function objectLines(object: AffectedObject, { colors, width, all }: UpgradeStyle): string[] {
  const { effects, details } = object;
  const labels = effects.map((effect) => EFFECTS[effect][0]);
  if (effects.includes("not-restorable") && !effects.includes("frozen")) labels.push("still updatable");
  const shown = all ? details : details.slice(0, MAX_DETAILS);
  const margin = `${INDENT}  `;
  const name = colors.cyan(inert(describeRef(object)));
  const location = colors.dim(describeLocation(object));
  return [
    `${INDENT}${name}  ${labels.join(", ")}  ${location}`.trimEnd(),
    ...shown.flatMap(({ message }) => wrapText(inert(message), width, `${margin}  `, margin)),
    ...(details.length > shown.length ? [`${margin}…`] : []),
  ];
}

/** One sentence, which never says "none" of what was not looked at. */
export function impactSentence({ crds, objectSources }: UpgradeReport): string {
  const impacts = crds.flatMap(({ impact }) => impact ?? []);
  if (objectSources.length === 0) {
    const breaks = crds.some(({ findings }) =>
      findings.some(({ verdict, proof }) => verdict === "breaking" || proof === "undecided"),
    );
    return breaks ? "Existing objects were not checked: add --impact, --live or --objects." : "";
  }
  if (impacts.length === 0) return "";
  const sum = (count: (impact: Impact) => number): number => impacts.reduce((total, each) => total + count(each), 0);
  const checked = sum((impact) => impact.checked);
  const affected = sum((impact) => impact.affectedCount);
  const place = inert(objectSources.join(" and "));
  const complete = impacts.every(({ unchecked }) => unchecked.length === 0);
  if (checked === 0)
    return complete ? `There is no object of a changed CRD in ${place}.` : `The objects in ${place} were not checked.`;
  const counted = `${groupDigits(affected)} of ${countOf(checked, "object")} in ${place} affected`;
  return complete ? `${counted}.` : `At least ${counted}: not all could be checked.`;
}

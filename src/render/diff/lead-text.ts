import { groupBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import type { Consequence, Consequences } from "../../report/consequence.js";
import type { HookDiff, ResourceDiff, Stop } from "../../report/diff-report.js";
import type { Placement } from "../../report/plan-report.js";
import { type FoldedConsequence, foldConsequences, isOpenDanger, shortFingerprint } from "../review/consequences.js";
import { type ImageChange, imageChanges } from "../review/images.js";
import { clusterNames, countKinds, distinctObjects, listOf, type Named, namesOf } from "../review/names.js";
import { NAMES_IN_TITLE } from "../review/same-change.js";
import { PLAIN } from "../text/digest.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits, type Style } from "../text/style.js";
import { describeLocation } from "../text/summary-text.js";
import { columnsOf, wrapText, wrapWords } from "../text/wrap.js";
import type { Block, Layout } from "./layout.js";
import { uncheckedLines } from "./verdict.js";

/** A diff or a plan. */
export interface Reviewed extends Consequences {
  readonly resources: readonly (ResourceDiff & Placement)[];
  readonly hooks?: readonly (HookDiff & Placement)[];
  readonly stops?: readonly Stop[];
  readonly clusters?: readonly unknown[];
}

interface LeadStyle extends Style {
  /** A plan of one cluster need not name it on every line. */
  readonly namesClusters: boolean;
  readonly verbose: boolean;
}

const LABELS = {
  DANGER: "red",
  STOPPED: "red",
  WAITS: "yellow",
  REFUSED: "red",
  BREAKING: "red",
  approved: "dim",
  caution: "yellow",
  info: "cyan",
  Images: "bold",
} as const;
const STOP_LABELS = { refused: "STOPPED", waits: "WAITS" } as const;
const LABEL_WIDTH = 9;
const MARGIN = " ".repeat(2 + LABEL_WIDTH);
const DETAIL = `${MARGIN}  `;
const SIDE_COLUMN = 92;
const NARROWEST = 40;
const NAMES_SHOWN = 6;
/** The objects follow right below, the refused first. */
const REFUSALS_SHOWN = 10;
/** `(in production)` stays in one piece. */
const SPACE_BETWEEN_WORDS = /(?<!\(in) /;
const DIGEST = /(?<=sha256:[0-9a-f]{12})[0-9a-f]{52}/g;
const APPROVAL_HINT = "--approve FINGERPRINT --reason TEXT accepts a danger.";

/** What stands between the verdict and the objects. */
export function leadBlocks(report: Reviewed, layout: Layout, failures: readonly Block[] = []): Block[] {
  const verbose = layout.detail === "whole";
  const alarms = alarmLines(report, layout, verbose ? Infinity : REFUSALS_SHOWN);
  const lesser = lesserLines(report, layout, verbose);
  return [
    { lines: alarms, startsParagraph: true },
    ...failures,
    { lines: lesser, startsParagraph: alarms.length === 0 || failures.length > 0 },
    { lines: imageLines(report, layout), startsParagraph: true },
  ];
}

function leadStyle({ clusters = [] }: Reviewed, { colors, width }: Style, verbose = false): LeadStyle {
  return { colors, width, verbose, namesClusters: clusters.length > 1 };
}

/** Every danger, the refusals and the breaking upgrades of CRDs. */
export function alarmLines(report: Reviewed, style: Style, mostRefusals = Infinity): string[] {
  const lead = leadStyle(report, style);
  const hint = report.consequences?.some(isOpenDanger) ? [MARGIN + style.colors.dim(APPROVAL_HINT)] : [];
  const refusals = report.resources.filter(({ action }) => action === "rejected");
  const unlisted = refusals.length - mostRefusals;
  return [
    ...stopLines(report, style),
    ...dangerLines(report, style),
    ...hint,
    ...refusals.slice(0, mostRefusals).map((resource) => refusalLine(resource, lead)),
    ...(unlisted > 0 ? [`${MARGIN}and ${groupDigits(unlisted)} more, listed below`] : []),
    ...breakingLines(report, lead),
  ];
}

export function stopLines(report: Reviewed, style: Style): string[] {
  return (report.stops ?? []).flatMap(({ kind, message, cluster }) => {
    const text = inert(message + inClusters(cluster ? [cluster] : [], leadStyle(report, style)));
    return wrappedRow(STOP_LABELS[kind], text, "", style);
  });
}

export function dangerLines(report: Reviewed, style: Style): string[] {
  const dangers = foldConsequences(report.consequences).filter(({ severity }) => severity === "danger");
  return dangers.flatMap((danger) => consequenceLines(danger, leadStyle(report, style)));
}

/** The cautions, and what is only worth knowing. */
export function lesserLines(report: Reviewed, style: Style, verbose: boolean): string[] {
  const lesser = foldConsequences(report.consequences).filter(({ severity }) => severity !== "danger");
  return lesser.flatMap((consequence) => consequenceLines(consequence, leadStyle(report, style, verbose)));
}

/** For the comments of a patch. */
export function consequenceComments(report: Reviewed): string[] {
  return [
    ...stopLines(report, PLAIN),
    ...dangerLines(report, PLAIN),
    ...lesserLines(report, PLAIN, true),
    ...uncheckedLines(report),
  ];
}

/** Only the names of what `alarmLines` explains, for a comment that cannot hold more. */
export function alarmNameLines(report: Reviewed, style: Style): string[] {
  const dangers = (report.consequences ?? []).filter(({ severity }) => severity === "danger");
  const sets: [string, readonly Named[]][] = [
    ...groupBy(dangers, ({ rule, approval }) => `${approval ? "approved" : "DANGER"} ${rule}`),
    ["REFUSED", report.resources.filter(({ action }) => action === "rejected")],
    ...groupBy(report.resources.filter(isBreaking), breakingLabel),
  ];
  const stops = (report.stops ?? []).map(({ kind, owner }) => inert(`${STOP_LABELS[kind]}: ${owner}`));
  const names = sets.flatMap(([label, objects]) =>
    [...groupBy(objects, ({ kind, cluster }) => JSON.stringify([kind, cluster])).values()].flatMap((alike) => {
      const where = inClusters(clusterNames(alike), leadStyle(report, style));
      return wrapText(inert(`${label}, ${countKinds(alike)}${where}: ${listOf(namesOf(alike))}`), style.width, "  ");
    }),
  );
  return [...stops, ...names];
}

function row(label: keyof typeof LABELS, text: string, side: string, style: Style): string {
  const painted = style.colors[LABELS[label]](label) + " ".repeat(LABEL_WIDTH - label.length);
  return withSide(`  ${painted}${text}`, side, style);
}

/** A long sentence would push its rule and fingerprint off the screen. */
function wrappedRow(label: keyof typeof LABELS, text: string, side: string, style: Style): string[] {
  const room = Math.max(style.width - MARGIN.length - side.length - 2, NARROWEST);
  const [first = "", ...rest] = wrapWords(text.split(SPACE_BETWEEN_WORDS), room, "");
  return [row(label, first, side, style), ...rest.map((line) => MARGIN + line)];
}

function withSide(line: string, side: string, { colors, width }: Style): string {
  if (side === "") return line;
  const column = Math.min(SIDE_COLUMN, width - side.length);
  return line + " ".repeat(Math.max(column - columnsOf(line), 2)) + colors.dim(side);
}

function inClusters(clusters: readonly string[], { namesClusters }: LeadStyle, most = clusters.length): string {
  return namesClusters && clusters.length > 0 ? ` (in ${listOf(clusters, most)})` : "";
}

function consequenceLines(folded: FoldedConsequence, style: LeadStyle): string[] {
  const { rule, severity, sentence, approval, origin, clusters, members } = folded;
  const [first] = members;
  const most = severity === "danger" || style.verbose ? Infinity : NAMES_SHOWN;
  const drift = origin === "drift" ? " (from drift, not this change)" : "";
  const text = inert(sentence + inClusters(clusters, style, most) + drift);
  if (severity === "info") return infoLines(folded, text, style);
  const hasOneFingerprint = isOpenDanger(folded) && members.every((one) => one.fingerprint === first.fingerprint);
  const side = inert(hasOneFingerprint ? `${rule}  ${shortFingerprint(first)}` : rule);
  return [
    ...wrappedRow(labelOf(folded), text, side, style),
    ...causeLines(folded, style),
    ...(approval ? [`${DETAIL}reason: ${inert(approval.reason)}`] : []),
    ...(isOpenDanger(folded) && !hasOneFingerprint
      ? members.map((member) => fingerprintLine(member, style))
      : memberLines(folded, most, style)),
  ];
}

function infoLines(folded: FoldedConsequence, text: string, style: LeadStyle): string[] {
  if (style.verbose) return [row("info", text, "", style), ...memberLines(folded, Infinity, style)];
  const names = namesOf(folded.members);
  const some = names.length > 1 ? style.colors.dim(`: ${inert(listOf(names, NAMES_IN_TITLE))}`) : "";
  const line = row("info", text + some, "", style);
  // The workloads that restart are named below, with the objects or with what is folded.
  const isTooLong = folded.rule === "restart" && columnsOf(line) > style.width;
  return [isTooLong ? row("info", text, "", style) : line];
}

function labelOf({ severity, approval }: FoldedConsequence): keyof typeof LABELS {
  if (approval) return "approved";
  return severity === "danger" ? "DANGER" : severity;
}

function causeLines(folded: FoldedConsequence, style: Style): string[] {
  const place = describeLocation(folded);
  if (folded.because !== undefined) return [withSide(DETAIL + inert(folded.because), place, style)];
  return place ? [DETAIL + style.colors.dim(place)] : [];
}

function fingerprintLine(member: Consequence, style: LeadStyle): string {
  const name = describeRef(member) + inClusters(clusterNames([member]), style);
  return withSide(DETAIL + inert(name), inert(shortFingerprint(member)), style);
}

function memberLines({ members }: FoldedConsequence, most: number, { colors, width }: Style): string[] {
  if (distinctObjects(members).length === 1) return [];
  return wrapText(inert(listOf(namesOf(members), most)), width, DETAIL).map(colors.dim);
}

function refusalLine(resource: ResourceDiff & Placement, style: LeadStyle): string {
  const [reason, ...others] = resource.reasons;
  const name = describeRef(resource) + inClusters(clusterNames([resource]), style);
  const more = others.length > 0 ? ` (and ${countOf(others.length, "more reason")})` : "";
  const place = describeLocation({ file: resource.file, line: reason?.line ?? resource.line });
  return row("REFUSED", inert(reason ? `${name}: ${reason.message}${more}` : name), place, style);
}

function isBreaking({ upgrade }: ResourceDiff): boolean {
  return upgrade?.verdict === "breaking";
}

function breakingLabel({ upgrade }: ResourceDiff): "approved" | "BREAKING" {
  return upgrade?.breaking.every(({ approval }) => approval) ? "approved" : "BREAKING";
}

function breakingLines({ resources }: Reviewed, style: LeadStyle): string[] {
  const sentenceOf = (crd: ResourceDiff): string =>
    `${describeRef(crd)} has ${countOf(crd.upgrade?.counts.breaking ?? 0, "breaking change")}`;
  return [...groupBy(resources.filter(isBreaking), breakingLabel)].flatMap(([label, alike]) =>
    [...groupBy(alike, sentenceOf)].map(([sentence, crds]) =>
      row(label, inert(sentence + inClusters(clusterNames(crds), style)), "", style),
    ),
  );
}

export function imageLines(report: Reviewed, style: Style): string[] {
  const images = imageChanges([...report.resources, ...(report.hooks ?? [])]);
  const column = images.reduce((widest, { repository }) => Math.max(widest, inert(repository).length), 0);
  return images.map((image, index) => {
    const drift = image.isDrift ? ", from drift" : "";
    const users = style.colors.dim(inert(`(${usersOf(image, leadStyle(report, style))}${drift})`));
    const text = `${inert(image.repository).padEnd(column)}  ${versionsOf(image, style)}  ${users}`;
    return index === 0 ? row("Images", text, "", style) : MARGIN + text;
  });
}

function usersOf({ workloads }: ImageChange<Named>, { namesClusters }: LeadStyle): string {
  const count = countOf(distinctObjects(workloads).length, "workload");
  return namesClusters ? `${count} in ${listOf(clusterNames(workloads), NAMES_SHOWN)}` : count;
}

function versionsOf({ from, to }: ImageChange<Named>, { colors }: Style): string {
  const short = (version = ""): string => inert(version.replace(DIGEST, "…"));
  if (from === undefined) return `${colors.green(short(to))} is added`;
  if (to === undefined) return `${colors.red(short(from))} is removed`;
  return `${colors.red(short(from))} → ${colors.green(short(to))}`;
}

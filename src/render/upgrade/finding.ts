import { groupBy } from "../../object/collections.js";
import { describeRef, refOf } from "../../object/identity.js";
import { getKey, isList, isObject, type Json, type JsonObject, withValue } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { cached } from "../../object/memoized.js";
import { type Path, parsePath } from "../../object/path.js";
import type { CrdUpgrade, UpgradeFinding, UpgradeReport, Witness } from "../../report/upgrade-report.js";
import { isDescription } from "../../upgrade/descriptions/touches.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits, type Style } from "../text/style.js";
import { describeLocation } from "../text/summary-text.js";
import { wrapText, wrapWords } from "../text/wrap.js";
import { inlineYaml, yamlLines } from "../text/yaml-text.js";
import { briefEdit, paintedEdit, sentenceEdits } from "./descriptions.js";
import { describePlaces, LOOKS } from "./summary.js";
import { objectsTouchedBy, type Touched } from "./touched.js";
import { howToWrite } from "./witness-files.js";

export interface UpgradeStyle extends Style {
  /** Leaves nothing out. */
  readonly all: boolean;
}

export interface CrdFinding extends UpgradeFinding {
  readonly crd: string;
  readonly touched?: Touched | undefined;
  /** Every object of the CRD was checked, and the finding hurts none. */
  readonly sparesObjects?: boolean;
  /** How many objects of the CRD were checked. */
  readonly checked?: number | undefined;
}

/** The same change in one CRD or several. */
export type FindingGroup = readonly [CrdFinding, ...CrdFinding[]];

export const INDENT = "    ";
const MAX_PATHS = 3;
const MAX_CRDS = 4;
const MAX_EDITS = 3;
const MAX_OBJECTS = 3;
const LONGEST_WITNESS = 240;
const LONGEST_MESSAGE = 400;

export function crdFindingsOf({ crds }: UpgradeReport): CrdFinding[] {
  return crds.flatMap((crd) => crd.findings.map((finding) => inCrd(finding, crd)));
}

function inCrd(finding: UpgradeFinding, { name, impact }: CrdUpgrade): CrdFinding {
  const touched = objectsTouchedBy(finding, impact);
  const losesVersion = impact?.lostVersions.includes(finding.version) === true;
  const sparesObjects = touched?.count === 0 && !touched.isLowerBound && !losesVersion;
  return { ...finding, crd: name, touched, sparesObjects, checked: impact?.checked };
}

/** Those that hurt the most objects first. */
export function byObjectsHurt(a: CrdFinding, b: CrdFinding): number {
  return (b.touched?.count ?? 0) - (a.touched?.count ?? 0);
}

export function sectionOf(finding: CrdFinding): "approved" | "description" | CrdFinding["verdict"] {
  if (finding.approval) return "approved";
  return finding.verdict === "caution" && isDescription(finding) ? "description" : finding.verdict;
}

/** A brief view also joins different descriptions in which the very same sentences change in the same way. */
export function groupFindings(findings: readonly CrdFinding[], { all }: Pick<UpgradeStyle, "all">): FindingGroup[] {
  // An embedded type brings the same edit to many CRDs.
  const edits = new Map<string, string>();
  const editOf = (finding: CrdFinding): string =>
    cached(edits, `${finding.before}\n${finding.after}`, () => JSON.stringify(sentenceEdits(finding)));
  const changeOf = (finding: CrdFinding): string => {
    const { message, path, before = null, after = null } = finding;
    if (!isDescription(finding)) return canonicalJson([message, before, after, path.split(".").at(-1) ?? ""]);
    if (all) return canonicalJson([before, after]);
    return editOf(finding);
  };
  const keyOf = (finding: CrdFinding): string => {
    const { rule, verdict, proof, approval } = finding;
    return JSON.stringify([rule, verdict, proof, approval?.reason]) + changeOf(finding);
  };
  return [...groupBy(findings, keyOf).values()];
}

/** What changed, and where. `advised` holds the advice that was given further up. */
export function findingLines(group: FindingGroup, style: UpgradeStyle, advised: Set<string>): string[] {
  const [first] = group;
  const { verdict, approval, witness, advice, path } = first;
  const { all } = style;
  const isReworded = showsSentences(first);
  const places = isReworded && !all ? briefPlaceLines(group, style) : placeLines(group, style);
  const lines = headingLines(first, style).concat(places);
  if (isReworded) lines.push(...sentenceLines(first, style));
  lines.push(...hurtLines(group, style));
  if (approval) lines.push(...labelled("approved", inert(approval.reason), style));
  if (witness && (all || verdict === "breaking")) lines.push(...witnessLines(witness, path, style));
  if (advice && !isReworded && !advised.has(advice)) {
    lines.push(...labelled("advice", inert(advice), style));
    if (!all) advised.add(advice);
  }
  return lines;
}

function showsSentences(finding: CrdFinding): boolean {
  return isDescription(finding) && finding.rule !== "description-reflowed";
}

function sentenceLines(finding: CrdFinding, style: UpgradeStyle): string[] {
  const edits = sentenceEdits(finding);
  const shown = style.all ? edits : edits.slice(0, MAX_EDITS).map(briefEdit);
  const lines = shown.flatMap((edit) => {
    const { before, after } = paintedEdit(edit, style.colors);
    if (before === "") return labelled("added", after, style);
    if (after === "") return labelled("removed", before, style);
    return [...labelled("before", before, style), ...labelled("after", after, style)];
  });
  const rest = edits.length - shown.length;
  return rest > 0 ? [...lines, INDENT + style.colors.dim(`and ${countOf(rest, "more edit")}`)] : lines;
}

function hurtLines(group: FindingGroup, style: UpgradeStyle): string[] {
  const touched = group.flatMap((finding) => finding.touched ?? []);
  const total = touched.reduce((sum, { count }) => sum + count, 0);
  if (total === 0) return [];
  const named = touched.flatMap(({ objects }) => objects).slice(0, MAX_OBJECTS);
  const names = inert(named.map(describeRef).join(", "));
  const rest = total > named.length ? ` and ${groupDigits(total - named.length)} more` : "";
  return labelled("hurts", names ? names + rest : countOf(total, "object"), style);
}

/** A break that spares every checked object: what changes and where, with the fingerprint to approve it by. */
export function sparingLines(finding: CrdFinding, { colors, width }: Style): string[] {
  const [place, ...others] = describePlaces(finding.places);
  const more = others.length > 0 ? ` and ${countOf(others.length, "more place")}` : "";
  const message = inert(shorten(finding.message, LONGEST_MESSAGE));
  const text = place && !message.startsWith(`${place} `) ? `${place}${more}: ${message}` : message;
  const margin = " ".repeat(finding.fingerprint.length);
  return wrapText(text, width, `${INDENT}${margin}  `, `${INDENT}${colors.dim(finding.fingerprint)}  `);
}

/** A break spares little where there was no object to check. */
export function describeChecked({ checked }: CrdFinding): string {
  return checked ? `${countOf(checked, "object")} checked` : "no object found";
}

function headingLines(finding: CrdFinding, { colors, width, all }: UpgradeStyle): string[] {
  const { rule, verdict, proof, touches, ruleVerdict } = finding;
  const [sign, color] = LOOKS[verdict];
  const tags = [
    rule,
    proof === "undecided" && "undecided",
    touches?.length && `touches ${touches.join(", ")}`,
    ruleVerdict && `${ruleVerdict} unless configured`,
  ].filter(Boolean);
  const message = inert(all ? finding.message : shorten(finding.message, LONGEST_MESSAGE));
  const words = message.split(" ").map(colors.bold);
  return wrapWords([...words, colors.dim(`(${tags.join("; ")})`)], width, "  ", `${colors[color](sign)} `);
}

function placeLines(group: FindingGroup, style: UpgradeStyle): string[] {
  const { colors, all } = style;
  const shown = all || group[0].verdict === "breaking" ? group : group.slice(0, MAX_CRDS);
  const lines = shown.flatMap((finding, index) => {
    const paths = describePlaces(finding.places);
    const limit = index === 0 ? MAX_PATHS : 1;
    const kept = all ? paths : paths.slice(0, limit);
    const rest = paths.length > kept.length ? ` and ${countOf(paths.length - kept.length, "more place")}` : "";
    const heading = crdLine(finding, [describeLocation(finding), finding.fingerprint], style);
    return [heading, ...kept.map((path, at) => `${INDENT}  ${path}${at === kept.length - 1 ? colors.dim(rest) : ""}`)];
  });
  const unnamed = group.length - shown.length;
  return unnamed > 0 ? [...lines, INDENT + colors.dim(`and ${countOf(unnamed, "more finding")} like it`)] : lines;
}

/** As many places in the first CRD as fit in two lines. A fingerprint is shown only if it covers them all. */
function briefPlaceLines(group: FindingGroup, style: UpgradeStyle): string[] {
  const [first] = group;
  const byCrd = [...groupBy(group, ({ crd }) => crd).values()];
  const paths = byCrd.map((findings) => describePlaces(findings.flatMap(({ places }) => places)));
  let room = 1.5 * style.width;
  const kept = (paths[0] ?? []).filter((path, index) => {
    room -= path.length;
    return index === 0 || room > 0;
  });
  const others = paths.flat().length - kept.length;
  const inCrds = byCrd.length > 1 ? ` in ${byCrd.length} CRDs` : "";
  const rest = `and ${countOf(others, "more place")}${inCrds}`;
  const items = others > 0 ? [...kept, style.colors.dim(rest)] : kept;
  const words = items.map((item, index) => (index < items.length - 1 ? `${item};` : item));
  const heading = crdLine(first, [describeLocation(first), group.length > 1 ? "" : first.fingerprint], style);
  return [heading, ...wrapWords(words, style.width, `${INDENT}  `)];
}

function crdLine({ crd }: CrdFinding, details: readonly string[], { colors }: Style): string {
  return INDENT + [colors.cyan(inert(crd)), ...details.filter(Boolean).map(colors.dim)].join("  ");
}

function witnessLines(witness: Witness, path: string, style: UpgradeStyle): string[] {
  const { object, previous, outcome } = witness;
  const show = (label: string, shown: JsonObject): string[] =>
    style.all
      ? [...labelled(label, "", style), ...yamlLines(shown).map((line) => `${INDENT}  ${line}`)]
      : labelled(label, `${inert(refOf(shown).kind)} ${sketch(shown, path)}`, style);
  return [
    ...(previous ? show("stored", previous) : []),
    ...show(previous ? "updated" : "witness", object),
    ...howToWrite(witness).flatMap((sentence) => labelled("to try", inert(sentence), style)),
    ...labelled("result", inert(style.all ? outcome : shorten(outcome, LONGEST_MESSAGE)), style),
  ];
}

/** The object without its identity, or where that is long, only the part that leads to the finding. */
function sketch(object: JsonObject, path: string): string {
  const identity =
    path === "" || path.startsWith("metadata") ? ["apiVersion", "kind"] : ["apiVersion", "kind", "metadata"];
  const body = identity.reduce((rest, key) => withValue(rest, [key], undefined), object);
  const whole = inlineYaml(body);
  const text = whole.length <= LONGEST_WITNESS / 2 ? whole : yamlAlong(body, parsePath(path));
  return shorten(text, LONGEST_WITNESS);
}

/** Flow YAML in which `…` stands for the fields that are off the path. */
function yamlAlong(value: Json, [step, ...rest]: Path): string {
  if (step === undefined) return inlineYaml(value);
  if (isList(value) && value.length === 1) return `[${yamlAlong(value[0] ?? null, rest)}]`;
  if (!isObject(value)) return inlineYaml(value);
  const keys = Object.keys(value);
  const onlyKey = keys.length === 1 ? keys[0] : undefined;
  const key = typeof step === "string" ? step : onlyKey;
  if (key === undefined) return inlineYaml(value);
  const child = getKey(value, key);
  if (child === undefined) return inlineYaml(value);
  const others = keys.length > 1 ? ", …" : "";
  return `{${inlineYaml(key)}: ${yamlAlong(child, rest)}${others}}`;
}

function labelled(label: string, text: string, { colors, width }: Style): string[] {
  const lead = INDENT + colors.dim(`${label}:`.padEnd(10));
  return wrapText(text, width, " ".repeat(INDENT.length + 10), lead).map((line) => line.trimEnd());
}

function shorten(text: string, longest: number): string {
  return text.length <= longest ? text : `${[...text].slice(0, longest).join("")}…`;
}

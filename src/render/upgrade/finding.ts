import { groupBy } from "../../object/collections.js";
import { refOf } from "../../object/identity.js";
import { getKey, isList, isObject, type Json, type JsonObject, withValue } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { cached } from "../../object/memoized.js";
import { type Path, parsePath } from "../../object/path.js";
import type { UpgradeFinding, UpgradeReport, Witness } from "../../report/upgrade-report.js";
import { isDescription } from "../../upgrade/descriptions/touches.js";
import { inert } from "../text/inert.js";
import { countOf, type Style } from "../text/style.js";
import { describeLocation } from "../text/summary-text.js";
import { wrapText, wrapWords } from "../text/wrap.js";
import { inlineYaml, yamlLines } from "../text/yaml-text.js";
import { editKey, wordDiff } from "./descriptions.js";
import { describePlaces, LOOKS } from "./summary.js";

export interface UpgradeStyle extends Style {
  /** Leaves nothing out. */
  readonly all: boolean;
}

export interface CrdFinding extends UpgradeFinding {
  readonly crd: string;
}

/** The same change in one CRD or several. */
export type FindingGroup = readonly [CrdFinding, ...CrdFinding[]];

export const INDENT = "    ";
const MAX_PATHS = 3;
const MAX_CRDS = 4;
const LONGEST_WITNESS = 240;
const LONGEST_MESSAGE = 400;

export function crdFindingsOf({ crds }: UpgradeReport): CrdFinding[] {
  return crds.flatMap(({ name, findings }) => findings.map((finding) => ({ ...finding, crd: name })));
}

export function sectionOf(finding: CrdFinding): "approved" | "description" | CrdFinding["verdict"] {
  if (finding.approval) return "approved";
  return finding.verdict === "caution" && isDescription(finding) ? "description" : finding.verdict;
}

/** A brief view also joins the descriptions that have the same edit in different sentences. */
export function groupFindings(findings: readonly CrdFinding[], { all }: Pick<UpgradeStyle, "all">): FindingGroup[] {
  // An embedded type brings the same edit to many CRDs.
  const edits = new Map<string, string>();
  const editOf = (finding: CrdFinding): string =>
    cached(edits, `${finding.before}\n${finding.after}`, () => editKey(finding));
  const keyOf = (finding: CrdFinding): string => {
    const { rule, verdict, message, path, proof, before = null, after = null, approval } = finding;
    const change = !isDescription(finding)
      ? [message, before, after, path.split(".").at(-1) ?? ""]
      : (!all && editOf(finding)) || [before, after];
    return canonicalJson([rule, verdict, proof, approval?.reason ?? null, change]);
  };
  return [...groupBy(findings, keyOf).values()];
}

/** What changed, and where. `advised` holds the advice that was given further up. */
export function findingLines(group: FindingGroup, style: UpgradeStyle, advised: Set<string>): string[] {
  const [first] = group;
  const { colors, width, all } = style;
  const [sign, color] = LOOKS[first.verdict];
  const lead = `${colors[color](sign)} `;
  const tags = [
    first.rule,
    first.proof === "undecided" && "undecided",
    first.touches?.length && `touches ${first.touches.join(", ")}`,
    first.ruleVerdict && `${first.ruleVerdict} unless configured`,
  ].filter(Boolean);
  const diffed = isDescription(first) && first.rule !== "description-reflowed";
  const message = inert(all ? first.message : shorten(first.message, LONGEST_MESSAGE));
  const words = diffed ? wordDiff(first, colors, all) : message.split(" ").map(colors.bold);
  const lines = wrapWords([...words, colors.dim(`(${tags.join("; ")})`)], width, "  ", lead);
  lines.push(...(diffed && !all ? briefPlaceLines : placeLines)(group, style));
  if (first.approval) lines.push(...labelled("approved", inert(first.approval.reason), style));
  if (first.witness && (all || first.verdict === "breaking"))
    lines.push(...witnessLines(first.witness, first.path, style));
  if (first.advice && !diffed && !advised.has(first.advice)) {
    lines.push(...labelled("advice", inert(first.advice), style));
    if (!all) advised.add(first.advice);
  }
  return lines;
}

function placeLines(group: FindingGroup, style: UpgradeStyle): string[] {
  const { colors, all } = style;
  const shown = all || group[0].verdict === "breaking" ? group : group.slice(0, MAX_CRDS);
  const lines = shown.flatMap((finding, index) => {
    const paths = describePlaces(finding.places);
    const kept = all ? paths : paths.slice(0, index > 0 ? 1 : MAX_PATHS);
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
  const rest = `and ${countOf(others, "more place")}${byCrd.length > 1 ? ` in ${byCrd.length} CRDs` : ""}`;
  const items = others > 0 ? [...kept, style.colors.dim(rest)] : kept;
  const words = items.map((item, index) => (index < items.length - 1 ? `${item};` : item));
  const heading = crdLine(first, group.length > 1 ? [] : [first.fingerprint], style);
  return [heading, ...wrapWords(words, style.width, `${INDENT}  `)];
}

function crdLine({ crd }: CrdFinding, details: readonly string[], { colors }: Style): string {
  return INDENT + [colors.cyan(inert(crd)), ...details.filter(Boolean).map(colors.dim)].join("  ");
}

function witnessLines({ object, previous, outcome }: Witness, path: string, style: UpgradeStyle): string[] {
  const show = (label: string, shown: JsonObject): string[] =>
    style.all
      ? [...labelled(label, "", style), ...yamlLines(shown).map((line) => `${INDENT}  ${line}`)]
      : labelled(label, `${inert(refOf(shown).kind)} ${sketch(shown, path)}`, style);
  return [
    ...(previous ? show("stored", previous) : []),
    ...show(previous ? "updated" : "witness", object),
    ...labelled("result", inert(style.all ? outcome : shorten(outcome, LONGEST_MESSAGE)), style),
  ];
}

/** The object without its identity, or where that is long, only the part that leads to the finding. */
function sketch(object: JsonObject, path: string): string {
  const identity =
    path === "" || path.startsWith("metadata") ? ["apiVersion", "kind"] : ["apiVersion", "kind", "metadata"];
  const body = identity.reduce((rest, key) => withValue(rest, [key], undefined), object);
  const whole = inlineYaml(body);
  return shorten(whole.length <= LONGEST_WITNESS / 2 ? whole : along(body, parsePath(path)), LONGEST_WITNESS);
}

function along(value: Json, [step, ...rest]: Path): string {
  const others = (count: number): string => (count > 1 ? ", …" : "");
  if (step === undefined) return inlineYaml(value);
  if (isList(value) && value.length === 1) return `[${along(value[0] ?? null, rest)}]`;
  if (!isObject(value)) return inlineYaml(value);
  const keys = Object.keys(value);
  const key = typeof step === "string" ? step : keys.length === 1 ? keys[0] : undefined;
  const child = key === undefined ? undefined : getKey(value, key);
  if (key === undefined || child === undefined) return inlineYaml(value);
  return `{${inlineYaml(key)}: ${along(child, rest)}${others(keys.length)}}`;
}

function labelled(label: string, text: string, { colors, width }: Style): string[] {
  const lead = INDENT + colors.dim(`${label}:`.padEnd(10));
  return wrapText(text, width, " ".repeat(INDENT.length + 10), lead).map((line) => line.trimEnd());
}

function shorten(text: string, longest: number): string {
  return text.length <= longest ? text : `${[...text].slice(0, longest).join("")}…`;
}

import { groupBy, uniqueBy } from "../../object/collections.js";
import { describeRef, objectKey } from "../../object/identity.js";
import type { Json } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import {
  type ChainLink,
  type Diagnosis,
  type Evidence,
  type StatusFinding,
  type StatusReport,
  type Unchecked,
  waitExitCode,
} from "../../report/status-report.js";
import { inert } from "../text/inert.js";
import { ageOf, type Colors, countOf, type RenderOptions, type Style, styleOf } from "../text/style.js";
import { wrapText, wrapWords } from "../text/wrap.js";
import { healthText } from "./health.js";

const LISTED = 10;
/** The columns that the indent and a label take. */
const MARGIN = 14;
const LONGEST_VALUE = 160;

export function* renderStatusText(report: StatusReport, options: RenderOptions = {}): Iterable<string> {
  const style = styleOf(options);
  const byObject = groupBy(report.findings, objectKey);
  for (const diagnosis of report.diagnoses) {
    const findings = byObject.get(objectKey(diagnosis)) ?? [];
    const lines = diagnosisLines(diagnosis, findings, report.now, style);
    yield `${lines.join("\n")}\n\n`;
  }
  if (report.health) yield healthText(report.health, style);
  const closing = [...caveatLines(report, style), checkedLine(report, style.colors)];
  // "No finding" must not be the verdict on a wait that went wrong.
  if (report.diagnoses.length > 0 || waitExitCode(report.wait) === 0) closing.push(verdictLine(report, style.colors));
  yield `${closing.join("\n")}\n`;
}

export function diagnosisLines(
  diagnosis: Diagnosis,
  findings: readonly StatusFinding[],
  now: string,
  { colors, width }: Style,
): string[] {
  const [cause, ...symptoms] = findings;
  if (!cause) return [];
  const mark = diagnosis.severity === "error" ? colors.red("✗") : colors.yellow("! warning:");
  const section = (label: string, lines: readonly string[]): string[] =>
    lines.map((line, index) => `    ${colors.dim((index === 0 ? label : "").padEnd(10))}${line}`);
  const finding = ({ rule, message, since }: StatusFinding): string[] => {
    const tag = colors.dim(`(${rule}${durationSuffix(since, now)})`);
    return wrapWords([...inert(message).split(" "), tag], width - MARGIN, "  ", "");
  };
  const evidence = distinctEvidence(findings);
  const trail = trailText(cause);
  return [
    `${mark} ${colors.bold(inert(describeRef(diagnosis)))}`,
    ...(diagnosis.chain.length > 0 ? [`    ${chainText(diagnosis.chain, colors)}`] : []),
    ...(trail ? [`    ${inert(trail)}`] : []),
    ...section(symptoms.length > 0 ? "cause" : "finding", finding(cause)),
    ...section(symptoms.length > 1 ? "symptoms" : "symptom", symptoms.flatMap(finding)),
    ...section("evidence", evidenceLines(evidence, diagnosis, now, colors)),
    ...section("cure", [
      ...wrapText(inert(cause.cure.text), width - MARGIN, ""),
      // A command stays on one line, to be pasted.
      ...(cause.cure.command ? [colors.cyan(`$ ${inert(cause.cure.command)}`)] : []),
    ]),
  ];
}

/** `HelmRelease shop → Deployment web → Pod web-1`. Undefined where the workload is all there is to it. */
export function trailText({ stuck }: StatusFinding): string | undefined {
  if (!stuck || stuck.trail.length < 2) return undefined;
  return stuck.trail.map(({ kind, name }) => `${kind} ${name}`).join(" → ");
}

/** `, for 2 h`. Empty for an age that is unknown, or under a minute. */
function durationSuffix(since: string | undefined, now: string): string {
  const age = since && ageOf(since, now);
  if (!age || age === "just now") return "";
  return age.replace(/(.*) ago/, ", for $1");
}

/** Several findings may rest on the same field. */
export function distinctEvidence(findings: readonly StatusFinding[]): Evidence[] {
  const all = findings.flatMap(({ evidence }) => evidence);
  return uniqueBy(all, (evidence) => `${objectKey(evidence)} ${evidence.path}`);
}

/** `by kube-controller-manager, 2 h ago`. Empty where managedFields name no owner. */
export function describeManager({ manager, time }: Evidence, now: string): string {
  if (!manager) return "";
  if (!time) return `by ${manager}`;
  return `by ${manager}, ${ageOf(time, now) ?? time}`;
}

/** `HPA wants 5 → Collector spec 5 ✗ Deployment 3 (3 ready) ✗ Collector status 2`. */
function chainText(chain: readonly ChainLink[], colors: Colors): string {
  const steps = chain.map((link, index) => {
    const text = inert(linkText(link));
    if (index === 0) return text;
    return link.broken ? `${colors.red("✗")} ${text}` : `→ ${text}`;
  });
  return steps.join(" ");
}

function linkText({ role, kind, names, replicas, ready }: ChainLink): string {
  if (role === "autoscaler") {
    if (names.length > 1) return `${names.length} HPAs`;
    return replicas === undefined ? "HPA" : `HPA wants ${replicas}`;
  }
  if (role === "workload") {
    const subject = names.length > 1 ? `${names.length} workloads` : kind;
    return `${subject} ${replicas} (${ready} ready)`;
  }
  return `${kind} ${role} ${replicas ?? "unset"}`;
}

/** The subject's own values, then those of each other object under its name. */
function evidenceLines(evidence: readonly Evidence[], subject: Diagnosis, now: string, colors: Colors): string[] {
  const line = (one: Evidence): string => {
    const field = inert(`${one.path} = ${valueText(one.value)}`);
    const manager = inert(describeManager(one, now));
    return field + colors.dim(manager && `  ${manager}`);
  };
  const heading = (one: Evidence): string =>
    inert(one.namespace === subject.namespace ? `${one.kind} ${one.name}` : describeRef(one));
  const groups = groupBy(evidence, objectKey);
  const own = groups.get(objectKey(subject)) ?? [];
  const others = [...groups.values()]
    .filter((group) => group !== own)
    .map((group) => [heading(group[0]), ...group.map((one) => `  ${line(one)}`)].join("\n"));
  return [...own.map(line), ...capped(others).flatMap((block) => block.split("\n"))];
}

export function valueText(value: Json | undefined): string {
  if (value === undefined) return "(unset)";
  const text = typeof value === "string" && value !== "" ? value : stringifyJson(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

function capped(lines: readonly string[]): readonly string[] {
  if (lines.length <= LISTED + 1) return lines;
  return [...lines.slice(0, LISTED), `… and ${lines.length - LISTED} more: -o json lists all`];
}

function caveatLines({ settling, unchecked, warnings }: StatusReport, { colors, width }: Style): string[] {
  const block = (title: string, entries: readonly string[]): string[] => {
    if (entries.length === 0) return [];
    const lines = capped(entries).flatMap((entry) => wrapText(inert(entry), width, "      ", "    "));
    return [title, ...lines, ""];
  };
  return [
    ...block(
      colors.dim("Too recent to judge:"),
      settling.map((one) => `${describeRef(one)}: ${one.message}${one.since ? "" : " (age unknown)"}`),
    ),
    ...block(colors.yellow("? Not checked:"), uncheckedLines(unchecked)),
    ...warnings.map(inert),
  ];
}

/** One line for each reason. A user with few permissions lacks dozens, which differ only in the resource. */
function uncheckedLines(unchecked: readonly Unchecked[]): string[] {
  const byReason = groupBy(unchecked, ({ reason }) => reason.replace(/(?<=permission to list )\S+/, "them"));
  return [...byReason].map(([shared, all]) => {
    const whats = all.map(({ what }) => what);
    const isKind = (what: string): boolean => !what.includes(" ");
    const names = [...whats.filter((what) => !isKind(what)), ...whats.filter(isKind)];
    const rest = names.length > LISTED ? ` and ${names.length - LISTED} more (-o json lists all)` : "";
    const reason = all.every((one) => one.reason === all[0].reason) ? all[0].reason : shared;
    return `${names.slice(0, LISTED).join(", ")}${rest}: ${reason}`;
  });
}

export function describeNamespaces(namespace: string | undefined): string {
  return namespace === undefined ? "all namespaces" : `namespace ${namespace}`;
}

function checkedLine({ against, namespace, summary, now, generatedAt }: StatusReport, colors: Colors): string {
  const paused = summary.paused > 0 ? `, ${summary.paused} of them paused` : "";
  const objects = countOf(summary.checked, "object") + paused;
  const source = against.type === "cluster" ? `cluster ${against.name}` : against.name;
  const isOtherTime = Math.abs(Date.parse(now) - Date.parse(generatedAt)) > 60_000;
  const instant = isOtherTime ? `, as of ${now}` : "";
  return colors.dim(inert(`Checked ${objects} in ${describeNamespaces(namespace)} of ${source}${instant}.`));
}

function verdictLine({ summary, diagnoses, unchecked }: StatusReport, colors: Colors): string {
  const caveat = unchecked.length > 0 ? ` ${colors.yellow("Some things could not be checked.")}` : "";
  if (diagnoses.length === 0) return caveat ? `No finding in what was checked.${caveat}` : colors.green("No finding.");
  const counts = [
    summary.errors > 0 && colors.red(countOf(summary.errors, "error")),
    summary.warnings > 0 && colors.yellow(countOf(summary.warnings, "warning")),
  ].filter(Boolean);
  return `${counts.join(" and ")} on ${countOf(diagnoses.length, "object")}.${caveat}`;
}

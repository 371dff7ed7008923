import { groupBy, uniqueBy } from "../../object/collections.js";
import { describeRef, objectKey } from "../../object/identity.js";
import type { Json } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import type {
  ChainLink,
  Diagnosis,
  Evidence,
  StatusFinding,
  StatusReport,
  Unchecked,
} from "../../report/status-report.js";
import { inert } from "../text/inert.js";
import { ageOf, type Colors, countOf, type RenderOptions, type Style, styleOf } from "../text/style.js";
import { wrapText, wrapWords } from "../text/wrap.js";

const LISTED = 10;
/** The columns that the indent and a label take. */
const MARGIN = 14;
const LONGEST_VALUE = 160;

export function* renderStatusText(report: StatusReport, options: RenderOptions = {}): Iterable<string> {
  const style = styleOf(options);
  const byObject = groupBy(report.findings, objectKey);
  for (const diagnosis of report.diagnoses) {
    yield `${diagnosisLines(diagnosis, byObject.get(objectKey(diagnosis)) ?? [], report.now, style).join("\n")}\n\n`;
  }
  yield `${[...asides(report, style), ...closing(report, style.colors)].join("\n")}\n`;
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
    const age =
      since &&
      ageOf(since, now)
        ?.replace(/(.*) ago/, ", for $1")
        .replace("just now", "");
    return wrapWords([...inert(message).split(" "), colors.dim(`(${rule}${age ?? ""})`)], width - MARGIN, "  ", "");
  };
  const evidence = uniqueBy(
    findings.flatMap((one) => one.evidence),
    (one) => `${objectKey(one)} ${one.path}`,
  );
  return [
    `${mark} ${colors.bold(inert(describeRef(diagnosis)))}`,
    ...(diagnosis.chain.length > 0 ? [`    ${chainText(diagnosis.chain, colors)}`] : []),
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

/** `HPA wants 5 → Collector spec 5 ✗ Deployment 3 (3 ready) ✗ Collector status 2`. */
function chainText(chain: readonly ChainLink[], colors: Colors): string {
  return chain
    .map((link, index) => `${index === 0 ? "" : link.broken ? ` ${colors.red("✗")} ` : " → "}${inert(linkText(link))}`)
    .join("");
}

function linkText({ role, kind, names, replicas, ready }: ChainLink): string {
  if (role === "autoscaler")
    return `${names.length > 1 ? `${names.length} HPAs` : "HPA"}${replicas === undefined || names.length > 1 ? "" : ` wants ${replicas}`}`;
  if (role === "workload")
    return `${names.length > 1 ? `${names.length} workloads` : kind} ${replicas} (${ready} ready)`;
  return `${kind} ${role} ${replicas ?? "unset"}`;
}

/** The subject's own values, then those of each other object under its name. */
function evidenceLines(evidence: readonly Evidence[], subject: Diagnosis, now: string, colors: Colors): string[] {
  const line = ({ path, value, manager, time }: Evidence): string => {
    const writer = manager ? `  by ${manager}${time ? `, ${ageOf(time, now) ?? time}` : ""}` : "";
    return `${inert(`${path} = ${valueText(value)}`)}${colors.dim(inert(writer))}`;
  };
  const heading = (one: Evidence): string =>
    inert(one.namespace === subject.namespace ? `${one.kind} ${one.name}` : describeRef(one));
  const groups = groupBy(evidence, objectKey);
  const own = groups.get(objectKey(subject)) ?? [];
  const others = [...groups.values()].filter((group) => group !== own);
  return [
    ...own.map(line),
    ...capped(
      others.map((group) => [...group.slice(0, 1).map(heading), ...group.map((one) => `  ${line(one)}`)].join("\n")),
    ).flatMap((text) => text.split("\n")),
  ];
}

export function valueText(value: Json | undefined): string {
  const text =
    value === undefined ? "(unset)" : typeof value === "string" && value !== "" ? value : stringifyJson(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

function capped(lines: readonly string[]): string[] {
  return lines.length > LISTED + 1
    ? [...lines.slice(0, LISTED), `… and ${lines.length - LISTED} more: -o json lists all`]
    : [...lines];
}

function asides({ settling, unchecked, warnings }: StatusReport, { colors, width }: Style): string[] {
  const block = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0
      ? [title, ...capped(lines).flatMap((line) => wrapText(inert(line), width, "      ", "    ")), ""]
      : [];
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

function closing(
  { against, namespace, summary, diagnoses, unchecked, now, generatedAt }: StatusReport,
  colors: Colors,
): string[] {
  const scope = namespace === undefined ? "all namespaces" : `namespace ${namespace}`;
  const instant = Math.abs(Date.parse(now) - Date.parse(generatedAt)) > 60_000 ? `, as of ${now}` : "";
  const paused = summary.paused > 0 ? `, ${summary.paused} of them paused` : "";
  const counts = [
    summary.errors > 0 && colors.red(countOf(summary.errors, "error")),
    summary.warnings > 0 && colors.yellow(countOf(summary.warnings, "warning")),
  ];
  const found =
    diagnoses.length > 0
      ? `${counts.filter(Boolean).join(" and ")} on ${countOf(diagnoses.length, "object")}.`
      : unchecked.length > 0
        ? "No finding in what was checked."
        : colors.green("No finding.");
  return [
    colors.dim(
      inert(
        `Checked ${countOf(summary.checked, "object")}${paused} in ${scope} of ${against.type === "cluster" ? "cluster " : ""}${against.name}${instant}.`,
      ),
    ),
    `${found}${unchecked.length > 0 ? ` ${colors.yellow("Some things could not be checked.")}` : ""}`,
  ];
}

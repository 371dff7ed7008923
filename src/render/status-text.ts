import { groupBy, uniqueBy } from "../object/collections.js";
import { describeRef, objectKey } from "../object/identity.js";
import type { Json } from "../object/json.js";
import { stringifyJson } from "../object/json-text.js";
import type { ChainLink, Diagnosis, Evidence, Repair, StatusFinding, StatusReport } from "../report/status-report.js";
import { inert } from "./inert.js";
import { ageOf, type Colors, countOf, type RenderOptions, styleOf } from "./style.js";

const LISTED = 10;
const LONGEST_VALUE = 100;

export function* renderStatusText(report: StatusReport, options: RenderOptions = {}): Iterable<string> {
  const { colors } = styleOf(options);
  const byObject = groupBy(report.findings, objectKey);
  for (const diagnosis of report.diagnoses) {
    yield `${diagnosisLines(diagnosis, byObject.get(objectKey(diagnosis)) ?? [], report.now, colors).join("\n")}\n\n`;
  }
  yield `${[...asides(report, colors), ...closing(report, colors)].join("\n")}\n`;
}

function diagnosisLines(
  diagnosis: Diagnosis,
  findings: readonly StatusFinding[],
  now: string,
  colors: Colors,
): string[] {
  const [cause, ...symptoms] = findings;
  if (!cause) return [];
  const mark = diagnosis.severity === "error" ? colors.red("✗") : colors.yellow("! warning:");
  const section = (label: string, lines: readonly string[]): string[] =>
    lines.map((line, index) => `    ${colors.dim((index === 0 ? label : "").padEnd(10))}${line}`);
  const finding = ({ rule, message, since }: StatusFinding): string => {
    const age =
      since &&
      ageOf(since, now)
        ?.replace(/(.*) ago/, ", for $1")
        .replace("just now", "");
    return `${inert(message)}  ${colors.dim(`(${rule}${age ?? ""})`)}`;
  };
  const evidence = uniqueBy(
    findings.flatMap((one) => one.evidence),
    (one) => `${objectKey(one)} ${one.path}`,
  );
  return [
    `${mark} ${colors.bold(inert(describeRef(diagnosis)))}`,
    ...(diagnosis.chain.length > 0 ? [`    ${chainText(diagnosis.chain, colors)}`] : []),
    ...section(symptoms.length > 0 ? "cause" : "finding", [finding(cause)]),
    ...section(symptoms.length > 1 ? "symptoms" : "symptom", symptoms.map(finding)),
    ...section("evidence", capped(evidence.map((one) => evidenceText(one, diagnosis, now, colors)))),
    ...section("cure", [
      inert(cause.cure.text),
      ...(cause.cure.command ? [colors.cyan(`$ ${inert(cause.cure.command)}`)] : []),
    ]),
  ];
}

/** `HPA wants 5 → Collector spec 5 ✗ Deployment 3 (3 ready) ✗ Collector status 2`. */
export function chainText(chain: readonly ChainLink[], colors: Colors): string {
  return chain
    .map((link, index) => `${index === 0 ? "" : link.broken ? ` ${colors.red("✗")} ` : " → "}${inert(linkText(link))}`)
    .join("");
}

export function linkText({ role, kind, names, replicas, ready }: ChainLink): string {
  if (role === "autoscaler")
    return `${names.length > 1 ? `${names.length} HPAs` : "HPA"}${replicas === undefined || names.length > 1 ? "" : ` wants ${replicas}`}`;
  if (role === "workload")
    return `${names.length > 1 ? `${names.length} workloads` : kind} ${replicas} (${ready} ready)`;
  return `${kind} ${role} ${replicas ?? "unset"}`;
}

function evidenceText(evidence: Evidence, subject: Diagnosis, now: string, colors: Colors): string {
  const { path, value, manager, time } = evidence;
  const owner =
    objectKey(evidence) === objectKey(subject)
      ? ""
      : `${evidence.namespace === subject.namespace ? `${evidence.kind} ${evidence.name}` : describeRef(evidence)}: `;
  const writer = manager ? `  by ${manager}${time ? `, ${ageOf(time, now) ?? time}` : ""}` : "";
  return `${inert(`${owner}${path} = ${valueText(value)}`)}${colors.dim(inert(writer))}`;
}

function valueText(value: Json | undefined): string {
  const text =
    value === undefined ? "(unset)" : typeof value === "string" && value !== "" ? value : stringifyJson(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

function capped(lines: readonly string[]): string[] {
  return lines.length > LISTED + 1
    ? [...lines.slice(0, LISTED), `… and ${lines.length - LISTED} more: -o json lists all`]
    : [...lines];
}

function asides({ settling, unchecked, warnings }: StatusReport, colors: Colors): string[] {
  const block = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [title, ...capped(lines).map((line) => `    ${inert(line)}`), ""] : [];
  return [
    ...block(
      colors.dim("Too recent to judge:"),
      settling.map((one) => `${describeRef(one)}: ${one.message}${one.since ? "" : " (age unknown)"}`),
    ),
    ...block(
      colors.yellow("? Not checked:"),
      [...groupBy(unchecked, ({ reason }) => reason)].map(
        ([reason, all]) => `${all.map(({ what }) => what).join(", ")}: ${reason}`,
      ),
    ),
    ...warnings.map(inert),
  ];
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
        `Checked ${countOf(summary.checked, "object")}${paused} in ${scope} of ${against.type} ${against.name}${instant}.`,
      ),
    ),
    `${found}${unchecked.length > 0 ? ` ${colors.yellow("Some things could not be checked.")}` : ""}`,
  ];
}

const OUTCOMES: Readonly<Record<Repair["outcome"], string>> = {
  planned: "not written",
  resumed: "written, and the controller has resumed: nothing disagrees any more",
  "still-wrong": "written, and the controller has acted, but something still disagrees",
  silent: "written, but the controller has not acted since. It may still be frozen: read its log, or restart it",
  failed: "failed",
};

export function renderRepairPlan(repairs: readonly Repair[], options: RenderOptions = {}): string {
  const { colors } = styleOf(options);
  const lines = repairs.flatMap((repair) => [
    `${colors.yellow("~")} ${colors.bold(inert(describeRef(repair)))}`,
    ...repair.changes.map(
      ({ path, before, after }) =>
        `    ${inert(`${after === undefined ? "-" : "~"} ${path}   ${valueText(before)}${after === undefined ? "" : ` → ${valueText(after)}`}`)}`,
    ),
    ...repair.notes.map((note) => `    ${inert(note)}`),
  ]);
  return `\nPlan, through the status subresource:\n${lines.join("\n")}\n\n`;
}

export function renderRepairOutcomes({ repairs = [], backupFile }: StatusReport, options: RenderOptions = {}): string {
  const { colors } = styleOf(options);
  if (backupFile === undefined) return repairs.length > 0 ? "Nothing was written.\n" : "There is nothing to repair.\n";
  const lines = repairs.map(
    ({ outcome, error, ...ref }) =>
      `${outcome === "resumed" ? colors.green("✓") : colors.red("✗")} ${inert(`${describeRef(ref)}: ${OUTCOMES[outcome]}${error ? `: ${error}` : ""}`)}`,
  );
  return `${lines.join("\n")}\nThe previous status is saved in ${inert(backupFile)}.\n`;
}

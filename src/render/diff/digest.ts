import { describeRef, objectKey } from "../../object/identity.js";
import type { Json } from "../../object/json.js";
import {
  type Action,
  type Change,
  type DiffReport,
  isWithheld,
  type Note,
  type ResourceDiff,
  type SecondOpinion,
} from "../../report/diff-report.js";
import {
  type Digest,
  type Item,
  type Level,
  PLAIN,
  problemTopic,
  simpleTopic,
  type Topic,
  worstLevel,
} from "../text/digest.js";
import { inert, inertLine } from "../text/inert.js";
import { basisLines, tally } from "../text/summary-text.js";
import { inlineYaml, yamlLines } from "../text/yaml-text.js";
import { upgradeLines } from "../upgrade/summary.js";
import { describeWriter } from "./change-text.js";
import { remarksOf } from "./outline.js";
import { lineDiff, stringDiff } from "./string-diff.js";

const LEVEL_OF: Readonly<Record<Action | Note["kind"], Level>> = {
  rejected: "error",
  unchecked: "error",
  recreate: "warning",
  delete: "warning",
  ineffective: "warning",
  conflict: "warning",
  create: "note",
  update: "note",
  unchanged: "note",
  foreign: "note",
  unknown: "note",
  normalized: "note",
};
const LONGEST_VALUE = 200;

export function digestOfDiff(report: DiffReport): Digest {
  return {
    command: "diff",
    headline: tally(report, PLAIN.colors),
    context: [...basisLines(report), ...report.warnings.map(inert)],
    topics: [
      ...report.errors.map(problemTopic),
      ...report.resources.map((resource) => topicOf(resource, report.generatedAt)),
      ...report.secondOpinions.flatMap(opinionTopics),
    ],
  };
}

function topicOf(resource: ResourceDiff, now: string): Topic {
  const { action, changes, origin, upgrade } = resource;
  const items = itemsOf(resource);
  const label = action === "unchanged" && items.length > 0 ? "note" : action;
  return {
    label: origin === "drift" ? `${label} (drift)` : label,
    title: inert(describeRef(resource)),
    level: worstLevel(items),
    rank: Number(origin === "drift") + 2 * Number(action === "unchanged"),
    outcome: outcomeOf(resource),
    items,
    body: () => [
      ...(upgrade ? upgradeLines(upgrade, PLAIN).map((line) => `! ${line.trim()}`) : []),
      ...remarksOf(resource).map(({ label, message }) => `! ${label}: ${inert(message)}`),
      ...changes.flatMap((change) => changeBlock(change, now)),
    ],
  };
}

function outcomeOf(resource: ResourceDiff): Topic["outcome"] {
  if (resource.action === "unchanged") return "passed";
  if (resource.action !== "unchecked") return "failed";
  return isWithheld(resource) ? "skipped" : "unchecked";
}

function itemsOf(resource: ResourceDiff): Item[] {
  const { action, changes, reasons, notes, deletion, upgrade } = resource;
  const item = (rule: string, level: Level, text: string, path: string, line = resource.line): Item => ({
    rule,
    level,
    message: inert(`${describeRef(resource)}: ${text}`),
    file: resource.file,
    line,
    key: `${rule} ${objectKey(resource)} ${path}`,
  });
  const losses = deletion?.takesAlong.length ? `, and with it ${deletion.takesAlong.join("; ")}` : "";
  return [
    ...(action === "create" || action === "delete"
      ? [item(action, LEVEL_OF[action], `it would be ${action}d${losses}`, "")]
      : []),
    ...reasons.map(({ message, path, line, cause, withheld }) =>
      item(action, withheld ? "warning" : LEVEL_OF[action], message, `${cause} ${path}`, line),
    ),
    ...(upgrade?.breaking ?? []).map(({ rule, path, message, fingerprint, line }) =>
      item(rule, "error", `${path && `${path}: `}${message}`, fingerprint, line),
    ),
    ...changes.map((change) => item("update", "note", changeSentence(change), change.path, change.line)),
    ...notes.map(({ kind, message, path, line }) => item(kind, LEVEL_OF[kind], message, path || message, line)),
    ...(resource.dryRun?.disagreements ?? []).map(({ path, message }) =>
      item("model-disagrees", "warning", message, path),
    ),
  ];
}

function changeSentence({ path, op, before = null, after = null, drift }: Change): string {
  const short = (value: Json): string => {
    const text = inlineYaml(value);
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
  };
  const edit = {
    add: () => `is added: ${short(after)}`,
    remove: () => `is removed, and was ${short(before)}`,
    reorder: () => "is reordered",
    change: () => `changes from ${short(before)} to ${short(after)}`,
  }[op]();
  return `${path} ${edit}${drift ? ` (set by ${drift.manager})` : ""}`;
}

function changeBlock({ path, before, after, drift, cause, origin }: Change, now: string): string[] {
  const linesOf = (value: Json | undefined): string[] => {
    if (value === undefined) return [];
    return typeof value === "string" && value.includes("\n")
      ? value.replace(/\n$/, "").split("\n").map(inertLine)
      : yamlLines(value);
  };
  const [was, is] = [linesOf(before), linesOf(after)];
  const isLong = before !== undefined && after !== undefined && was.length + is.length > 2;
  const edit = !isLong
    ? [...was.map((line) => `- ${line}`), ...is.map((line) => `+ ${line}`)]
    : typeof before === "string" && typeof after === "string"
      ? stringDiff(before, after, PLAIN)
      : lineDiff(was, is, PLAIN);
  const remarks = [
    drift && `drift: ${describeWriter(drift, now)}`,
    origin === "drift" && "not from this change",
    cause && `cause: ${inert(cause)}`,
  ];
  return [`@@ ${inert(path)} @@`, ...edit, ...remarks.flatMap((remark) => (remark ? `# ${remark}` : []))];
}

function opinionTopics({ owner, disagreements }: SecondOpinion): Topic[] {
  return disagreements.map((one) => {
    const fields = one.paths.length > 0 ? ` (${one.paths.join(", ")})` : "";
    const message = inert(`${owner}, on ${describeRef(one)}: ${one.message}${fields}`);
    return simpleTopic("second opinion", inert(describeRef(one)), "passed", {
      rule: "tool-disagrees",
      level: "warning",
      message,
      key: `${owner} ${objectKey(one)}`,
    });
  });
}

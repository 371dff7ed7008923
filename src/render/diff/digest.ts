import { describeRef, objectKey } from "../../object/identity.js";
import type { Json } from "../../object/json.js";
import {
  type Action,
  type Change,
  type DiffReport,
  type HookDiff,
  hasOnlyUnknowns,
  isChangedHook,
  isWithheld,
  type Note,
  type ResourceDiff,
  type SecondOpinion,
  type Stop,
} from "../../report/diff-report.js";
import type { Placement } from "../../report/plan-report.js";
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
import { basisLines } from "../text/summary-text.js";
import { inlineYaml, yamlLines } from "../text/yaml-text.js";
import { upgradeLines } from "../upgrade/summary.js";
import { describeWriter } from "./change-text.js";
import { consequenceTopic } from "./consequence-topic.js";
import { hookClause, hookName } from "./hook-text.js";
import { describeMove, remarksOf } from "./outline.js";
import { lineDiff, stringDiff } from "./string-diff.js";
import { diffTally, uncheckedLines, withDoubt } from "./verdict.js";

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
    headline: withDoubt(diffTally(report, PLAIN.colors), report),
    context: [...uncheckedLines(report), ...basisLines(report), ...report.warnings.map(inert)],
    topics: [
      ...report.errors.map(problemTopic),
      ...(report.stops ?? []).map(stopTopic),
      ...(report.consequences ?? []).map(consequenceTopic),
      ...report.resources.map((resource) => topicOf(resource, report.generatedAt)),
      ...(report.hooks ?? []).flatMap((hook) => hookTopics(hook, "passed", report.generatedAt)),
      ...report.secondOpinions.flatMap(opinionTopics),
    ],
  };
}

/** None for a hook that is not known to change. `outcome` follows the exit code, which a hook raises only in a plan. */
export function hookTopics(hook: HookDiff, outcome: Topic["outcome"], now: string): Topic[] {
  if (!isChangedHook(hook)) return [];
  const { action, changes, file, line } = hook;
  const edits = action === "update" ? changes.map(changeSentence) : [];
  const message = inert([`${hookName(hook)}: ${hookClause(hook)}`, ...edits].join("; "));
  const key = `hook ${objectKey(hook)} ${hook.phases.join()}`;
  const item = { rule: "hook", level: "note", message, file, line, key } as const;
  const body = () => [`! ${inert(hookClause(hook))}`, ...changes.flatMap((change) => changeBlock(change, now))];
  return [{ ...simpleTopic(`${action} hook`, inert(hookName(hook)), outcome, item), body }];
}

export function topicOf(resource: ResourceDiff, now: string): Topic {
  const { action, changes, origin, upgrade } = resource;
  const items = itemsOf(resource);
  const label = action === "unchanged" && items.length > 0 ? "note" : action;
  return {
    label: origin === "drift" ? `${label} (drift)` : label,
    title: inert(describeRef(resource)),
    level: worstLevel(items),
    rank: rankOf(resource),
    outcome: outcomeOf(resource),
    items,
    body: () => [
      ...(upgrade ? upgradeLines(upgrade, PLAIN).map((line) => `! ${line.trim()}`) : []),
      ...remarksOf(resource).map(({ label, message }) => `! ${label}: ${inert(message)}`),
      ...changes.flatMap((change) => changeBlock(change, now)),
    ],
  };
}

/** This change comes first, then drift, and last the objects that stay as they are. */
function rankOf({ action, origin }: ResourceDiff): number {
  const rank = action === "unchanged" ? 2 : 0;
  return origin === "drift" ? rank + 1 : rank;
}

function outcomeOf(resource: ResourceDiff): Topic["outcome"] {
  if (resource.action === "unchanged") return "passed";
  if (resource.action !== "unchecked") return "failed";
  return isWithheld(resource) || hasOnlyUnknowns(resource) ? "skipped" : "unchecked";
}

function itemsOf(resource: ResourceDiff & Placement): Item[] {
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
    ...(resource.movedFrom === undefined ? [] : [item("moved", "note", describeMove(resource), "")]),
    ...reasons.map(({ message, path, line, cause, withheld }) =>
      item(action, withheld ? "warning" : LEVEL_OF[action], message, `${cause} ${path}`, line),
    ),
    ...(upgrade?.breaking ?? []).map(({ rule, path, message, fingerprint, line, approval }) =>
      item(rule, approval ? "note" : "error", `${path && `${path}: `}${message}`, fingerprint, line),
    ),
    ...changes.map((change) => item("update", "note", changeSentence(change), change.path, change.line)),
    ...notes.map(({ kind, warning, message, path, line }) =>
      item(kind, warning ? "warning" : LEVEL_OF[kind], message, path || message, line),
    ),
    ...(resource.dryRun?.disagreements ?? []).map(({ path, message }) =>
      item("model-disagrees", "warning", message, path),
    ),
  ];
}

function changeSentence({ path, op, before = null, after = null, drift }: Change): string {
  const edit = {
    add: () => `is added: ${shortValue(after)}`,
    remove: () => `is removed, and was ${shortValue(before)}`,
    reorder: () => "is reordered",
    change: () => `changes from ${shortValue(before)} to ${shortValue(after)}`,
  }[op]();
  const writer = drift ? ` (set by ${drift.manager})` : "";
  return `${path} ${edit}${writer}`;
}

function shortValue(value: Json): string {
  const text = inlineYaml(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

export function changeBlock(change: Change, now: string): string[] {
  const { path, drift, cause, origin } = change;
  const remarks = [
    drift && `drift: ${describeWriter(drift, now)}`,
    origin === "drift" && "not from this change",
    cause && `cause: ${inert(cause)}`,
  ].filter(Boolean);
  return [`@@ ${inert(path)} @@`, ...editLines(change), ...remarks.map((remark) => `# ${remark}`)];
}

function editLines({ before, after }: Change): string[] {
  const removed = valueLines(before);
  const added = valueLines(after);
  const lines = [...removed, ...added];
  const isLong = lines.length > 2 || lines.some((line) => line.length > LONGEST_VALUE);
  const needsDiff = before !== undefined && after !== undefined && isLong;
  if (!needsDiff) return [...removed.map((line) => `- ${line}`), ...added.map((line) => `+ ${line}`)];
  if (typeof before === "string" && typeof after === "string") return stringDiff(before, after, PLAIN);
  return lineDiff(removed, added, PLAIN);
}

function valueLines(value: Json | undefined): string[] {
  if (value === undefined) return [];
  if (typeof value !== "string" || !value.includes("\n")) return yamlLines(value);
  return value.replace(/\n$/, "").split("\n").map(inertLine);
}

export function stopTopic({ owner, kind, message, cluster }: Stop): Topic {
  const isRefused = kind === "refused";
  const title = inert(cluster ? `${cluster}: ${owner}` : owner);
  const level = isRefused ? "error" : "warning";
  const item = { rule: `sync-${kind}`, level, message: inert(message), key: `${title} ${message}` } as const;
  return { ...simpleTopic(isRefused ? "stopped" : "waits", title, isRefused ? "failed" : "passed", item), rank: -1 };
}

export function opinionTopics({ owner, disagreements }: SecondOpinion): Topic[] {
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

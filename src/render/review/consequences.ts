import { groupBy, sharedValue } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import {
  bySeverity,
  type Cause,
  type Consequence,
  type Consequences,
  type UncheckedConsequences,
} from "../../report/consequence.js";
import { countOf } from "../text/style.js";
import { clusterNames, countKinds, distinctObjects, listOf } from "./names.js";

/** Consequences that say the same of several objects, or in several clusters. No text in it is escaped. */
export interface FoldedConsequence extends Pick<Consequence, "rule" | "severity" | "approval" | "origin"> {
  /** `78 Deployments restart`, or the message itself where it is about one object. */
  readonly sentence: string;
  /** `because ConfigMap shop/settings changes data.url`. Absent where the sentence says it all, or the causes differ. */
  readonly because?: string | undefined;
  /** Where the cause is written. Absent where the members' causes are in different files. */
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  /** Empty outside a plan. */
  readonly clusters: readonly string[];
  readonly members: readonly [Consequence, ...Consequence[]];
}

const CAUSES_SHOWN = 2;
const CLUSTERS_SHOWN = 3;
const PATHS_SHOWN = 2;
const FINGERPRINT_SHOWN = 8;
const FATES: Readonly<Record<Cause["action"], string>> = {
  create: "is created",
  update: "changes",
  recreate: "is recreated",
  delete: "is deleted",
  rejected: "is rejected",
};

export function isOpenDanger({ severity, approval }: Pick<Consequence, "severity" | "approval">): boolean {
  return severity === "danger" && approval === undefined;
}

export function shortFingerprint({ fingerprint }: Consequence): string {
  return fingerprint.slice(0, FINGERPRINT_SHOWN);
}

/** The worst first, and within a severity the approved last. */
export function foldConsequences(consequences: readonly Consequence[] = []): FoldedConsequence[] {
  const folded = [...groupBy(consequences, likenessOf).values()].map(fold);
  return folded.sort((a, b) => bySeverity(a, b) || Number(isOpenDanger(b)) - Number(isOpenDanger(a)));
}

function likenessOf(consequence: Consequence): string {
  const { rule, severity, message, approval, origin } = consequence;
  // A danger keeps its own cause in view.
  const because = severity === "danger" ? becauseOf(consequence) : undefined;
  return JSON.stringify([rule, severity, clauseOf(consequence) ?? [message], because, approval, origin === "drift"]);
}

function clauseOf(consequence: Consequence): string | undefined {
  const subject = `${describeRef(consequence)} `;
  return consequence.message.startsWith(subject) ? consequence.message.slice(subject.length) : undefined;
}

function fold(members: FoldedConsequence["members"]): FoldedConsequence {
  const [first] = members;
  const { rule, severity, approval, origin } = first;
  const places = members.map(locatedCause);
  return {
    rule,
    severity,
    approval,
    origin,
    sentence: sentenceOf(members),
    because: sharedValue(members.map(becauseOf)),
    file: sharedValue(places.map((place) => place?.file)),
    line: sharedValue(places.map((place) => `${place?.file}:${place?.line}`)) ? places[0]?.line : undefined,
    clusters: clusterNames(members),
    members,
  };
}

function sentenceOf(members: FoldedConsequence["members"]): string {
  const [first] = members;
  const clause = clauseOf(first);
  if (clause === undefined || distinctObjects(members).length === 1) return first.message;
  if (clause === "restarts") return `${countKinds(members)} restart`;
  // "Each" spares a clause of any shape the plural.
  return `Each of ${countKinds(members)} ${clause}`;
}

/** The first cause that is written in a file. */
export function locatedCause({ causes }: Consequence): Cause | undefined {
  return causes.find(({ file }) => file !== undefined);
}

export function becauseOf(consequence: Consequence): string | undefined {
  const clauses = new Set(consequence.causes.flatMap((cause) => causeClause(cause, consequence) ?? []));
  return clauses.size > 0 ? `because ${listOf([...clauses], CAUSES_SHOWN)}` : undefined;
}

function causeClause(cause: Cause, consequence: Consequence): string | undefined {
  const { action, paths, owner, withOwner } = cause;
  const isItself = describeRef(cause) === describeRef(consequence);
  const object = isItself ? "it" : describeRef(cause);
  if (action === "delete" && owner !== undefined) {
    if (withOwner) return `${owner} is removed, and takes ${object} along`;
    // The owner may be a base revision, which still has the object.
    return `${owner} holds ${object} and the source no longer does`;
  }
  if (action === "update" && paths.length > 0) return `${object} changes ${describePaths(paths)}`;
  return isItself ? undefined : `${object} ${FATES[action]}`;
}

/** Many paths read as the field that holds them all, such as `spec.template`. */
function describePaths(paths: readonly string[]): string {
  if (paths.length <= PATHS_SHOWN) return listOf(paths);
  const fields = (/^[\w.-]*/.exec(paths[0] ?? "")?.[0] ?? "").split(".");
  const parents = fields.map((_, index) => fields.slice(0, index + 1).join("."));
  const holdsAll = (parent: string): boolean =>
    paths.every((path) => path.startsWith(`${parent}.`) || path.startsWith(`${parent}[`));
  const parent = parents.findLast(holdsAll);
  return parent ? `${countOf(paths.length, "field")} of ${parent}` : listOf(paths, PATHS_SHOWN);
}

/** `2 dangers, 1 approved danger`. Empty where there is none, which does not say that all was checked. */
export function dangerCounts(consequences: readonly Consequence[] = []): { open: string; approved: string } {
  const dangers = consequences.filter(({ severity }) => severity === "danger");
  const open = dangers.filter(isOpenDanger).length;
  const approved = dangers.length - open;
  return {
    open: open > 0 ? countOf(open, "danger") : "",
    approved: approved > 0 ? countOf(approved, "approved danger") : "",
  };
}

/** Sentences, not escaped, on why there may be more consequences. More reasons than `most` share one sentence. */
export function uncheckedSentences(
  report: Consequences & { readonly clusters?: readonly unknown[] },
  most = Infinity,
): string[] {
  const { consequences, uncheckedConsequences: all = [] } = report;
  if (consequences === undefined) return ["Not checked: consequences, as an earlier release saved this report."];
  const sentenceOf = (gaps: readonly UncheckedConsequences[], reason: string): string => {
    const rules = [...new Set(gaps.flatMap((gap) => gap.rules))];
    const what = gaps.some((gap) => gap.rules.length === 0) ? "some consequences" : listOf(rules);
    const clusters = clusterNames(gaps);
    const isEverywhere = clusters.length === 0 || clusters.length === report.clusters?.length;
    const where = isEverywhere ? "" : ` in ${listOf(clusters, CLUSTERS_SHOWN)}`;
    return `Not checked${where}: ${what}, as ${reason}.`;
  };
  const byReason = groupBy(all, ({ reason }) => reason);
  if (byReason.size <= most) return [...byReason].map(([reason, gaps]) => sentenceOf(gaps, reason));
  const [first] = byReason.keys();
  return [sentenceOf(all, `${first}, and for ${countOf(byReason.size - 1, "more reason")}`)];
}

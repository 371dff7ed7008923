import { groupBy, uniqueBy } from "../object/collections.js";
import { messageOf } from "../object/errors.js";
import { bareRef, describeRef, objectKey } from "../object/identity.js";
import {
  bySeverity,
  type Cause,
  type Consequence,
  type Consequences,
  type UncheckedConsequences,
} from "../report/consequence.js";
import type { Change } from "../report/diff-report.js";
import { editsAt } from "./change.js";
import { type Apply, Cluster, indexOf, type PolicyReader } from "./cluster.js";
import type { Neighbours } from "./neighbours.js";
import { NO_CLUSTER_READ } from "./repository.js";
import type { Blame, ConsequenceRule, Finding } from "./rule.js";
import { CONSEQUENCE_RULES } from "./rules/index.js";

export interface JudgeSettings {
  /** Gives hexadecimal digits. */
  readonly hash: (text: string) => string;
  /** Its name in a plan. An approval holds for one cluster. */
  readonly cluster?: string | undefined;
  readonly readPolicies?: PolicyReader;
}

const FINGERPRINT_DIGITS = 16;

/** What an apply does to running things, by every rule. A rule that fails costs its own findings, and says so. */
export async function judge(
  apply: Apply,
  neighbours: Neighbours,
  settings: JudgeSettings,
): Promise<Required<Consequences>> {
  if (apply.changes.length === 0) return { consequences: [], uncheckedConsequences: [] };
  const index = indexOf(apply);
  const runs = CONSEQUENCE_RULES.map((rule) => run(rule, new Cluster(index, neighbours, settings.readPolicies)));
  const verdicts = await Promise.all(runs);
  const all = verdicts.flatMap(({ rule, findings }) => findings.map((one) => consequenceOf(rule, one, settings)));
  const gaps = verdicts.flatMap(({ rule, gaps }) => gaps.map((reason) => ({ rule: rule.id, reason })));
  const unchecked = [...(neighbours.isLive ? [] : [{ rules: [], reason: NO_CLUSTER_READ }]), ...byReason(gaps)];
  const { cluster } = settings;
  return {
    consequences: uniqueBy(all.sort(bySeverity), ({ fingerprint }) => fingerprint),
    uncheckedConsequences: unchecked.map((gap) => ({ ...gap, ...(cluster !== undefined && { cluster }) })),
  };
}

interface Verdict {
  readonly rule: ConsequenceRule;
  readonly findings: readonly Finding[];
  readonly gaps: readonly string[];
}

async function run(rule: ConsequenceRule, cluster: Cluster): Promise<Verdict> {
  try {
    const findings = await rule.find(cluster);
    // The gaps came in the order in which the server answered.
    return { rule, findings, gaps: [...cluster.gaps].filter((reason) => reason !== NO_CLUSTER_READ).sort() };
  } catch (error) {
    return { rule, findings: [], gaps: [`kubedelta failed: ${messageOf(error)}`] };
  }
}

function byReason(gaps: readonly { readonly rule: string; readonly reason: string }[]): UncheckedConsequences[] {
  const groups = groupBy(gaps, ({ reason }) => reason);
  return [...groups].map(([reason, group]) => ({ rules: group.map(({ rule }) => rule), reason }));
}

function consequenceOf({ id }: ConsequenceRule, finding: Finding, { hash, cluster }: JudgeSettings): Consequence {
  const { ref, severity, clause, identity } = finding;
  const causes = uniqueBy(finding.causes, ({ change }) => change);
  const covered = JSON.stringify([id, cluster ?? "", objectKey(ref), severity, identity]);
  const origin = originOf(causes);
  return {
    rule: id,
    severity,
    message: `${describeRef(ref)} ${clause}`,
    ...bareRef(ref),
    causes: causes.map(causeOf),
    fingerprint: hash(covered).slice(0, FINGERPRINT_DIGITS),
    ...(origin && { origin }),
    ...(cluster !== undefined && { cluster }),
  };
}

function editsOf({ change, paths = [] }: Blame): Change[] {
  return editsAt(change, ...paths);
}

function causeOf(blame: Blame): Cause {
  const { ref, action, entry, owner } = blame.change;
  const edits = editsOf(blame);
  const { file, line } = edits.find((edit) => edit.line !== undefined) ?? entry;
  const place = file ?? entry.file;
  return {
    ...bareRef(ref),
    action,
    paths: edits.map(({ path }) => path),
    ...(place !== undefined && { file: place }),
    ...(line !== undefined && { line }),
    ...(owner && { owner }),
    ...(entry.deletion?.withOwner && { withOwner: true }),
  };
}

function originOf(causes: readonly Blame[]): Consequence["origin"] {
  const origins = causes.flatMap((blame) => {
    const edits = editsOf(blame);
    return edits.length > 0 ? edits.map(({ origin }) => origin) : [blame.change.entry.origin];
  });
  if (origins.every((origin) => origin === undefined)) return undefined;
  return origins.includes("change") ? "change" : "drift";
}

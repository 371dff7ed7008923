import { CONSEQUENCE_RULES } from "../../consequences/rules/index.js";
import { uniqueBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { describeChange } from "../../render/upgrade/descriptions.js";
import { type Approvable, chooseBy } from "../../report/choose-approvals.js";
import type { Consequence } from "../../report/consequence.js";
import type { DiffReport, ResourceDiff } from "../../report/diff-report.js";
import { RULES } from "../../upgrade/catalog.js";
import { approvalEntry } from "../../upgrade/policy/approvals.js";

/** What a diff or a plan can approve: a consequence, or a break of a CRD. */
interface Risk {
  readonly rule: string;
  readonly fingerprint: string;
  readonly needsApproval: boolean;
  /** For the approvals file. */
  entry(reason: string): JsonObject;
}

/** The risks that `--approve` names. @throws KubedeltaError for a word that names none. */
export function chooseRisks(report: Pick<DiffReport, "consequences" | "resources">, words: readonly string[]): Risk[] {
  const { consequences = [], resources } = report;
  const approvable: Approvable<Risk> = {
    // A break has the same fingerprint in every cluster.
    all: distinct([...consequences.map(consequenceRisk), ...resources.flatMap(breakRisks)]),
    rules: [...CONSEQUENCE_RULES.map(({ id }) => id), ...Object.keys(RULES)],
    noun: "consequence of this change",
    idsOf: (risk) => risk,
    needsApproval: (risk) => risk.needsApproval,
  };
  return distinct(words.flatMap((word) => chooseBy(word, approvable)));
}

function distinct(risks: readonly Risk[]): Risk[] {
  return uniqueBy(risks, ({ fingerprint }) => fingerprint);
}

function consequenceRisk(consequence: Consequence): Risk {
  const { fingerprint, rule, severity, cluster, message } = consequence;
  const at = cluster === undefined ? describeRef(consequence) : `${describeRef(consequence)} in ${cluster}`;
  const entry = (reason: string): JsonObject => ({ fingerprint, rule, at, change: message, reason });
  return { rule, fingerprint, needsApproval: severity !== "info", entry };
}

function breakRisks({ name, upgrade }: ResourceDiff): Risk[] {
  return (upgrade?.breaking ?? []).map((finding) => ({
    rule: finding.rule,
    fingerprint: finding.fingerprint,
    needsApproval: true,
    entry: (reason) => approvalEntry({ crd: name, finding }, describeChange(finding), reason),
  }));
}

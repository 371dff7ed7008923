import { describeRef, objectKey } from "../../object/identity.js";
import type { AffectedObject, CrdUpgrade, UpgradeReport } from "../../report/upgrade-report.js";
import { isDescription, weightOf } from "../../upgrade/descriptions/touches.js";
import { type Digest, type Item, type Level, PLAIN, problemTopic, type Topic, uncheckedTopic } from "../text/digest.js";
import { inert } from "../text/inert.js";
import { countOf, groupDigits } from "../text/style.js";
import { wordDiff } from "./descriptions.js";
import { type CrdFinding, crdFindingsOf, type FindingGroup, findingLines, groupFindings } from "./finding.js";
import { impactLines, impactSentence } from "./impact.js";
import { describePlaces } from "./summary.js";

const STYLE = { ...PLAIN, all: false };

export function digestOfUpgrade(report: UpgradeReport): Digest {
  const findings = crdFindingsOf(report);
  const notable = findings.filter(({ verdict }) => verdict !== "safe");
  const stale = report.staleApprovals.map(({ approves }) => approves);
  return {
    command: "upgrade",
    headline: headlineOf(report, findings),
    context: [
      inert(`${report.old} → ${report.new}`),
      ...[impactSentence(report)].filter(Boolean),
      ...(stale.length > 0 ? [inert(`These approvals match no finding: ${stale.join(", ")}.`)] : []),
      ...report.warnings.map(inert),
    ],
    topics: [
      ...report.errors.map(problemTopic),
      ...groupFindings(notable, STYLE).map(topicOf),
      ...report.crds.flatMap((crd) => crdTopics(crd, report)),
    ],
  };
}

function headlineOf({ verdict, crds, errors }: UpgradeReport, findings: readonly CrdFinding[]): string {
  const count = (test: (finding: CrdFinding) => unknown): number => findings.filter(test).length;
  const parts = [
    [count((one) => one.verdict === "breaking"), "breaking"],
    [count((one) => one.verdict === "caution" && !isDescription(one)), "to look at"],
    [count((one) => one.verdict === "caution" && isDescription(one)), "on descriptions"],
    [count((one) => one.verdict === "safe"), "safe"],
    [count((one) => one.approval), "of all these approved"],
  ] as const;
  const tally = parts.flatMap(([number, label]) => (number > 0 ? `${groupDigits(number)} ${label}` : [])).join(", ");
  const incomplete = errors.length > 0 || crds.some(({ change }) => change === "unchecked");
  const opening = incomplete ? "Incomplete, so far" : "Verdict:";
  return `${opening} ${verdict}. Findings in ${countOf(crds.length, "CRD")}: ${tally || "none"}.`;
}

function topicOf(group: FindingGroup): Topic {
  const [first] = group;
  const level = levelOf(first);
  const others = group.length > 1 ? ` and ${groupDigits(group.length - 1)} more` : "";
  return {
    label: labelOf(first),
    title: firstPlaceOf(first) + others,
    level,
    rank: isMereDescription(first) ? 100 - weightOf(first.touches) : 0,
    outcome: level === "error" ? "failed" : "passed",
    items: group.map((finding) => itemOf(finding, level)),
    body: () => findingLines(group, { ...STYLE, all: first.verdict === "breaking" }, new Set()),
  };
}

/** The configuration may make an edited description breaking. */
function isMereDescription(finding: CrdFinding): boolean {
  return isDescription(finding) && finding.verdict !== "breaking";
}

function levelOf(finding: CrdFinding): Level {
  if (finding.approval || isMereDescription(finding)) return "note";
  return finding.verdict === "breaking" ? "error" : "warning";
}

function labelOf(finding: CrdFinding): string {
  if (finding.approval) return `approved ${finding.verdict}`;
  if (isMereDescription(finding)) return "description";
  return finding.proof === "undecided" ? "undecided" : finding.verdict;
}

function firstPlaceOf({ crd, places }: CrdFinding): string {
  const [place] = describePlaces(places);
  return place ? `${inert(crd)} ${place}` : inert(crd);
}

function itemOf(finding: CrdFinding, level: Level): Item {
  const { rule, message, fingerprint, file, line, witness, advice = "", approval } = finding;
  const edit = isDescription(finding) ? `: ${wordDiff(finding, PLAIN.colors, false).join(" ")}` : "";
  const example = witness ? ` In the witness, ${witness.outcome}.` : "";
  const explanation = inert(`${example} ${advice}`).trimEnd();
  return {
    rule,
    level,
    message: `${firstPlaceOf(finding)}: ${inert(message)}${edit}.${explanation}`,
    file,
    line,
    key: fingerprint,
    approvalReason: approval?.reason,
  };
}

function crdTopics(crd: CrdUpgrade, report: UpgradeReport): Topic[] {
  const { name, change, reason = "", impact, findings } = crd;
  if (change === "unchecked") return [uncheckedTopic(name, reason)];
  const topics: Topic[] = (impact?.unchecked ?? []).map((why) => uncheckedTopic(`Part of the objects of ${name}`, why));
  if (impact && impact.affectedCount + impact.lostVersions.length > 0) {
    topics.push({
      label: "objects affected",
      title: inert(name),
      level: "error",
      rank: -1,
      outcome: "failed",
      items: [
        ...impact.lostVersions.map((version) => lostVersionItem(name, version)),
        ...impact.affected.map(affectedItem),
      ],
      body: () => impactLines({ ...report, crds: [crd] }, STYLE),
    });
  }
  if (findings.every(({ verdict }) => verdict === "safe")) {
    topics.push({ label: "safe", title: inert(name), level: "note", outcome: "passed", items: [], body: () => [] });
  }
  return topics;
}

function lostVersionItem(crd: string, version: string): Item {
  const message = inert(`${crd} ${version} goes away, but is still in use`);
  return { rule: "affected", level: "error", message, key: `affected ${crd} ${version}` };
}

function affectedItem({ file, line, effects, details, ...ref }: AffectedObject): Item {
  const detail = details[0]?.message ?? "";
  const message = inert(`${describeRef(ref)} is ${effects.join(", ")} under the new CRD. ${detail}`.trimEnd());
  return { rule: "affected", level: "error", message, file, line, key: `affected ${objectKey(ref)}` };
}

import { describeRef, objectKey } from "../../object/identity.js";
import type { CrdUpgrade, UpgradeReport } from "../../report/upgrade-report.js";
import { isDescription, weightOf } from "../../upgrade/descriptions/touches.js";
import { type Digest, type Item, PLAIN, problemTopic, type Topic, uncheckedTopic } from "../text/digest.js";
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
  return `${incomplete ? "Incomplete, so far " : "Verdict: "}${verdict}. Findings in ${countOf(crds.length, "CRD")}: ${tally || "none"}.`;
}

function topicOf(group: FindingGroup): Topic {
  const [first] = group;
  const { verdict, approval, touches, proof } = first;
  const description = isDescription(first) && verdict !== "breaking";
  const level = approval || description ? "note" : verdict === "breaking" ? "error" : "warning";
  const items = group.map((finding): Item => {
    const { crd, rule, places, message, fingerprint, file, line, witness, advice } = finding;
    const edit = isDescription(finding) ? `: ${wordDiff(finding, PLAIN.colors, false).join(" ")}` : "";
    const place = [inert(crd), ...describePlaces(places).slice(0, 1)].join(" ");
    const shown = witness ? ` In the witness, ${witness.outcome}.` : "";
    return {
      rule,
      level,
      message: `${place}: ${inert(message)}${edit}.${inert(`${shown} ${advice ?? ""}`).trimEnd()}`,
      file,
      line,
      key: fingerprint,
      excuse: finding.approval?.reason,
    };
  });
  const others = group.length > 1 ? ` and ${groupDigits(group.length - 1)} more` : "";
  return {
    label: approval
      ? `approved ${verdict}`
      : description
        ? "description"
        : proof === "undecided"
          ? "undecided"
          : verdict,
    title: `${[inert(first.crd), ...describePlaces(first.places).slice(0, 1)].join(" ")}${others}`,
    level,
    rank: description ? 100 - weightOf(touches) : 0,
    outcome: level === "error" ? "failed" : "passed",
    items,
    body: () => findingLines(group, { ...STYLE, all: verdict === "breaking" }, new Set()),
  };
}

function crdTopics(crd: CrdUpgrade, report: UpgradeReport): Topic[] {
  const { name, change, reason = "", impact, findings } = crd;
  if (change === "unchecked") return [uncheckedTopic(name, reason)];
  const topics: Topic[] = (impact?.unchecked ?? []).map((why) => uncheckedTopic(`Part of the objects of ${name}`, why));
  if (impact && impact.affectedCount + impact.lostVersions.length > 0) {
    const items = impact.affected.map(({ file, line, effects, details, ...ref }): Item => {
      const message = inert(
        `${describeRef(ref)} is ${effects.join(", ")} under the new CRD. ${details[0]?.message ?? ""}`.trimEnd(),
      );
      return { rule: "affected", level: "error", message, file, line, key: `affected ${objectKey(ref)}` };
    });
    const lost = impact.lostVersions.map(
      (version): Item => ({
        rule: "affected",
        level: "error",
        message: inert(`${name} ${version} goes away, but is still in use`),
        key: `affected ${name} ${version}`,
      }),
    );
    topics.push({
      label: "objects affected",
      title: inert(name),
      level: "error",
      rank: -1,
      outcome: "failed",
      items: [...lost, ...items],
      body: () => impactLines({ ...report, crds: [crd] }, STYLE),
    });
  }
  if (findings.every(({ verdict }) => verdict === "safe")) {
    topics.push({ label: "safe", title: inert(name), level: "note", outcome: "passed", items: [], body: () => [] });
  }
  return topics;
}

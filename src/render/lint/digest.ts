import { groupBy } from "../../object/collections.js";
import { describeRef, objectKey } from "../../object/identity.js";
import type { LintFinding, LintReport } from "../../report/lint-report.js";
import { type Digest, problemTopic, type Topic, uncheckedTopic, worstLevel } from "../text/digest.js";
import { inert } from "../text/inert.js";
import { describeLocation } from "../text/summary-text.js";
import { lintTally } from "./text.js";

export function digestOfLint(report: LintReport): Digest {
  const byObject = groupBy(report.findings, (finding) => `${finding.file} ${objectKey(finding)}`);
  return {
    command: "lint",
    headline: lintTally(report),
    context: [inert(`Built-in kinds are those of Kubernetes ${report.kubernetes}.`)],
    topics: [
      ...report.errors.map(problemTopic),
      ...[...byObject.values()].map(topicOf),
      ...report.unchecked.map((object) => ({
        ...uncheckedTopic(describeRef(object), object.message, object),
        rank: 1,
      })),
    ],
  };
}

function topicOf(findings: readonly [LintFinding, ...LintFinding[]]): Topic {
  const items = findings.map(({ rule, severity, message, file, line, fingerprint, ...ref }) => ({
    rule,
    level: severity,
    message: inert(`${describeRef(ref)}: ${message}`),
    file,
    line,
    key: fingerprint,
  }));
  const level = worstLevel(items);
  return {
    label: level,
    title: inert(describeRef(findings[0])),
    level,
    outcome: "failed",
    items,
    body: () => findings.map(findingLine),
  };
}

function findingLine(finding: LintFinding): string {
  const text = inert(`${finding.message} (${finding.rule})`);
  return `${describeLocation(finding)}: ${text}`;
}

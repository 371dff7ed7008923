import { groupBy } from "../../object/collections.js";
import { describeRef, objectKey } from "../../object/identity.js";
import type { LintReport } from "../../report/lint-report.js";
import { type Digest, problemTopic, type Topic, uncheckedTopic, worstLevel } from "../text/digest.js";
import { inert } from "../text/inert.js";
import { describeLocation } from "../text/summary-text.js";
import { lintTally } from "./text.js";

export function digestOfLint(report: LintReport): Digest {
  const topics = [...groupBy(report.findings, (finding) => `${finding.file} ${objectKey(finding)}`).values()].map(
    (findings): Topic => {
      const items = findings.map(({ rule, severity, message, file, line, fingerprint, ...ref }) => ({
        rule,
        level: severity,
        message: inert(`${describeRef(ref)}: ${message}`),
        file,
        line,
        key: fingerprint,
      }));
      const body = (): string[] =>
        findings.map((finding) => `${describeLocation(finding)}: ${inert(`${finding.message} (${finding.rule})`)}`);
      return {
        label: worstLevel(items),
        title: inert(describeRef(findings[0])),
        level: worstLevel(items),
        outcome: "failed",
        items,
        body,
      };
    },
  );
  return {
    command: "lint",
    headline: lintTally(report),
    context: [inert(`Built-in kinds are those of Kubernetes ${report.kubernetes}.`)],
    topics: [
      ...report.errors.map(problemTopic),
      ...topics,
      ...report.unchecked.map((object) => ({
        ...uncheckedTopic(describeRef(object), object.message, object),
        rank: 1,
      })),
    ],
  };
}

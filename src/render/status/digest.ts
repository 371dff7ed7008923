import { groupBy } from "../../object/collections.js";
import { describeRef, objectKey } from "../../object/identity.js";
import { findingKey } from "../../report/report.js";
import type { StatusReport } from "../../report/status-report.js";
import { type Digest, PLAIN, type Topic, uncheckedTopic } from "../text/digest.js";
import { inert } from "../text/inert.js";
import { countOf } from "../text/style.js";
import { diagnosisLines } from "./text.js";

export function digestOfStatus(report: StatusReport): Digest {
  const { summary, against, namespace, diagnoses, unchecked, settling, now } = report;
  const byObject = groupBy(report.findings, objectKey);
  const found =
    diagnoses.length > 0
      ? `${countOf(summary.errors, "error")} and ${countOf(summary.warnings, "warning")}`
      : "No finding";
  const topics = diagnoses.map((diagnosis): Topic => {
    const findings = byObject.get(objectKey(diagnosis)) ?? [];
    const items = findings.map((finding) => ({
      rule: finding.rule,
      level: finding.severity,
      message: inert(`${describeRef(finding)}: ${finding.message}. ${finding.cure.text}`),
      key: findingKey(finding),
    }));
    const body = (): string[] =>
      diagnosisLines(diagnosis, findings, now, PLAIN)
        .slice(1)
        .map((line) => line.slice(2));
    return {
      label: diagnosis.severity,
      title: inert(describeRef(diagnosis)),
      level: diagnosis.severity,
      outcome: "failed",
      items,
      body,
    };
  });
  return {
    command: "status",
    headline: `${found} in ${countOf(summary.checked, "checked object")}.${unchecked.length > 0 ? " Some things could not be checked." : ""}`,
    context: [
      inert(
        `Checked ${namespace === undefined ? "all namespaces" : `namespace ${namespace}`} of ${against.type} ${against.name}, as of ${now}.`,
      ),
      ...(settling.length > 0 ? [`${countOf(settling.length, "disagreement")} too recent to judge.`] : []),
      ...report.warnings.map(inert),
    ],
    topics: [...topics, ...unchecked.map(({ what, reason }) => ({ ...uncheckedTopic(what, reason), rank: 1 }))],
  };
}

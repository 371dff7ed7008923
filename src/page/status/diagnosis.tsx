import { useContext } from "preact/hooks";
import { describeRef, objectKey } from "../../object/identity.js";
import { describeManager, distinctEvidence, trailText, valueText } from "../../render/status/text.js";
import { findingKey } from "../../report/report.js";
import type { Diagnosis, Disagreement, Evidence, StatusFinding } from "../../report/status-report.js";
import { useNow } from "../parts/clock.js";
import { Command } from "../parts/command.js";
import { Capped } from "../parts/folding.js";
import { Permalink, Row, Tags } from "../parts/labels.js";
import { durationText, FirstSeen, Lasted } from "../parts/lasted.js";
import { STATES } from "../states.js";
import { Chain } from "./chain.js";

export function findingId(finding: Disagreement): string {
  return `${objectKey(finding)}/${finding.rule}`;
}

interface DiagnosisProps {
  readonly diagnosis: Diagnosis;
  /** The cause first. */
  readonly findings: readonly StatusFinding[];
  readonly now: string;
}

export function DiagnosisBody({ diagnosis, findings, now: reportedAt }: DiagnosisProps) {
  const now = useNow(reportedAt);
  const firstSeen = useContext(FirstSeen);
  const cure = findings[0]?.cure;
  const trail = findings[0] && trailText(findings[0]);
  const isOwn = (one: Evidence): boolean => objectKey(one) === objectKey(diagnosis);
  const evidence = distinctEvidence(findings).sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  const firstLabel = findings.length === 1 ? "finding" : "cause";
  return (
    <>
      {diagnosis.chain.length > 0 && (
        <Row label="scaling">
          <Chain links={diagnosis.chain} />
        </Row>
      )}
      {trail && <Row label="trail">{trail}</Row>}
      {findings.map((finding, index) => {
        const { rule, severity, message, since } = finding;
        const label = index === 0 ? firstLabel : "symptom";
        // A watcher's own time would be said twice.
        const age = since && since !== firstSeen?.[findingKey(finding)] && durationText(since, now);
        return (
          <Row key={rule} label={label} tone={index === 0 ? STATES[severity][1] : undefined}>
            <div class="spread">
              <span class={index === 0 ? "strong" : ""}>{message}</span>
              <span class="meta">
                <Tags tags={[severity !== diagnosis.severity && severity, rule, age]} />
                <Lasted seenAs={findingKey(finding)} />
                <Permalink id={findingId(finding)} />
              </span>
            </div>
          </Row>
        );
      })}
      {cure && (
        <Row label="cure" tone="good">
          {cure.text}
          {cure.command && <Command text={cure.command} />}
        </Row>
      )}
      {evidence.length > 0 && (
        <Row label="evidence">
          <div class="evidence">
            <Capped items={evidence} first={12}>
              {(one, index) => <EvidenceLine one={one} above={evidence[index - 1]} now={now} />}
            </Capped>
          </div>
        </Row>
      )}
    </>
  );
}

interface EvidenceProps {
  readonly one: Evidence;
  readonly above: Evidence | undefined;
  readonly now: string;
}

function EvidenceLine({ one, above, now }: EvidenceProps) {
  const { path, value } = one;
  return (
    <>
      {(!above || objectKey(above) !== objectKey(one)) && <span class="owner">{describeRef(one)}</span>}
      <code>
        {path} = <b>{valueText(value)}</b>
      </code>
      <span class="muted">{describeManager(one, now)}</span>
    </>
  );
}

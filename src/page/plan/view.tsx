import { describeRef } from "../../object/identity.js";
import { hasFailed, remarkOnOwner } from "../../render/plan/clusters.js";
import { planBasisLines, planHeadline, verdictLines } from "../../render/plan/verdict.js";
import { PLAIN } from "../../render/text/digest.js";
import { describeLocation } from "../../render/text/summary-text.js";
import { type PlanOwner, type PlanReport, planExitCode } from "../../report/plan-report.js";
import { diffView } from "../diff/view.js";
import { Capped } from "../parts/folding.js";
import { ObjectTitle, Row } from "../parts/labels.js";
import type { State, Tone } from "../states.js";
import type { Item, View } from "../view.js";

export function planView(report: PlanReport, showErased: boolean): View {
  const view = diffView({ ...report, command: "diff" }, showErased);
  const failed = report.owners.filter(hasFailed);
  const remarked = report.owners.filter(remarkOnOwner);
  const others = report.owners.filter((owner) => !hasFailed(owner) && !remarkOnOwner(owner));
  return {
    ...view,
    tone: toneOf(report, view.tone),
    verdict: planHeadline(report, PLAIN.colors).replace(/\.$/, ""),
    basis: [...verdictLines(report, PLAIN.colors), ...planBasisLines(report)],
    tally: [["failed", failed.length], ...view.tally],
    sections: [
      { title: "Failed owners", hint: "Nothing is known of their objects.", items: failed.map(ownerItem) },
      ...view.sections.filter(({ folded }) => !folded),
      { title: "Owners with remarks", items: remarked.map(ownerItem) },
      { title: "Other owners", folded: true, items: others.map(ownerItem) },
      ...view.sections.filter(({ folded }) => folded),
    ],
  };
}

/** A plan leaves unchanged objects out, so one without any is no cause for doubt, as a diff without any is. */
function toneOf(report: PlanReport, ofObjects: Tone): Tone {
  if (report.owners.some(hasFailed)) return "bad";
  const code = planExitCode(report);
  if (code === 1 && ofObjects !== "bad") return "warn";
  if (code !== 0) return ofObjects;
  if (report.owners.length === 0 || (report.shard?.count ?? 1) > 1) return "unknown";
  return report.resources.length === 0 ? "good" : ofObjects;
}

function stateOf({ state, change }: PlanOwner): State {
  return state === "failed" ? state : (change ?? state);
}

function ownerItem(owner: PlanOwner): Item {
  const { kind, namespace, name, cluster, parent, message, changedFiles } = owner;
  const body = () => (
    <>
      {message && (
        <Row label={hasFailed(owner) ? "cause" : "remark"} tone={hasFailed(owner) ? "bad" : undefined}>
          {message.split("\n").map((line) => (
            <p key={line}>{line}</p>
          ))}
        </Row>
      )}
      {changedFiles.length > 0 && (
        <Row label="changed files">
          <Capped items={changedFiles} first={8}>
            {(file) => <code class="block">{file}</code>}
          </Capped>
        </Row>
      )}
    </>
  );
  return {
    id: `owner/${cluster}/${kind}/${namespace ?? ""}/${name}`,
    states: [stateOf(owner)],
    kinds: [kind],
    namespaces: [namespace],
    text: () => [cluster, describeRef(owner), message, ...changedFiles].join(" "),
    title: () => <ObjectTitle kind={kind} namespace={namespace} name={name} />,
    tags: [cluster, parent],
    location: describeLocation(owner),
    body: message || changedFiles.length > 0 ? body : undefined,
  };
}

import { groupBy } from "../../object/collections.js";
import { describeRef, objectKey } from "../../object/identity.js";
import { remarksOf } from "../../render/diff/outline.js";
import { claimOf } from "../../render/diff/second-opinion.js";
import { dangerCounts } from "../../render/review/consequences.js";
import type { Entry } from "../../render/review/objects.js";
import { reviewOf } from "../../render/review/review.js";
import { isRefusal, stopPhrase } from "../../render/review/stops.js";
import { countOf } from "../../render/text/style.js";
import { basisLines, hasUnlistedErasures, isUncertain } from "../../render/text/summary-text.js";
import { type DiffReport, isChangedHook, type SecondOpinion } from "../../report/diff-report.js";
import { Capped } from "../parts/folding.js";
import { ObjectTitle, Row } from "../parts/labels.js";
import { type Item, inputNotices, type Section, type View } from "../view.js";
import { Briefing, type OwnerPoints } from "./briefing.js";
import { commitSentences } from "./commits.js";
import type { Cards } from "./consequence-point.js";
import { stateOfConsequence } from "./consequence-rows.js";
import { type Context, contextOf, type Resource } from "./context.js";
import { entryItem, versionOnlyItems } from "./group.js";
import { hookItem } from "./hook.js";
import { breaksCrd, erasedCount, hasDrift } from "./item.js";
import { withLooseEnds } from "./loose-ends.js";

type Verdict = Pick<View, "tone" | "verdict">;

export function diffView(report: DiffReport, showErased: boolean): View {
  const view = withLooseEnds(objectsView(contextOf(report, showErased)), report);
  return { ...view, ...withAlarms(view, report) };
}

/** What a diff and a plan share. Its verdict counts neither the stops nor the dangers. */
export function objectsView(context: Context, ofOwners: OwnerPoints = {}): View {
  const { report, showErased } = context;
  const { summary, resources, secondOpinions } = report;
  const review = reviewOf<Resource>(report);
  const bySection = groupBy(review.entries, (entry) => sectionOf(entry, showErased));
  const of = (section: ReturnType<typeof sectionOf>): Item[] =>
    (bySection.get(section) ?? []).map((entry) => entryItem(entry, context));
  const hooks = report.hooks?.filter(isChangedHook) ?? [];
  const sections: Section[] = [
    { title: "Rejected", hint: "The apply would fail for these.", items: of("rejected") },
    { title: "Risky", hint: "Dangers, deletions, replacements and breaking CRD upgrades.", items: of("risky") },
    { title: "Not checked", hint: "These may or may not change.", items: of("unchecked") },
    { title: "Changes", items: [...of("changes"), ...versionOnlyItems(review.versionOnly, context)] },
    { title: "Hooks", hint: "These run during a deployment.", items: hooks.map((hook) => hookItem(hook, report)) },
    { title: "Drift", hint: `Not from this change: ${report.base} would undo it too.`, items: of("drift") },
    {
      title: "Second opinions",
      hint: "Where the deploy tool's own status differs from the prediction.",
      items: secondOpinions.flatMap(opinionItems),
    },
    { title: "Unchanged, with remarks", items: of("remarked") },
    { title: "Unchanged", folded: true, items: of("unchanged") },
    { title: "Skipped", folded: true, items: report.skipped.map(skippedItem) },
  ];
  const uncertain = resources.filter(isUncertain).length;
  // Only a watcher's report has `stale`, and its reader can give no flag.
  const advice = report.stale ? "" : ", which --explain lists";
  const unlisted = hasUnlistedErasures(report);
  return {
    ...verdictOf(report, uncertain, hooks.length),
    basis: [
      ...basisLines(report),
      ...commitSentences(report),
      ...secondOpinions.map(claimOf),
      summary.excluded > 0 ? `${countOf(summary.excluded, "object")} excluded.` : "",
      unlisted ? `The server erases ${countOf(summary.normalized, "difference")}${advice}.` : "",
    ],
    tally: tallyOf(report, uncertain, hooks.length),
    briefing: <Briefing {...{ review, context }} cards={cardsOf(sections)} {...ofOwners} />,
    notices: inputNotices(report.errors, report.warnings),
    facetNames: { state: "action", kind: "kind" },
    erased: resources.reduce((count, resource) => count + erasedCount(resource), 0),
    sections,
  };
}

function withAlarms({ tone, verdict }: Verdict, { consequences, stops = [] }: DiffReport): Verdict {
  const { open } = dangerCounts(consequences);
  const alarms = [stopPhrase(stops), open].filter(Boolean).join(", ");
  if (!alarms) return { tone, verdict };
  return { tone: open || stops.some(isRefusal) ? "bad" : tone, verdict: `${alarms}. ${verdict}` };
}

function cardsOf(sections: readonly Section[]): Cards {
  const cards = sections.flatMap(({ items }) => items);
  return new Map(cards.flatMap((card) => (card.members ?? [card]).map(({ id }) => [id, card.id])));
}

function tallyOf(report: DiffReport, uncertain: number, hooks: number): View["tally"] {
  const { summary, resources, consequences = [] } = report;
  const byState = groupBy(consequences, stateOfConsequence);
  return [
    ...(["danger", "caution", "approved"] as const).map((state) => [state, byState.get(state)?.length ?? 0] as const),
    ...(["rejected", "unchecked", "delete", "recreate", "update", "create"] as const).map(
      (action) => [action, summary[action]] as const,
    ),
    ["hook", hooks],
    ["breaking", resources.filter(breaksCrd).length],
    ["drift", resources.filter(hasDrift).length],
    ["uncertain", uncertain],
    ["unchanged", summary.unchanged - uncertain],
    ["skipped", report.skipped.length],
  ];
}

function verdictOf({ summary, errors, resources }: DiffReport, uncertain: number, hooks: number): Verdict {
  const changing = summary.create + summary.update + summary.recreate + summary.delete;
  const changes = changing > 0 && `${countOf(changing, "object")} would change`;
  const rejected = summary.rejected > 0 && `${countOf(summary.rejected, "object")} would be rejected`;
  const gaps = [
    summary.unchecked > 0 && `${countOf(summary.unchecked, "object")} not checked`,
    errors.length > 0 && `${countOf(errors.length, "part")} of the input not read`,
  ].filter(Boolean);
  const known = [rejected, changes, hooks > 0 && `${countOf(hooks, "hook")} changed`].filter(Boolean);
  if (gaps.length > 0)
    return { tone: rejected ? "bad" : "unknown", verdict: `Incomplete: ${[...gaps, ...known].join(", ")}` };
  if (known.length > 0)
    return { tone: rejected || resources.some(breaksCrd) ? "bad" : "warn", verdict: known.join(", ") };
  if (resources.length === 0) return { tone: "unknown", verdict: "No object was compared" };
  if (uncertain > 0) return { tone: "unknown", verdict: "Nothing would change, as far as can be known" };
  return { tone: "good", verdict: `Nothing would change${summary.ignored > 0 ? ", but for what rules ignore" : ""}` };
}

function sectionOf({ risk, originals: [resource] }: Entry<Resource>, showErased: boolean) {
  const { action, origin } = resource;
  if (action === "rejected" || action === "unchecked") return action;
  if (risk === "danger" || action === "delete" || action === "recreate") return "risky";
  if (action !== "unchanged") return origin === "drift" ? "drift" : "changes";
  const remarked = risk !== "none" || remarksOf(resource).some(({ label }) => label !== "normalized");
  return remarked || (showErased && erasedCount(resource) > 0) ? "remarked" : "unchanged";
}

function opinionItems(opinion: SecondOpinion): Item[] {
  return opinion.disagreements.map(({ type, message, paths, ...ref }) => ({
    id: `opinion/${objectKey(ref)}`,
    states: [type],
    kinds: [ref.kind],
    namespaces: [ref.namespace],
    paths: () => paths,
    text: () => [describeRef(ref), claimOf(opinion), message, ...paths].join(" "),
    title: () => <ObjectTitle {...ref} />,
    tags: [opinion.owner],
    body: () => (
      <>
        <Row label="the tool">{claimOf(opinion)}</Row>
        <Row label="prediction">
          {message}
          <Capped items={paths} first={8}>
            {(path) => <code class="block">{path}</code>}
          </Capped>
        </Row>
      </>
    ),
  }));
}

function skippedItem({ reason, ...ref }: DiffReport["skipped"][number]): Item {
  return {
    id: `skipped/${objectKey(ref)}`,
    states: ["skipped"],
    kinds: [ref.kind],
    namespaces: [ref.namespace],
    text: () => `${describeRef(ref)} ${reason}`,
    title: () => <ObjectTitle {...ref} />,
    body: () => <Row label="because">{reason}</Row>,
  };
}

import type { ComponentChildren } from "preact";
import { describeRef } from "../../object/identity.js";
import { type FoldedConsequence, isOpenDanger } from "../../render/review/consequences.js";
import type { ImageChange } from "../../render/review/images.js";
import { countKinds, distinctObjects, listOf } from "../../render/review/names.js";
import type { Review } from "../../render/review/review.js";
import type { Group } from "../../render/review/same-change.js";
import { isRefusal } from "../../render/review/stops.js";
import { countOf } from "../../render/text/style.js";
import { describeLocation } from "../../render/text/summary-text.js";
import { useAdvice } from "../parts/advice.js";
import { CardLink } from "../parts/card-link.js";
import { Capped } from "../parts/folding.js";
import { type Cards, ConsequencePoint } from "./consequence-point.js";
import { type Context, clusterTags, type Resource } from "./context.js";
import { resourceId } from "./ids.js";
import { Point } from "./point.js";

const FIRST_DANGERS = 20;
const FIRST_OTHERS = 5;
const LONGEST_VERSION = 40;

/** What a plan adds to the briefing of its objects. */
export interface OwnerPoints {
  readonly failures?: ComponentChildren;
  /** Sentences on what else is not known. */
  readonly gaps?: readonly string[];
}

interface BriefingProps extends OwnerPoints {
  readonly review: Review<Resource>;
  readonly context: Context;
  readonly cards: Cards;
}

/** What decides whether to merge, the worst first. */
export function Briefing({ review, context, cards, failures, gaps = [] }: BriefingProps) {
  const dangers = review.consequences.filter(isOpenDanger);
  const others = review.consequences.filter((folded) => !isOpenDanger(folded));
  const groups = review.entries.map(({ originals }) => originals);
  const refused = groups.filter(([{ action }]) => action === "rejected");
  const breaking = groups.filter(([{ upgrade }]) => upgrade?.verdict === "breaking");
  const unchecked = [...gaps, ...uncheckedObjects(context), ...review.unchecked];
  const { stops = [] } = context.report;
  const isClear = !failures && [stops, dangers, refused, breaking, unchecked].every(({ length }) => length === 0);
  const pointOf = (folded: FoldedConsequence) => (
    <ConsequencePoint key={folded.members[0].fingerprint} {...{ folded, context, cards }} />
  );
  return (
    <section class="briefing" aria-label="Before you merge">
      <Capped items={stops.toSorted((a, b) => Number(isRefusal(b)) - Number(isRefusal(a)))} first={FIRST_OTHERS}>
        {(stop) => (
          <Point state={isRefusal(stop) ? "stopped" : "waits"} tags={[context.hasClusters && stop.cluster]}>
            <p class="statement">{stop.message}</p>
          </Point>
        )}
      </Capped>
      <Capped items={dangers} first={FIRST_DANGERS}>
        {pointOf}
      </Capped>
      <Capped items={refused} first={FIRST_OTHERS}>
        {(group) => <Refusal {...{ group, context, cards }} />}
      </Capped>
      {failures}
      <Capped items={breaking} first={FIRST_OTHERS}>
        {(group) => <BreakingCrd {...{ group, context, cards }} />}
      </Capped>
      {isClear && <NoDanger context={context} />}
      <Capped items={others.filter(({ severity }) => severity !== "info")} first={FIRST_OTHERS}>
        {pointOf}
      </Capped>
      <Capped items={others.filter(({ severity }) => severity === "info")} first={FIRST_OTHERS}>
        {pointOf}
      </Capped>
      {unchecked.length > 0 && (
        <Point state="unchecked">
          <Capped items={unchecked} first={3}>
            {(sentence) => <p class="gap-reason">{sentence}</p>}
          </Capped>
        </Point>
      )}
      {review.images.length > 0 && <Images images={review.images} {...{ context, cards }} />}
    </section>
  );
}

function uncheckedObjects({ report }: Context): string[] {
  const objects = report.resources.filter(({ action }) => action === "unchecked");
  const names = listOf(distinctObjects(objects).map(describeRef), 3);
  return [
    ...(report.errors.length > 0 ? [`Not checked: ${countOf(report.errors.length, "part")} of the input.`] : []),
    ...(objects.length > 0 ? [`Not checked: ${names}.`] : []),
  ];
}

function NoDanger({ context: { report } }: { readonly context: Context }) {
  if (report.resources.every(({ action }) => action === "unchanged")) return null;
  const hasApproved = report.consequences?.some(({ approval }) => approval);
  return <Point state="checked">{hasApproved ? "Every danger is approved" : "No rule finds a danger"}</Point>;
}

interface GroupProps {
  readonly group: Group<Resource>;
  readonly context: Context;
  readonly cards: Cards;
}

function cardOfAll(resources: readonly Resource[], cards: Cards): string {
  const [id = ""] = resources.map(resourceId);
  return resources.length === 1 ? id : (cards.get(id) ?? id);
}

function Refusal({ group, context, cards }: GroupProps) {
  const [first] = group;
  const [reason, ...more] = first.reasons;
  const advise = useAdvice();
  return (
    <Point state="rejected" tags={clusterTags(group, context)}>
      <p class="statement">{describeRef(first)} would be rejected</p>
      <p class="detail parts">
        <CardLink id={cardOfAll(group, cards)}>{advise(reason?.message ?? "See the object")}</CardLink>
        {more.length > 0 && <span>and {countOf(more.length, "more reason")}</span>}
        <code>{describeLocation({ file: first.file, line: reason?.line ?? first.line })}</code>
      </p>
    </Point>
  );
}

function BreakingCrd({ group, context, cards }: GroupProps) {
  const [first] = group;
  const breaks = first.upgrade?.breaking ?? [];
  return (
    <Point state="breaking" tags={clusterTags(group, context)}>
      <p class="statement">
        {describeRef(first)} has {countOf(first.upgrade?.counts.breaking ?? 0, "breaking change")}
      </p>
      <p class="detail parts">
        <CardLink id={cardOfAll(group, cards)}>{breaks[0]?.message ?? "See the change"}</CardLink>
        <code>{describeLocation(first)}</code>
      </p>
    </Point>
  );
}

interface ImagesProps extends Omit<GroupProps, "group"> {
  readonly images: readonly ImageChange<Resource>[];
}

function Images({ images, context, cards }: ImagesProps) {
  return (
    <Point state="images">
      <div class="images">
        <Capped items={images} first={6}>
          {({ repository, from, to, workloads }) => (
            <>
              <code>{repository}</code>
              <code>
                {from && <del title={from}>{shortened(from)}</del>}
                {from && to ? " → " : ""}
                {to && <ins title={to}>{shortened(to)}</ins>}
                {!(from && to) && <span class="muted">{to ? " added" : " removed"}</span>}
              </code>
              <span class="detail">
                <CardLink id={cardOfAll(workloads, cards)}>{describeUsers(workloads)}</CardLink>
                {context.hasClusters && ` in ${listOf(clusterTags(workloads, context))}`}
              </span>
            </>
          )}
        </Capped>
      </div>
    </Point>
  );
}

/** Twelve digits tell two digests apart. */
function shortened(version: string): string {
  return version.length > LONGEST_VERSION ? version.replace(/(?<=sha256:[\da-f]{12})[\da-f]+$/, "…") : version;
}

function describeUsers(workloads: readonly Resource[]): string {
  const [first, second] = distinctObjects(workloads);
  return first && !second ? describeRef(first) : countKinds(workloads);
}

import type { ComponentChildren } from "preact";
import { sharedValue } from "../../object/collections.js";
import { remarksOf } from "../../render/diff/outline.js";
import { countKinds, distinctObjects, listOf, namesOf } from "../../render/review/names.js";
import type { Entry } from "../../render/review/objects.js";
import {
  describeExample,
  describeLikeness,
  type Group,
  NAMES_IN_TITLE,
  sharedChanges,
} from "../../render/review/same-change.js";
import { groupDigits } from "../../render/text/style.js";
import { describeLocation } from "../../render/text/summary-text.js";
import type { Change } from "../../report/diff-report.js";
import { Capped } from "../parts/folding.js";
import { ObjectTitle, Row } from "../parts/labels.js";
import { useAtFilteredPath } from "../shell/path-filter.js";
import type { Item } from "../view.js";
import { ChangeRow } from "./change.js";
import { Changes } from "./changes.js";
import { ConsequenceRows } from "./consequence-rows.js";
import { type Context, clusterTags, type Resource } from "./context.js";
import { resourceId } from "./ids.js";
import { resourceItem } from "./item.js";
import { FoldedMembers, Members } from "./members.js";
import { Remarks, UpgradeRow } from "./resource.js";

/** An object of a group. */
interface Member {
  /** Without the version labels that are set aside. */
  readonly resource: Resource;
  readonly item: Item;
}

/** The card of one object, or of all that get the same change. */
export function entryItem({ members, originals }: Entry<Resource>, context: Context): Item {
  const memberAt = (resource: Resource, index: number): Member => ({
    resource,
    item: resourceItem(originals[index] ?? resource, context),
  });
  const [first, ...others] = members;
  const all: Group<Member> = [memberAt(first, 0), ...others.map((other, index) => memberAt(other, index + 1))];
  return sameChangeItem(`same/${resourceId(first)}`, all, context, false);
}

function sameChangeItem(id: string, members: Group<Member>, context: Context, isNarrowed: boolean): Item {
  const [first, ...others] = members;
  if (others.length === 0) return first.item;
  const group: Group<Resource> = [first.resource, ...others.map(({ resource }) => resource)];
  const items = members.map(({ item }) => item);
  const memberOf = new Map(members.map((member) => [member.item, member]));
  return {
    id,
    states: [first.item.states[0]],
    kinds: [],
    text: () => "",
    title: () => <GroupTitle group={group} />,
    tags: [...clusterTags(group, context), sharedValue(group.map(({ owner }) => owner))],
    location: sharedValue(group.map(describeLocation)) ?? sharedValue(group.map(({ file }) => file)),
    body: () => <GroupBody {...{ group, items, context, isNarrowed }} />,
    members: items,
    narrowedTo: (kept) => {
      const [head = first, ...rest] = kept.flatMap((item) => memberOf.get(item) ?? []);
      return sameChangeItem(id, [head, ...rest], context, true);
    },
  };
}

function GroupTitle({ group }: { readonly group: Group<Resource> }) {
  const [{ kind, namespace, name }] = group;
  if (distinctObjects(group).length === 1) return <ObjectTitle {...{ kind, namespace, name }} />;
  return (
    <span>
      <b>{countKinds(group)}</b>, {describeLikeness(group)}
      <span class="muted">: {listOf(namesOf(group), NAMES_IN_TITLE)}</span>
    </span>
  );
}

interface GroupBodyProps {
  readonly group: Group<Resource>;
  readonly items: readonly Item[];
  readonly context: Context;
  readonly isNarrowed: boolean;
}

function GroupBody({ group, items, context, isNarrowed }: GroupBodyProps) {
  const [first] = group;
  const { equal, differing } = sharedChanges(group);
  const wanted = new Set(useAtFilteredPath(first.changes));
  const isWanted = (change: Change): boolean => wanted.has(change);
  const examples = differing.filter(isWanted);
  const { generatedAt, base } = context.report;
  const isOneObject = distinctObjects(group).length === 1;
  const count = groupDigits(group.length);
  return (
    <>
      <ConsequenceRows consequences={[...new Set(group.flatMap(context.consequencesOf))]} />
      {first.upgrade && <UpgradeRow {...first.upgrade} />}
      <Remarks remarks={remarksOf(first).filter(({ label }) => label !== "normalized")} />
      <Changes resource={first} changes={equal.filter(isWanted)} report={context.report} />
      {examples.length > 0 && <Aside>{describeExample(group)}</Aside>}
      <Capped items={examples} first={8}>
        {(change) => <ChangeRow key={change.path} change={change} file={first.file} now={generatedAt} base={base} />}
      </Capped>
      <FoldedMembers
        label={isOneObject ? `In each of the ${count} clusters` : `Each of the ${count} objects`}
        items={items}
        isOpen={isNarrowed}
      />
    </>
  );
}

function Aside({ children }: { readonly children: ComponentChildren }) {
  return (
    <Row label="">
      <span class="muted">{children}</span>
    </Row>
  );
}

/** One line for the objects in which nothing changes but version labels and checksums. */
export function versionOnlyItems(resources: readonly Resource[], context: Context): Item[] {
  const items = resources.map((resource) => resourceItem(resource, context));
  const itemOf = (members: readonly Item[], folded: boolean): Item => ({
    id: "versions",
    states: ["update"],
    kinds: [],
    text: () => "",
    title: () => (
      <span>
        <b>{members.length === 1 ? "1 object" : `${groupDigits(members.length)} objects`}</b>{" "}
        {members.length === 1 ? "changes" : "change"} only version labels or checksums
      </span>
    ),
    body: () => <Members items={members} />,
    folded,
    members,
    narrowedTo: (kept) => (kept.length === 1 ? kept[0] : itemOf(kept, false)),
  });
  return items.length > 0 ? [itemOf(items, true)] : [];
}

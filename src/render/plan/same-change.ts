import { groupBy } from "../../object/collections.js";
import { describeRef, kindKey } from "../../object/identity.js";
import { jsonEqual } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import type { Change, ResourceDiff } from "../../report/diff-report.js";
import { remarksOf } from "../diff/outline.js";
import { inert } from "../text/inert.js";
import { groupDigits } from "../text/style.js";

export type Group<R> = readonly [R, ...R[]];

const FEWEST_EQUAL = 3;
/** Folding hides values that differ, which pays only where there are too many to read. */
const FEWEST_ALIKE = 10;
const NAMES_SHOWN = 3;

/** The sets of objects of one kind that get the same update, the largest first, and all other objects in their order. */
export function foldSameChanges<R extends ResourceDiff>(resources: readonly R[]): { groups: Group<R>[]; rest: R[] } {
  const alike = [...groupBy(resources.filter(isPlainUpdate), shapeOf).values()];
  const groups = alike
    .flatMap((group) => (group.length >= FEWEST_ALIKE ? [group] : [...groupBy(group, valuesOf).values()]))
    .filter((group) => group.length >= FEWEST_EQUAL)
    .sort((a, b) => b.length - a.length);
  const folded = new Set(groups.flat());
  return { groups, rest: resources.filter((resource) => !folded.has(resource)) };
}

function isPlainUpdate({ action, changes, upgrade }: ResourceDiff): boolean {
  return action === "update" && changes.length > 0 && upgrade === undefined;
}

function shapeOf(resource: ResourceDiff): string {
  const changes = resource.changes.map(({ op, path, origin, cause, drift }) => [op, path, origin, cause, drift]);
  const remarks = remarksOf(resource).map(({ label, message }) => [label, message]);
  return JSON.stringify([kindKey(resource), resource.origin, changes, remarks]);
}

function valuesOf({ changes }: ResourceDiff): string {
  return stringifyJson(changes.map(({ before, after }) => ({ before, after })));
}

/** The changes of the first object: those whose values all objects share, and those whose values differ. */
export function sharedChanges([first, ...others]: Group<ResourceDiff>): { equal: Change[]; differing: Change[] } {
  const isEqual = ({ before, after }: Change, index: number): boolean =>
    others.every(({ changes }) => jsonEqual(changes[index]?.before, before) && jsonEqual(changes[index]?.after, after));
  return {
    equal: first.changes.filter(isEqual),
    differing: first.changes.filter((change, index) => !isEqual(change, index)),
  };
}

/** `78 Deployments, each the same: shop/web, shop/api, shop/cart and 75 more`. */
export function describeGroup(group: Group<ResourceDiff>): string {
  const names = group.slice(0, NAMES_SHOWN).map(({ namespace, name }) => (namespace ? `${namespace}/${name}` : name));
  const more = group.length > names.length ? ` and ${groupDigits(group.length - names.length)} more` : "";
  return `${groupDigits(group.length)} ${pluralOf(group[0].kind)}, each the same: ${names.join(", ")}${more}`;
}

/** Goes above the changes whose values differ. */
export function describeExample([first]: Group<ResourceDiff>): string {
  return inert(`The value differs from object to object. For ${describeRef(first)}:`);
}

function pluralOf(kind: string): string {
  if (/(?:ss|x|ch|sh)$/.test(kind)) return `${kind}es`;
  if (/[^aeiou]y$/.test(kind)) return `${kind.slice(0, -1)}ies`;
  return kind.endsWith("s") ? kind : `${kind}s`;
}

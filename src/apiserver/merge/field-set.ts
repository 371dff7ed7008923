// Matches Set, with its Union, Intersection and Difference, in sigs.k8s.io/structured-merge-diff/fieldpath.

import { groupBy } from "../../object/collections.js";

/** A set of paths, as a tree of FieldsV1 tokens. Every node is a member or leads to one. */
export interface FieldSet {
  readonly member: boolean;
  readonly children: ReadonlyMap<string, FieldSet>;
}

export const NO_FIELDS: FieldSet = { member: false, children: new Map() };
export const LEAF: FieldSet = { member: true, children: NO_FIELDS.children };

export function isEmpty(set: FieldSet): boolean {
  return !set.member && set.children.size === 0;
}

/** A node with a child for each entry that maps to a non-empty set. */
export function nodeOf<T>(
  member: boolean,
  entries: ReadonlyMap<string, T>,
  map: (entry: T, token: string) => FieldSet,
): FieldSet {
  let children: Map<string, FieldSet> | undefined;
  for (const [token, entry] of entries) {
    const child = map(entry, token);
    if (isEmpty(child)) continue;
    children ??= new Map();
    children.set(token, child);
  }
  if (children) return { member, children };
  return member ? LEAF : NO_FIELDS;
}

/** The set that holds just this path. */
export function singleton(tokens: readonly string[]): FieldSet {
  return tokens.reduceRight<FieldSet>((child, token) => ({ member: false, children: new Map([[token, child]]) }), LEAF);
}

/** The part of a set at and below a path. */
export function below(set: FieldSet, ...tokens: readonly string[]): FieldSet {
  return tokens.reduce((node, token) => node.children.get(token) ?? NO_FIELDS, set);
}

export function union(a: FieldSet, b: FieldSet): FieldSet {
  if (isEmpty(a)) return b;
  if (isEmpty(b)) return a;
  const children = new Map(a.children);
  for (const [token, child] of b.children) children.set(token, union(children.get(token) ?? NO_FIELDS, child));
  return { member: a.member || b.member, children };
}

/** The union of many sets, without a copy of the result for each. */
export function unionOf(sets: readonly FieldSet[]): FieldSet {
  if (sets.length <= 1) return sets[0] ?? NO_FIELDS;
  const entries = sets.flatMap((set) => [...set.children]);
  const byToken = groupBy(entries, ([token]) => token);
  const member = sets.some((set) => set.member);
  return nodeOf(member, byToken, (group) => unionOf(group.map(([, child]) => child)));
}

export function intersection(a: FieldSet, b: FieldSet): FieldSet {
  if (isEmpty(b)) return NO_FIELDS;
  return nodeOf(a.member && b.member, a.children, (child, token) => intersection(child, below(b, token)));
}

export function difference(a: FieldSet, b: FieldSet): FieldSet {
  if (isEmpty(b)) return a;
  return nodeOf(a.member && !b.member, a.children, (child, token) => difference(child, below(b, token)));
}

/** Each member as its tokens, parents first. */
export function* membersOf(set: FieldSet, prefix: readonly string[] = []): Generator<readonly string[]> {
  if (set.member) yield prefix;
  for (const [token, child] of set.children) yield* membersOf(child, [...prefix, token]);
}

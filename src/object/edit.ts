import { groupBy } from "./collections.js";
import { getKey, isList, isObject, type Json, type JsonDraft, type JsonObject, setKey } from "./json.js";

/** Keys and indexes only, so that it names one place in one text. */
export type Position = readonly (string | number)[];

/** Replaces the value at a position or, without a value, removes its key. */
export interface Edit {
  readonly at: Position;
  readonly value?: Json | undefined;
}

/** Makes the edits in their order. Each list or object on the way is copied once, however many edits it holds. */
export function withEdits<T extends Json>(root: T, edits: readonly Edit[]): T {
  return (edited(root, edits, 0) ?? null) as T;
}

function edited(start: Json | undefined, edits: readonly Edit[], depth: number): Json | undefined {
  // An edit of the node itself undoes those before it.
  const last = edits.findLastIndex(({ at }) => at.length === depth);
  const node = last < 0 ? start : edits[last]?.value;
  const byStep = groupBy(edits.slice(last + 1), ({ at }) => at[depth]);
  if (byStep.size === 0) return node;
  const editChild = (child: Json | undefined, step: string | number): Json | undefined => {
    const own = byStep.get(step);
    return own ? edited(child, own, depth + 1) : child;
  };
  if (isList(node)) return node.map((item, index) => editChild(item, index) ?? null);
  if (!isObject(node)) return node;
  const named = [...byStep.keys()].filter((step) => typeof step === "string");
  return withChildren(node, new Set([...Object.keys(node), ...named]), editChild);
}

function withChildren(
  object: JsonObject,
  keys: Iterable<string>,
  editChild: (child: Json | undefined, key: string) => Json | undefined,
): JsonObject {
  const copy: JsonDraft = {};
  let changed = false;
  for (const key of keys) {
    const before = getKey(object, key);
    const after = editChild(before, key);
    changed ||= after !== before;
    if (after !== undefined) setKey(copy, key, after);
  }
  return changed ? copy : object;
}

/** The edits that pass `holds` together. One call settles the usual case, and halving finds the exceptions. */
export function passingEdits<T>(edits: readonly T[], holds: (edits: readonly T[]) => boolean, given: T[] = []): T[] {
  if (edits.length === 0) return given;
  const all = [...given, ...edits];
  if (holds(all)) return all;
  if (edits.length === 1) return given;
  const half = edits.length >> 1;
  return passingEdits(edits.slice(half), holds, passingEdits(edits.slice(0, half), holds, given));
}

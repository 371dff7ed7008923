import { groupBy } from "../../object/collections.js";
import { type Edit, passingEdits, withEdits } from "../../object/edit.js";
import { type Json, jsonEqual } from "../../object/json.js";
import { documentsOf } from "../documents.js";
import { Outline, type Place, UNEDITABLE } from "./outline.js";
import { removals, replacement, spliced } from "./splices.js";

export interface EditedDocument {
  readonly text: string;
  /** The edits that were not made, each with the reason. */
  readonly declined: ReadonlyMap<Edit, string>;
}

interface PlacedEdit extends Edit {
  readonly place: Place;
  readonly original: Edit;
}

/** Edits the text of one YAML or JSON document, as far as the result reads back as `value` with just those edits. */
export function editDocument(text: string, value: Json, edits: readonly Edit[]): EditedDocument {
  const outline = new Outline(text);
  const declined = new Map<Edit, string>();
  const placed = edits.flatMap((edit): PlacedEdit[] => {
    const place = outline.find(edit.at);
    declined.set(edit, typeof place === "string" ? place : UNEDITABLE);
    return typeof place === "string" ? [] : [{ ...edit, place, original: edit }];
  });
  const made = passingEdits(placed, (some) => readsAs(textWith(outline, some), withEdits(value, some)));
  for (const { original } of made) declined.delete(original);
  return { text: textWith(outline, made), declined };
}

function textWith(outline: Outline, edits: readonly PlacedEdit[]): string {
  const splices = edits.flatMap(({ place, value }) => (value === undefined ? [] : replacement(outline, place, value)));
  const removed = edits.filter(({ value }) => value === undefined).map(({ place }) => place);
  for (const siblings of groupBy(removed, ({ parent }) => parent?.node).values()) {
    const [{ parent }] = siblings;
    if (!parent) continue;
    const pairs = new Set(siblings.map(({ pair }) => pair));
    for (const splice of removals(outline, parent, pairs)) splices.push(splice);
  }
  return spliced(outline.text, splices);
}

function readsAs(text: string, intended: Json): boolean {
  const [document, ...others] = documentsOf(text);
  return others.length === 0 && document !== undefined && "value" in document && jsonEqual(document.value, intended);
}

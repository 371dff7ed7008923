import { EACH, type Path } from "../../../object/path.js";
import type { Schema } from "../../../schema/schema.js";
import { type Claim, type NodePair, type Tools, trying } from "../../claim.js";
import {
  ANYTHING,
  comparableKeys,
  declaredKeys,
  fieldOf,
  isRequired,
  itemsOf,
  otherKeysOf,
  typeName,
} from "../../nodes.js";

/** Every key that an object could hold, it must still hold. */
export function* fields(node: NodePair, tools: Tools): Iterable<Claim> {
  const { before, after, path } = node;
  for (const key of comparableKeys(before, after)) yield* fieldChange(node, key, tools);
  yield* freeFormChange(otherKeysOf(before), otherKeysOf(after), [...path, EACH], tools);
  if (before.items ?? after.items) yield* freeFormChange(itemsOf(before), itemsOf(after), [...path, EACH], tools);
  yield* pruningChange(node, tools);
}

function* fieldChange({ before, after, path }: NodePair, key: string, tools: Tools): Iterable<Claim> {
  const was = fieldOf(before, key);
  const now = fieldOf(after, key);
  const at = [...path, key];
  if (was && now) {
    yield* freeFormChange(was, now, at, tools);
  } else if (was) {
    const test = { at, search: () => trying(tools.searcher.examples(was)) };
    yield { rule: "field-removed", message: "the field is removed", path: at, before: typeName(was), test };
  } else if (now && now.default === undefined && !isRequired(after, key)) {
    yield { rule: "field-added", message: "the field is new", path: at, after: typeName(now) };
  }
}

function* pruningChange({ before, after, path }: NodePair, { searcher }: Tools): Iterable<Claim> {
  const keptOthers = otherKeysOf(before) !== undefined;
  const keepsOthers = otherKeysOf(after) !== undefined;
  if (!keptOthers && keepsOthers && before.type === "object") {
    yield { rule: "field-added", message: "keys that are not declared are now kept" };
  }
  const admitsObjects = (after.type ?? "object") === "object" && !after.intOrString;
  if (keptOthers && !keepsOthers && admitsObjects) {
    const declared = declaredKeys(before, after);
    let undeclared = "extra";
    while (declared.has(undeclared)) undeclared += "x";
    const search = () => trying(searcher.examples({ ...before, type: "object" }, { with: [undeclared] }));
    const message = "keys that are not declared are no longer kept";
    yield { rule: "undeclared-fields-dropped", message, test: { at: path, search } };
  }
}

/** Then the type is the one cause, whatever lies below it. */
export function isNewlyTyped(was: Schema, now: Schema): boolean {
  return was === ANYTHING && typeName(now) !== "any";
}

function* freeFormChange(
  was: Schema | undefined,
  now: Schema | undefined,
  path: Path,
  { searcher }: Tools,
): Iterable<Claim> {
  if (!was || !now || was === now) return;
  if (now === ANYTHING) {
    yield {
      rule: "field-untyped",
      message: "the schema is removed, and the value is kept unchecked",
      path,
      before: typeName(was),
    };
  } else if (isNewlyTyped(was, now)) {
    const search = () => searcher.violations(was, { type: now.type, intOrString: now.intOrString });
    const message = `free-form content must now be of type ${typeName(now)}`;
    yield { rule: "field-typed", message, path, after: typeName(now), test: { at: path, search } };
  }
}

import { EACH, type Path } from "../../../object/path.js";
import type { Schema } from "../../../schema/schema.js";
import { type Claim, type NodePair, type Tools, trying } from "../../claim.js";
import { ANYTHING, fieldOf, isRequired, itemsOf, otherKeysOf, RESOURCE_KEYS, typeName } from "../../nodes.js";

/** Every key that an object could hold, it must still hold. */
export function* fields({ before, after, path }: NodePair, tools: Tools): Iterable<Claim> {
  const keys = new Set([...(before.properties?.keys() ?? []), ...(after.properties?.keys() ?? [])]);
  for (const key of keys) {
    if (before.embeddedResource !== after.embeddedResource && RESOURCE_KEYS.includes(key)) continue;
    const [was, now, at] = [fieldOf(before, key), fieldOf(after, key), [...path, key]];
    if (was && !now) {
      const test = { at, search: () => trying(tools.searcher.examples(was)) };
      yield { rule: "field-removed", message: "the field is removed", path: at, before: typeName(was), test };
    } else if (!was && now && now.default === undefined && !isRequired(after, key)) {
      yield { rule: "field-added", message: "the field is new", path: at, after: typeName(now) };
    } else {
      yield* freeFormChange(was, now, at, tools);
    }
  }
  yield* freeFormChange(otherKeysOf(before), otherKeysOf(after), [...path, EACH], tools);
  if (before.items ?? after.items) yield* freeFormChange(itemsOf(before), itemsOf(after), [...path, EACH], tools);

  if (!otherKeysOf(before) && otherKeysOf(after) && before.type === "object") {
    yield { rule: "field-added", message: "keys that are not declared are now kept" };
  } else if (
    otherKeysOf(before) &&
    !otherKeysOf(after) &&
    (after.type ?? "object") === "object" &&
    !after.intOrString
  ) {
    let fresh = "extra";
    while (keys.has(fresh)) fresh += "x";
    const search = () => trying(tools.searcher.examples({ ...before, type: "object" }, { with: [fresh] }));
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

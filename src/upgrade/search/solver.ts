import { withDefaults } from "../../apiserver/custom/defaults.js";
import { validateSchema } from "../../apiserver/validation/schema.js";
import { type Json, typeNameOf } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { cached, weaklyMemoized } from "../../object/memoized.js";
import type { Schema } from "../../schema/schema.js";
import { Editor } from "./edits.js";
import { type Case, casesOf } from "./formula.js";
import { earlierForm, type Goal, meets, pinsOf } from "./goal.js";
import { conforms, type Fault, type Judge } from "./judge.js";
import { Languages } from "./language.js";
import { type Doubt, distinct, filter, interleave, map, Stream } from "./lazy.js";
import { listsOf } from "./lists.js";
import { favouriteOf } from "./nodes.js";
import { fractionsOf, integersOf } from "./numbers.js";
import { objectsOf } from "./objects.js";
import { repair } from "./repair.js";
import { stringsOf } from "./strings.js";
import { formulaFor, type Kind, kindsOf } from "./translate.js";
import type { ValueSource } from "./value-source.js";

/** How many refused values in a row end a search, and how many repairs may fail in one. */
const MISSES = 32;
const FAILED_REPAIRS = 2;

/**
 * Finds the values that a node accepts and that meet some goals. The keywords are split into cases for each kind of
 * value, each case is solved exactly where that is possible, and what CEL rules then refuse is repaired.
 */
export class Solver implements ValueSource {
  readonly editor = new Editor(this);
  private readonly languages = new Languages();
  private readonly plain = weaklyMemoized((node: Schema) => this.search(node, []));
  private readonly stating = weaklyMemoized((_: Schema) => new Map<string, Stream>());

  constructor(readonly judge: Judge) {}

  values(node: Schema, goals: readonly Goal[]): Stream {
    return goals.length === 0 ? this.plain(node) : this.search(node, goals);
  }

  valuesWith(node: Schema, key: string): Stream {
    return cached(this.stating(node), key, () => this.search(node, [{ is: "state", key, wanted: true }]));
  }

  *drafts(node: Schema, goals: readonly Goal[], doubt: Doubt): Generator<Json> {
    const fits = (value: Json): boolean => meets(value, node, goals) && conforms(value, node);
    const pinned = pinsOf(goals).find(({ place }) => place.length === 0);
    if (pinned) return yield* [pinned.trial.value].filter(fits);
    const favourite = favouriteOf(node);
    if (favourite !== undefined && fits(favourite)) yield favourite;
    // The server takes a list for a string with a format. That may be a counterexample, but is no example.
    const kinds = kindsOf(node).filter((kind) => kind !== "array" || node.type !== "string" || goals.length > 0);
    const ofKind = (kind: Kind): Iterable<Json> =>
      interleave(
        map(casesOf(formulaFor(node, goals, kind), doubt), (literals) =>
          whileFruitful(this.solveCase(node, goals, kind, literals, doubt), fits, doubt),
        ),
      );
    yield* distinct(interleave(map(kinds, ofKind)), canonicalJson);
  }

  private solveCase(node: Schema, goals: readonly Goal[], kind: Kind, literals: Case, doubt: Doubt): Iterable<Json> {
    const fitsKeywords = (value: Json): boolean =>
      typeNameOf(value) === kind &&
      validateSchema(withDefaults(value, node), node).length === 0 &&
      meets(value, node, goals);
    if (kind === "null" || kind === "boolean") return [true, false, null].filter(fitsKeywords);
    if (kind === "number") return fractionsOf(literals, doubt);
    const listed = literals.find((literal) => literal.is === "enum" && literal.holds);
    if (listed?.is === "enum") {
      return filter([...listed.values.filter((value) => value !== ""), ...listed.values], fitsKeywords);
    }
    if (kind === "integer") return integersOf(literals);
    if (kind === "string") return stringsOf(literals, this.languages, doubt);
    if (kind === "array") return listsOf(this, node, goals, literals, doubt);
    return objectsOf(this, node, goals, literals, doubt);
  }

  private search(node: Schema, goals: readonly Goal[]): Stream {
    return new Stream((doubt) => distinct(this.acceptedValues(node, goals, doubt), canonicalJson));
  }

  /** The drafts that CEL rules accept, as they are or after a repair. */
  private *acceptedValues(node: Schema, goals: readonly Goal[], doubt: Doubt): Generator<Json> {
    const formsOf = (value: Json): Json[] => [
      value,
      ...pinsOf(goals)
        .map((pin) => earlierForm(value, pin))
        .filter((form) => form !== undefined),
    ];
    const faultsOf = (value: Json): Fault[] => formsOf(value).flatMap((form) => this.judge.faults(form, node));
    const keeps = (value: Json): boolean => meets(value, node, goals) && conforms(value, node);
    let misses = 0;
    let failedRepairs = 0;
    for (const draft of this.drafts(node, goals, doubt)) {
      let value: Json | undefined = draft;
      if (faultsOf(draft).length > 0) {
        doubt();
        // Repairs of different drafts often end alike, so only the first few are worth their cost.
        const worthwhile = failedRepairs < FAILED_REPAIRS;
        value = worthwhile ? repair(this.editor, draft, node, { faultsOf, keeps }) : undefined;
        failedRepairs += value === undefined ? 1 : 0.25;
      }
      misses = value === undefined ? misses + 1 : 0;
      if (value !== undefined) yield value;
      else if (misses > MISSES) return;
    }
  }
}

function* whileFruitful(values: Iterable<Json>, fits: (value: Json) => boolean, doubt: Doubt): Generator<Json> {
  let misses = 0;
  for (const value of values) {
    if (fits(value)) {
      misses = 0;
      yield value;
    } else {
      doubt();
      if (++misses > MISSES) return;
    }
  }
}

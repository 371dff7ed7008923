import type { Json } from "../object/json.js";
import { stringifyJson } from "../object/json-text.js";
import type { Path } from "../object/path.js";
import type { Schema } from "../schema/schema.js";
import type { RuleId } from "./catalog.js";
import type { UpgradeRules } from "./cel/rules.js";
import type { Crd, CrdVersion } from "./decode-crd.js";
import type { Searcher } from "./search/index.js";
import type { Search, Trial } from "./search/search.js";

/** What a rule says about one place. With a `test`, it stands only if some object bears it out. */
export interface Claim {
  readonly rule: RuleId;
  readonly message: string;
  readonly before?: Json | undefined;
  readonly after?: Json | undefined;
  readonly version?: string;
  /** In an object of that version. */
  readonly path?: Path;
  /** In the new CRD, for a claim that is not about a schema. */
  readonly source?: Path;
  readonly test?: Test;
  /** Only the server could tell, and no object bears on it. */
  readonly isUndecided?: boolean;
}

export interface Test {
  /** The place of the values that the search gives. */
  readonly at: Path;
  search(): Search;
  /** The rule that applies when the search proves that nothing is hurt. */
  readonly ifNone?: RuleId;
  /** The rule that applies when the witness is refused, and not merely changed. */
  readonly ifRejected?: RuleId;
  /** Another finding covers the doubt, so the claim is dropped unless an object bears it out. */
  readonly onlyIfShown?: boolean;
}

export interface Tools {
  readonly searcher: Searcher;
  readonly rules: UpgradeRules | undefined;
  readonly serverVersion: string | undefined;
}

export interface Pair<T> {
  readonly before: T;
  readonly after: T;
}

/** The same place in the old and the new schema. */
export interface NodePair extends Pair<Schema> {
  readonly path: Path;
  /** How its parent holds it, which decides what happens to a null. */
  readonly heldAs: "root" | "optional" | "required" | "item" | "map value";
  /** A CEL rule of the new schema sits at or above it. */
  readonly underRule: boolean;
  readonly parent?: NodePair;
}

export type CrdRule = (crds: Pair<Crd>, tools: Tools) => Iterable<Claim>;
/** Runs for each version that both CRDs serve. */
export type VersionRule = (versions: Pair<CrdVersion>, tools: Tools) => Iterable<Claim>;
export type SchemaRule = (node: NodePair, tools: Tools) => Iterable<Claim>;

/** A search that tries values of which each should do. */
export function trying(values: Iterable<Json>): Search {
  return {
    found: "examples",
    trials: {
      *[Symbol.iterator](): Iterator<Trial> {
        for (const value of values) yield { value };
      },
    },
  };
}

const LONGEST_QUOTE = 120;

/** A value for a message. The finding carries it whole. */
export function quote(value: Json): string {
  const text = stringifyJson(value);
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}

/** "maximum changes from 100 to 64", "maximum 64 is added" or "maximum 100 is removed". */
export function describeEdit(subject: string, before: Json | undefined, after: Json | undefined): string {
  if (before === undefined) return `${subject} ${quote(after ?? null)} is added`;
  if (after === undefined) return `${subject} ${quote(before)} is removed`;
  return `${subject} changes from ${quote(before)} to ${quote(after)}`;
}

// The format of `write-facts.generated.json`.

import type { JsonObject } from "../../object/json.js";
import type { SyntaxName } from "./syntax.js";

/** What validation demands of a field wherever its parent is present. */
export interface FieldRule {
  readonly required?: boolean | undefined;
  readonly oneOf?: readonly string[] | undefined;
  readonly syntax?: SyntaxName | undefined;
  /** `oneOf` or `syntax` applies to `""` too. */
  readonly refusesBlank?: boolean | undefined;
  readonly keySyntax?: SyntaxName | undefined;
  readonly min?: number | undefined;
  readonly max?: number | undefined;
}

/** Fields go by patterns: their names joined with dots, and `*` for each item of a list or value of a map. */
export interface FieldTable {
  /** Dropped because a feature gate is off by default. */
  readonly gated?: readonly string[] | undefined;
  readonly rules?: Readonly<Record<string, FieldRule>> | undefined;
}

export interface KindFacts extends FieldTable {
  readonly name?: { readonly syntax: SyntaxName; readonly maxLength?: number | undefined } | undefined;
  /** A finalizer needs a domain prefix, unless it is a standard one. */
  readonly qualifiesFinalizers?: boolean | undefined;
  /** Present where a create resets the status: the part of the result that is the same for every object. */
  readonly initialStatus?: JsonObject | undefined;
  /** Where the kind holds a pod spec, to which the shared table applies. */
  readonly podSpec?: string | undefined;
  readonly immutable?: readonly string[] | undefined;
}

export interface WriteFacts {
  readonly formatVersion: 1;
  readonly kubernetes: string;
  readonly podSpec: FieldTable;
  /** By `apiVersion/kind`. */
  readonly kinds: Readonly<Record<string, KindFacts>>;
}

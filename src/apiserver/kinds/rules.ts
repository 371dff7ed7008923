import type { Draft } from "./draft.js";
import type { Field } from "./field.js";

/** What a kind does beyond the generated table, in the order in which it runs. */
export interface KindRules {
  /** Replaces the table's gated fields, where the server drops more than the field itself. */
  readonly dropGated?: (draft: Draft) => void;
  /** Edits the object as the kind's strategy does. */
  readonly prepare?: (draft: Draft) => void;
  /** Checks what holds for a create and an update alike. */
  readonly validate?: (object: Field) => void;
  readonly validateCreate?: (object: Field) => void;
  readonly validateUpdate?: (object: Field, live: Field) => void;
}

/** By `Kind.group`. */
export type RulesByKind = Readonly<Record<string, KindRules>>;

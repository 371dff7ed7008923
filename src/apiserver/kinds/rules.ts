import type { Refusal } from "../outcome.js";
import type { Draft } from "./draft.js";
import type { Field } from "./field.js";
import type { FactTree } from "./tabled.js";

/** What a kind does beyond the generated table, in the order in which it runs. */
export interface KindRules {
  /** Replaces the table's gated fields, where the server drops more than the field itself. */
  readonly dropGated?: (draft: Draft, tree: FactTree) => void;
  /** Edits the object as the kind's strategy does. */
  readonly prepare?: (draft: Draft) => void;
  /** Checks what holds for a create and an update alike. */
  readonly validate?: (object: Field) => void;
  /** Whether the server skips the check behind a refusal, given the flaws that the live object already has. */
  readonly waives?: (refusal: Refusal, draft: Draft, liveFlaws: readonly Refusal[]) => boolean;
  readonly validateCreate?: (object: Field) => void;
  readonly validateUpdate?: (object: Field, live: Field) => void;
}

/** By `Kind.group`. */
export type RulesByKind = Readonly<Record<string, KindRules>>;

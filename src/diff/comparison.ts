import type { MergeType } from "../apiserver/merge/merge-type.js";
import type { Owner } from "../apiserver/merge/owners.js";
import type { Prediction } from "../appliers/applier.js";
import type { ChosenApplier } from "../appliers/choose.js";
import type { IgnoreRule } from "../appliers/rollout.js";
import { isList, isObject, type Json, type JsonObject } from "../object/json.js";
import { stringifyJson } from "../object/json-text.js";
import { formatPath, type Path } from "../object/path.js";
import type { Note, ToolName } from "../report/diff-report.js";
import type { ResourceType } from "../schema/schema.js";
import type { Baseline } from "./baseline.js";

/** One predicted apply, with all that its changes and notes are drawn from. */
export interface Comparison {
  readonly type: ResourceType;
  readonly mergeType: MergeType;
  readonly manifest: JsonObject;
  /** Absent for a create. */
  readonly baseline: Baseline | undefined;
  readonly owners: readonly Owner[];
  readonly applier: ChosenApplier;
  readonly tool: ToolName;
  /** Those of the tool. */
  readonly ignoreRules: readonly IgnoreRule[];
  readonly prediction: Prediction;
  /** No value of this object may be shown. */
  readonly sensitive: boolean;
}

/** A note before it is worded and located. */
export interface Remark {
  readonly kind: Note["kind"];
  readonly path: Path;
  /** A clause that reads on from the path. */
  readonly reason: string;
}

export function sentence(path: Path, clause: string): string {
  return `${path.length > 0 ? formatPath(path) : "the object"} ${clause}`;
}

const LONGEST_QUOTE = 60;

/** A scalar short enough for a sentence, if it may be shown. */
export function quote(value: Json | undefined, { sensitive }: Pick<Comparison, "sensitive">): string | undefined {
  if (sensitive || value === undefined || isObject(value) || isList(value)) return undefined;
  const text = stringifyJson(value);
  return text.length <= LONGEST_QUOTE ? text : undefined;
}

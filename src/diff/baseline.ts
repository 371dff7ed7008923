import { decodeBuiltin } from "../apiserver/builtin/decode.js";
import { readBack } from "../apiserver/custom/storage.js";
import { withoutManagedFields } from "../object/bookkeeping.js";
import type { JsonObject } from "../object/json.js";
import { type LiveSourceInfo, type Withholding, withholdingOf } from "../object/live-source.js";
import { formatPath } from "../object/path.js";
import { isSensitive } from "../report/mask-secrets.js";
import { builtinTypeCovering } from "../schema/builtin/covering.js";
import { differsFromFacts } from "../schema/builtin/index.js";
import type { ResourceType } from "../schema/schema.js";
import { type FilledSecret, withStandIns } from "./stand-ins.js";
import type { Obstacle } from "./types.js";

/** A live object made ready for the model. Both objects lack managedFields. */
export interface Baseline {
  readonly type: ResourceType;
  /** What the prediction is compared with. */
  readonly before: JsonObject;
  /** What the apply starts from. It differs from `before` when the input's CRD prunes it or adds defaults. */
  readonly start: JsonObject;
  /** The Secret's values were not captured, and others stand in for them. */
  readonly valuesAssumed: boolean;
  /** The stand-ins that no digest confirms, and why there is none. */
  readonly unconfirmed?: (Withholding & { readonly paths: FilledSecret["assumed"] }) | undefined;
}

export function baselineOf(
  live: JsonObject,
  manifest: JsonObject,
  type: ResourceType,
  { info, crdChanges }: { readonly info: LiveSourceInfo; readonly crdChanges: boolean },
): Baseline | Obstacle {
  const bare = withoutManagedFields(live);
  const otherVersion = live.apiVersion !== type.apiVersion;
  if (otherVersion && type.versioning?.conversion !== "None") {
    const converter = type.origin === "custom" ? "its conversion webhook" : "the server";
    const message = `the live object is at ${live.apiVersion}, and only ${converter} can turn it into ${type.apiVersion}`;
    return { cause: "unchecked", message };
  }
  if (type.origin === "custom") {
    const before = otherVersion ? readBack({ ...bare, apiVersion: type.apiVersion }, type).object : bare;
    return { type, before, start: crdChanges ? readBack(before, type).object : before, valuesAssumed: false };
  }
  return builtinBaseline(bare, manifest, type, info);
}

/** The built-in facts were made on the very release that stored the live objects. */
export function hasExactFacts({ serverVersion, assumed }: LiveSourceInfo): boolean {
  return serverVersion !== undefined && !assumed && !differsFromFacts(serverVersion);
}

function builtinBaseline(
  bare: JsonObject,
  manifest: JsonObject,
  type: ResourceType,
  info: LiveSourceInfo,
): Baseline | Obstacle {
  const exact = hasExactFacts(info);
  const covering = exact ? type : builtinTypeCovering(type, bare);
  const valuesAssumed = info.secretValuesWithheld && isSensitive(bare);
  const digests = info.secretDigests?.state === "found" ? info.secretDigests.value : undefined;
  const { object: filled, assumed } = valuesAssumed
    ? withStandIns(bare, decodeBuiltin(manifest, covering).object, digests)
    : { object: bare, assumed: [] };
  // Another release spells some zero values differently. Reading both sides by the same facts cancels that out.
  const decoded = exact ? undefined : decodeBuiltin(filled, covering);
  // A list may have been edited by hand, and a value that cannot be decoded would pass for the default.
  const fault = info.type === "list" ? decoded?.refusals.find(({ cause }) => cause === "invalid") : undefined;
  if (fault) {
    const message = `the live object in ${info.name} cannot be read: ${formatPath(fault.path) || "the object"} ${fault.reason}`;
    return { cause: "unchecked", message };
  }
  const before = decoded?.object ?? filled;
  const unconfirmed = assumed.length > 0 ? { ...withholdingOf(info), paths: assumed } : undefined;
  return { type: covering, before, start: before, valuesAssumed, unconfirmed };
}

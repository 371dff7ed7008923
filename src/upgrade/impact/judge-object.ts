import type { RuleEngine } from "../../apiserver/rule-engine.js";
import { withoutManagedFields } from "../../object/bookkeeping.js";
import { describeRef, LAST_APPLIED_PATH, refOf, versionOf } from "../../object/identity.js";
import { dig, digList, digString, type JsonObject } from "../../object/json.js";
import { isTooDeep, LimitError, tooDeep } from "../../object/limits.js";
import { convertsByWebhook, readableApiVersions } from "../../schema/crd-versions.js";
import { listedApiVersions, typeFromCrd } from "../../schema/from-crd.js";
import type { Harm, Judgement } from "./harm.js";
import { judgeAtVersion, type VersionPair } from "./judge-version.js";
import { droppedOwnerHarms, misfitHarms } from "./owner-harms.js";

export interface ObjectJudge {
  /** An object as a cluster serves it. */
  stored(object: JsonObject): Judgement;
  /** A manifest that someone applies. */
  manifest(object: JsonObject): Judgement;
  /** The versions that the object is written at and that are served no longer. */
  goneVersions(object: JsonObject, origin: "stored" | "manifest"): string[];
}

const UNHARMED: Judgement = { harms: [], doubts: [] };

/** Judges the objects of one CRD. Without `after`, the CRD is removed. */
export function objectJudge(
  before: JsonObject,
  after: JsonObject | undefined,
  rules?: RuleEngine,
  serverVersion?: string,
): ObjectJudge {
  const servedBefore = readableApiVersions(before);
  const servedAfter = after ? readableApiVersions(after) : [];
  const kept = servedBefore.filter((apiVersion) => servedAfter.includes(apiVersion));
  const successorType = after && typeFromCrd(after, servedAfter[0] ?? "");
  const listedBefore = listedApiVersions(before);
  const pairs = new Map<string, VersionPair | undefined>();

  function judge(object: JsonObject, origin: "stored" | "manifest", from: string, to = from): Judgement {
    const key = `${from} ${to}`;
    if (!pairs.has(key)) {
      const old = typeFromCrd(before, from);
      const next = after && typeFromCrd(after, to);
      pairs.set(key, old && next && { before: old, after: next, rules, serverVersion });
    }
    const pair = pairs.get(key);
    if (!pair) return doubt(`objects are held at ${versionOf(from)}, which the old CRD does not have`);
    const bare = withoutManagedFields({ ...object, apiVersion: to });
    if (isTooDeep(bare)) return doubt(tooDeep(describeRef(refOf(object))));
    try {
      const { harms, doubts } = judgeAtVersion(bare, origin, pair);
      const misfits = origin === "stored" ? misfitHarms(object, pair) : [];
      return { harms: [...harms, ...misfits].map((harm) => ({ ...harm, apiVersion: from })), doubts };
    } catch (error) {
      if (error instanceof LimitError) return doubt(`${describeRef(refOf(object))}: ${error.message}`);
      throw error;
    }
  }

  function goneVersions(object: JsonObject, origin: "stored" | "manifest"): string[] {
    const used = origin === "stored" ? writtenAt(object) : [refOf(object).apiVersion];
    return used.filter((apiVersion) => servedBefore.includes(apiVersion) && !servedAfter.includes(apiVersion));
  }

  function judgeStored(object: JsonObject): Judgement[] {
    const held = refOf(object).apiVersion;
    if (!after) return [{ harms: [{ effect: "loses-data", path: [], reason: "is deleted with its CRD" }], doubts: [] }];
    const [successor] = servedAfter;
    if (successor === undefined) return [{ harms: [gone(held, "can no longer be read at any version")], doubts: [] }];
    if (!convertsByWebhook(before) && !convertsByWebhook(after)) {
      // Without a webhook, a conversion only changes the apiVersion.
      const used = writtenAt(object).filter((apiVersion) => kept.includes(apiVersion));
      if (used.length > 0) return used.map((apiVersion) => judge(object, "stored", apiVersion));
    }
    if (kept.includes(held)) return [judge(object, "stored", held)];
    if (!convertsByWebhook(after)) return [judge(object, "stored", held, successor)];
    return [doubt(`only the conversion webhook can turn objects at ${versionOf(held)} into ${versionOf(successor)}`)];
  }

  return {
    goneVersions,
    stored(object) {
      const judgements = judgeStored(object);
      const versions = after ? goneVersions(object, "stored") : [];
      const dropped = successorType ? droppedOwnerHarms(object, listedBefore, successorType) : [];
      return {
        harms: [...versions.map(writtenAtGone), ...dropped, ...judgements.flatMap(({ harms }) => harms)],
        doubts: judgements.flatMap(({ doubts }) => doubts),
      };
    },
    manifest(object) {
      const { apiVersion } = refOf(object);
      if (kept.includes(apiVersion)) return judge(object, "manifest", apiVersion);
      return servedBefore.includes(apiVersion) ? { harms: [writtenAtGone(apiVersion)], doubts: [] } : UNHARMED;
    },
  };
}

/** The versions at which an object's managers last wrote it. */
export function writtenAt(object: JsonObject): string[] {
  const managers = digList(object, "metadata", "managedFields");
  const versions = managers.length > 0 ? managers.map((entry) => dig(entry, "apiVersion")) : [lastAppliedAt(object)];
  return [...new Set(versions.filter((version) => typeof version === "string"))];
}

/** kubectl sorts the keys of this annotation, so the version comes first. */
function lastAppliedAt(object: JsonObject): string | undefined {
  return /^\{"apiVersion":"([^"]+)"/.exec(digString(object, ...LAST_APPLIED_PATH) ?? "")?.[1];
}

function writtenAtGone(apiVersion: string): Harm {
  return gone(apiVersion, `is written at ${versionOf(apiVersion)}, which is no longer served`);
}

function gone(apiVersion: string, reason: string): Harm {
  return { effect: "version-gone", path: [], reason, apiVersion };
}

function doubt(sentence: string): Judgement {
  return { harms: [], doubts: [sentence] };
}

import { describeRef, refOf } from "../../object/identity.js";
import {
  dig,
  digList,
  digObject,
  digString,
  isObject,
  type Json,
  type JsonObject,
  withValue,
} from "../../object/json.js";
import type { LiveSource, Lookup } from "../../object/live-source.js";
import type { Manifest } from "../../object/manifest.js";
import { parseYaml } from "../../yaml/parse.js";
import { getCore } from "../common/find-owner.js";
import type { OpenedTool, ToolContext } from "../tool.js";
import { build, type Kustomization, whyLocal } from "./model/build.js";
import { kustomizationRollout } from "./model/kustomization.js";
import { KUSTOMIZE_GROUP } from "./model/owner.js";
import type { Variables } from "./model/substitute.js";

export const KUSTOMIZATION = { group: KUSTOMIZE_GROUP, kind: "Kustomization", versions: ["v1", "v1beta2"] };

export async function openKustomization(owner: JsonObject, { source, manifests }: ToolContext): Promise<OpenedTool> {
  const kustomization = await readKustomization(owner, source);
  const accounts = accountsOf(manifests);
  // What the build drops has left the source, so it is pruned.
  const builds = manifests
    .filter(({ object }) => !whyLocal(object))
    .map((manifest) => ({ manifest, built: build(manifest.object, kustomization, accounts) }));
  const warnings = manifests.flatMap(({ object }) => {
    const reason = whyLocal(object);
    return reason ? `${describeRef(refOf(object))} is left out: ${reason}.` : [];
  });
  const byObject = new Map(builds.map(({ built }) => [built.object, built]));
  return {
    manifests: builds.map(({ manifest, built }) => ({ ...manifest, object: built.object })),
    namespace: digString(owner, "spec", "targetNamespace") || undefined,
    rollout: async () => kustomizationRollout(kustomization, byObject, warnings),
  };
}

export function accountsOf(manifests: readonly Manifest[]): JsonObject[] {
  return manifests.map(({ object }) => object).filter(({ kind }) => kind === "ServiceAccount");
}

/** Reads what a Kustomization's build depends on. */
export async function readKustomization(object: JsonObject, source: LiveSource): Promise<Kustomization> {
  const patches = digList(object, "spec", "patches").map(withParsedPatch);
  return { object: withValue(object, ["spec", "patches"], patches), variables: await readVariables(object, source) };
}

/** A patch that cannot be parsed stays text, and is then taken to touch every object. */
export function withParsedPatch(patch: Json): Json {
  if (!isObject(patch) || typeof patch.patch !== "string") return patch;
  try {
    return { ...patch, patch: parseYaml(patch.patch) };
  } catch {
    return patch;
  }
}

/** Inline values win, and then the later source. A Secret's value is never used: it would end up in the report. */
async function readVariables(kustomization: JsonObject, source: LiveSource): Promise<Variables | undefined> {
  const postBuild = digObject(kustomization, "spec", "postBuild");
  const inline = digObject(postBuild, "substitute") ?? {};
  const layers = await Promise.all(
    digList(postBuild, "substituteFrom").map(async (reference) => {
      const kind = digString(reference, "kind") ?? "";
      const name = digString(reference, "name") ?? "";
      const lookup = await getCore(source, kind, { namespace: refOf(kustomization).namespace, name });
      const data = (lookup.state === "found" && digObject(lookup.value, "data")) || {};
      const failure = failureOf(lookup, dig(reference, "optional") === true);
      return { what: `${kind} ${name}`, secret: kind === "Secret", data, failure };
    }),
  );
  const any =
    Object.keys(inline).length > 0 || layers.some(({ data, failure }) => failure || Object.keys(data).length > 0);
  if (!any && postBuild?.substituteStrategy !== "Always") return undefined;
  return (name) => {
    const stated = digString(inline, name);
    const layer = layers.findLast(({ data, failure }) => failure || Object.hasOwn(data, name));
    if (stated !== undefined || !layer) return stated;
    if (layer.failure) return { unknown: `may come from ${layer.what}, which ${layer.failure}` };
    return layer.secret
      ? { unknown: `comes from ${layer.what}, whose values kubedelta keeps out of reports` }
      : digString(layer.data, name);
  };
}

function failureOf({ state }: Lookup<JsonObject>, isOptional: boolean): string | undefined {
  if (state === "unreadable") return "cannot be read";
  return state === "absent" && !isOptional ? "does not exist" : undefined;
}

import { build, type Kustomization } from "../../appliers/flux/build.js";
import { detectedKustomizationRollout, kustomizationRollout } from "../../appliers/flux/kustomization.js";
import { HELM_GROUP, KUSTOMIZE_GROUP, labelledOwner, whyRemote } from "../../appliers/flux/owner.js";
import type { Rollout } from "../../appliers/rollout.js";
import type { Subject } from "../../diff/live-state.js";
import { KubedeltaError } from "../../object/errors.js";
import { digString, type JsonObject } from "../../object/json.js";
import type { OpenedTool, OpenTool, ToolContext } from "../tool-support.js";
import { findOwner, ownerResource, parseOwnerName } from "./find-owner.js";
import { KUSTOMIZATION, readKustomization } from "./flux-kustomization.js";

const HELM_RELEASE = { group: HELM_GROUP, kind: "HelmRelease", versions: ["v2", "v2beta2", "v2beta1"] };

export const openFlux: OpenTool = async (context) => {
  const { source, options } = context;
  if (options.flux === undefined) return { rollout: (subjects) => detectedRollout(subjects, context) };
  const [, word = "", rest = ""] = /^([^/]*)\/(.*)$/.exec(options.flux) ?? [];
  const kind = /^(?:ks|kustomizations?)$/i.test(word)
    ? KUSTOMIZATION
    : /^(?:hr|helmreleases?)$/i.test(word) && HELM_RELEASE;
  const name = parseOwnerName(rest);
  if (!kind || !name) {
    throw new KubedeltaError(
      `--flux takes Kustomization/[NAMESPACE/]NAME or HelmRelease/[NAMESPACE/]NAME, not ${JSON.stringify(options.flux)}`,
    );
  }
  const owner = await findOwner(source, kind, name, ["flux-system", options.namespace]);
  const opened = await openKustomization(owner, context);
  return {
    ...opened,
    async rollout(subjects) {
      const reason = whyRemote(owner, livesOf(subjects));
      return reason ? { plan: () => ({ does: "unchecked", reason }) } : opened.rollout(subjects);
    },
  };
};

async function openKustomization(owner: JsonObject, context: ToolContext): Promise<OpenedTool> {
  const kustomization = await readKustomization(owner, context.source);
  const accounts = accountsOf(context);
  const builds = context.manifests.map((manifest) => ({
    manifest,
    built: build(manifest.object, kustomization, accounts),
  }));
  return {
    manifests: builds.map(({ manifest, built }) => ({ ...manifest, object: built.object })),
    namespace: digString(owner, "spec", "targetNamespace") || undefined,
    rollout: async () => kustomizationRollout(kustomization, new Map(builds.map(({ built }) => [built.object, built]))),
  };
}

async function detectedRollout(subjects: readonly Subject[], context: ToolContext): Promise<Rollout> {
  const names = new Set(livesOf(subjects).flatMap((live) => labelledOwner(live, KUSTOMIZE_GROUP) ?? []));
  const owners = await Promise.all([...names].map(async (name) => [name, await readLabelled(name, context)] as const));
  return detectedKustomizationRollout(new Map(owners), accountsOf(context));
}

async function readLabelled(label: string, { source }: ToolContext): Promise<Kustomization | undefined> {
  const [name, resource] = [parseOwnerName(label), await ownerResource(source, KUSTOMIZATION)];
  const [lookup] = name && resource.state === "found" ? await source.get(resource.value, [name]) : [];
  return lookup?.state === "found" ? readKustomization(lookup.value, source) : undefined;
}

function livesOf(subjects: readonly Subject[]): JsonObject[] {
  return subjects.flatMap(({ live }) => (live.state === "found" ? [live.value] : []));
}

function accountsOf({ manifests }: ToolContext): JsonObject[] {
  return manifests.map(({ object }) => object).filter(({ kind }) => kind === "ServiceAccount");
}

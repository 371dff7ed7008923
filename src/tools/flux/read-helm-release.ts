import type { Inventory } from "../../apply/rollout.js";
import type { Subject } from "../../diff/live-state.js";
import { KubedeltaError } from "../../object/errors.js";
import { refOf } from "../../object/identity.js";
import { dig, digList, digString, isObject, type JsonObject, withValue } from "../../object/json.js";
import { type LiveSource, unreadable } from "../../object/live-source.js";
import { sha256 } from "../../system/sha256.js";
import { releaseNamed } from "../helm/input.js";
import { type ReleaseName, recordedHooksOf, releaseOf, whyHook, whyKept } from "../helm/model/release.js";
import { inventoryOf } from "../helm/read.js";
import { readRelease } from "../helm/release-record.js";
import { unservedVersionRefusals } from "../helm/unserved-versions.js";
import type { OpenedTool, ToolContext } from "../tool.js";
import { chartOf } from "../unit.js";
import { driftIgnoreRules, type HelmRelease, helmReleaseOpinion, planHelmRelease } from "./model/helm-release.js";
import { HELM_GROUP, inventoryObjects, suspensionWarnings, titleOf } from "./model/owner.js";
import { withParsedPatch } from "./read-kustomization.js";

export const HELM_RELEASE = { group: HELM_GROUP, kind: "HelmRelease", versions: ["v2", "v2beta2", "v2beta1"] };
const LONGEST_RELEASE_NAME = 53;
const HASH_LENGTH = 12;

export function openHelmRelease(owner: JsonObject, { source, unit }: ToolContext): OpenedTool {
  const { name, namespace } = releaseNameOf(owner);
  const { release } = unit.owner;
  const given = release === undefined ? undefined : releaseNamed(release, { namespace: unit.namespace, live: source });
  if (given && (given.name !== name || given.namespace !== namespace)) {
    throw new KubedeltaError(`${titleOf(owner)} installs another release: give --release ${name} -n ${namespace}`);
  }
  const hasValues = dig(owner, "spec", "values") !== undefined || digList(owner, "spec", "valuesFrom").length > 0;
  const unrendered = hasValues && chartOf(unit)?.values.length === 0;
  return {
    namespace,
    async rollout(subjects) {
      const helmRelease = await readHelmRelease(owner, subjects, source);
      return {
        plan: (candidate) => planHelmRelease(candidate, helmRelease),
        whyHook,
        recordedHooks: recordedHooksOf(helmRelease.release, chartOf(unit) !== undefined),
        inventory: await inventoryFor(helmRelease, source),
        stops: await unservedVersionRefusals(helmRelease.release, source),
        ignoreRules: driftIgnoreRules(owner),
        secondOpinion: (results) => helmReleaseOpinion(owner, results),
        warnings: [
          ...helmReleaseWarnings(helmRelease),
          ...(unrendered
            ? [`The chart was rendered without the values of ${titleOf(owner)}: give them with --values.`]
            : []),
        ],
      };
    },
  };
}

export async function readHelmRelease(
  owner: JsonObject,
  subjects: readonly Subject[],
  source: LiveSource,
): Promise<HelmRelease> {
  const name = releaseNameOf(owner);
  const storage = digString(owner, "spec", "storageNamespace") || refOf(owner).namespace;
  const release = await readRelease(source, name, storage);
  const deployed = subjects.some(({ live }) => live.state === "found" && releaseOf(live.value)?.name === name.name);
  const hidden =
    release.installed.state === "absent" &&
    (deployed || digString(digList(owner, "status", "history")[0], "status") === "deployed");
  const renderers = digList(owner, "spec", "postRenderers").map((renderer) =>
    isObject(renderer)
      ? withValue(renderer, ["kustomize", "patches"], digList(renderer, "kustomize", "patches").map(withParsedPatch))
      : renderer,
  );
  return {
    object: withValue(owner, ["spec", "postRenderers"], renderers),
    release: hidden
      ? { ...name, installed: unreadable(`${source.info.name} holds no record of the release`) }
      : release,
    isServed: ({ apiVersion, kind }) =>
      subjects.some(
        ({ kind: { resource } }) =>
          resource.state === "found" && resource.value.apiVersion === apiVersion && resource.value.kind === kind,
      ),
    existingCrds: subjects.flatMap(({ manifest, live }) =>
      manifest.helmRole === "crd" && live.state === "found" ? [manifest.object] : [],
    ),
  };
}

export function helmReleaseWarnings({ object, release: { installed } }: HelmRelease): string[] {
  const blind =
    installed.state === "unreadable"
      ? [`${titleOf(object)} is predicted from the live objects alone: ${installed.reason}.`]
      : [];
  return [...suspensionWarnings(object), ...blind];
}

export function releaseNameOf(owner: JsonObject): ReleaseName {
  const { namespace = "", name } = refOf(owner);
  const target = digString(owner, "spec", "targetNamespace");
  const full = digString(owner, "spec", "releaseName") || (target ? `${target}-${name}` : name);
  const hash = sha256(full).slice(0, HASH_LENGTH);
  const short = `${full.slice(0, LONGEST_RELEASE_NAME - HASH_LENGTH - 1)}-${hash}`;
  return { name: full.length > LONGEST_RELEASE_NAME ? short : full, namespace: target || namespace };
}

/** Helm's record decides what is deleted. The HelmRelease's own list stands in for it, and has `crds/` too. */
async function inventoryFor({ object, release }: HelmRelease, source: LiveSource): Promise<Inventory> {
  const owner = titleOf(object);
  const listed = inventoryObjects(object);
  if (release.installed.state !== "unreadable" || listed.state !== "found")
    return { ...(await inventoryOf(release, source)), owner };
  return {
    owner,
    objects: listed,
    spares: (live) => (releaseOf(live) ? whyKept(live) : "Helm never deletes the objects of crds/"),
  };
}

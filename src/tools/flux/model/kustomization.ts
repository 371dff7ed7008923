import type { Candidate, IgnoreRule, Inventory, Plan, Rollout } from "../../../apply/rollout.js";
import { inNamespace, refOf } from "../../../object/identity.js";
import { dig, digList, digString, type JsonObject } from "../../../object/json.js";
import { stringifyJson } from "../../../object/json-text.js";
import { found, unreadable } from "../../../object/live-source.js";
import { marksOf, withMarks } from "../../common/model/marks.js";
import { keepingLive } from "../../common/model/writes.js";
import { applyAsFlux, KUSTOMIZE_APPLIER } from "./apply.js";
import { type Built, build, type Kustomization, whyEncrypted } from "./build.js";
import {
  commonMetadata,
  fluxOpinion,
  inventoryObjects,
  isOwnedBy,
  KUSTOMIZE_GROUP,
  labelledOwner,
  ownerLabelKeys,
  ownerLabels,
  policyOf,
  suspensionWarnings,
  titleOf,
} from "./owner.js";
import { ignoredPlaces, ignoreRulesOf } from "./targets.js";

const EXCLUDED = { reconcile: "disabled", ssa: "ignore" };

/** A Kustomization that the flags name. `builds` has the result for each manifest, by its built object. */
export function kustomizationRollout(
  { object: owner }: Kustomization,
  builds: ReadonlyMap<JsonObject, Built>,
): Rollout {
  const interval = digString(owner, "spec", "interval");
  const afterDrift = `Flux should undo it at its next reconciliation${interval ? ` (every ${interval})` : ""}.`;
  return {
    plan: (candidate) => planOf(candidate, owner, builds.get(candidate.source.object)?.unchecked),
    inventory: inventoryOf(owner, [...builds.values()]),
    ignoreRules: rulesOf(owner),
    secondOpinion: (results) => fluxOpinion(owner, results, afterDrift),
    warnings: suspensionWarnings(owner),
  };
}

/** Objects that Flux deploys. `owners` has the Kustomizations that their labels name, where those can be read. */
export function detectedKustomizationRollout(
  owners: ReadonlyMap<string, Kustomization | undefined>,
  accounts: readonly JsonObject[],
): Rollout {
  const known = [...owners.values()].flatMap((owner) => owner ?? []);
  const sole = owners.size === 1 ? known[0] : undefined;
  const unread = [...owners].flatMap(([name, owner]) => (owner ? [] : name));
  return {
    plan(candidate) {
      const name = labelledOwner(candidate.live, KUSTOMIZE_GROUP);
      const owner = name === undefined ? sole : owners.get(name);
      if (!owner) return planOf(candidate, undefined, whyEncrypted(candidate.manifest) ?? whyVariable(candidate));
      const { object, unchecked } = build(candidate.manifest, owner, accounts);
      const [stated, built] = [refOf(candidate.manifest), refOf(object)];
      const moves = stated.name !== built.name || (stated.namespace && stated.namespace !== built.namespace);
      const reason = moves
        ? `${titleOf(owner.object)} changes its name or namespace: name that with --flux`
        : unchecked;
      return planOf({ ...candidate, manifest: inNamespace(object, stated.namespace) }, owner.object, reason);
    },
    ignoreRules: known.flatMap(({ object }) => rulesOf(object)),
    warnings: [
      ...known.flatMap(({ object }) => suspensionWarnings(object)),
      ...unread.map(
        (name) =>
          `Kustomization ${name} cannot be read: what its patches, images or commonMetadata set may show as a change.`,
      ),
    ],
  };
}

/** Without the Kustomization, a variable that the live object lacks may or may not be substituted. */
function whyVariable({ manifest, live }: Candidate): string | undefined {
  if (policyOf(manifest, { substitute: "disabled" })) return undefined;
  const used = stringifyJson(manifest).match(/\$\{\w+/g) ?? [];
  const stored = used.length > 0 ? stringifyJson(live ?? {}) : "";
  if (used.every((variable) => stored.includes(variable))) return undefined;
  return "it has variables that Flux may substitute: name its Kustomization with --flux";
}

function planOf(
  { manifest: stated, live }: Candidate,
  owner: JsonObject | undefined,
  unchecked: string | undefined,
): Plan {
  const manifest = owner
    ? withMarks(stated, ownerLabels(owner), commonMetadata(owner))
    : withMarks(stated, marksOf(live, { labels: ownerLabelKeys(KUSTOMIZE_GROUP) }));
  const policy =
    policyOf(manifest, EXCLUDED) ?? policyOf(live, EXCLUDED) ?? (live && policyOf(manifest, { ssa: "ifnotpresent" }));
  if (policy) return { does: live && !unchecked ? "nothing" : "skip", reason: `Flux does not apply it (${policy})` };
  if (unchecked) return { does: "unchecked", reason: unchecked };
  const force = owner && dig(owner, "spec", "force") === true;
  const ignored = ignoredPlaces(digList(owner, "spec", "ignore"));
  const apply = keepingLive((input) => applyAsFlux(input, force), ignored);
  return { does: "apply", manifest, applier: KUSTOMIZE_APPLIER, apply };
}

function rulesOf(owner: JsonObject): IgnoreRule[] {
  return ignoreRulesOf(digList(owner, "spec", "ignore"), (pointer) => `${titleOf(owner)} ignores ${pointer}`).map(
    ({ reason, ignores }) => ({ reason, ignores: (change) => isOwnedBy(change.predicted, owner) && ignores(change) }),
  );
}

function inventoryOf(owner: JsonObject, builds: readonly Built[]): Inventory {
  const title = titleOf(owner);
  const listed = inventoryObjects(owner);
  const unnamed = builds.find(({ nameUnknown }) => nameUnknown);
  return {
    owner: title,
    objects: unnamed
      ? unreadable(`the names of its objects are not all known, since ${unnamed.unchecked}`)
      : listed.state === "found"
        ? listed
        : found([]),
    spares(live) {
      if (dig(owner, "spec", "prune") !== true) return `${title} does not prune`;
      if (!isOwnedBy(live, owner)) return `its labels do not name ${title}, so Flux does not prune it`;
      const policy = policyOf(live, { prune: "disabled", ...EXCLUDED });
      return policy && `Flux does not prune it (${policy})`;
    },
  };
}

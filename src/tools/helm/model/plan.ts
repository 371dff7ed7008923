import type { Effect, Refusal } from "../../../apiserver/outcome.js";
import type { Applier, ApplyInput, Prediction } from "../../../apply/applier.js";
import type { Candidate, Plan } from "../../../apply/rollout.js";
import { type KindRef, refOf } from "../../../object/identity.js";
import type { JsonObject } from "../../../object/json.js";
import { crdDefines } from "../../../schema/from-crd.js";
import { applyHelmClientSide, mergesThreeWays } from "./client-side.js";
import {
  describeRelease,
  previousManifest,
  type Release,
  restored,
  whyHook,
  whyKept,
  whyNotAdopted,
  withOwnership,
} from "./release.js";
import { applyHelmServerSide } from "./server-side.js";
import { applyUnderStaleCrd } from "./stale-crd.js";

/** One `helm upgrade --install`. */
export interface HelmUpgrade {
  /** Undefined when neither the flags nor the live objects name it. */
  readonly release: Release | undefined;
  readonly manager: string;
  /** Without it, the mode of the release's last revision. */
  readonly serverSide: boolean | undefined;
  /** The mode where neither a record nor the live object tells it. */
  readonly installsServerSide: boolean;
  readonly forceConflicts: boolean;
  /** Live objects carry the release's annotations. */
  readonly isShownInstalled?: boolean | undefined;
  /** The objects of the chart's `crds/`. */
  readonly crds: readonly JsonObject[];
  /** Whether the cluster serves a kind at a version already. */
  isServed(kind: KindRef): boolean;
}

/** What Helm does with one object of a chart. */
export function planHelm(candidate: Candidate, upgrade: HelmUpgrade): Plan {
  const { source, manifest, live, type } = candidate;
  const { release } = upgrade;
  const previous = release && previousManifest(release, refOf(manifest));
  const isCrd = upgrade.crds.includes(source.object);
  const hook = whyHook(manifest);
  if (isCrd || hook) {
    if (previous && live && !whyKept(live)) {
      const move = isCrd ? "moved from templates/ to crds/" : "become a hook";
      return { does: "unchecked", reason: `it has ${move}, so Helm will delete it as an object that left the release` };
    }
    return hook && !isCrd ? { does: "skip", reason: hook } : planCrd(candidate, upgrade);
  }

  const state = release?.installed;
  const applier = applierOf(candidate, upgrade);
  // Helm asks whose an object is unless the old manifest has it at the same version.
  const obstacle =
    release && live && previous?.apiVersion !== manifest.apiVersion ? whyNotAdopted(live, release) : undefined;
  if (obstacle && state?.state === "unreadable")
    return {
      does: "unchecked",
      reason: `Helm refuses it unless the release has it already, since ${obstacle}: ${state.reason}`,
    };
  const crd = type.origin === "custom" ? upgrade.crds.find((object) => crdDefines(object, type)) : undefined;
  const refusals: Refusal[] = [];
  if (release && obstacle) {
    const reason = `exists, and Helm will not adopt it into ${release.namespace}/${release.name}: ${obstacle}`;
    refusals.push({ cause: "forbidden", path: [], reason });
  }
  if (crd && state?.state === "found" && !upgrade.isServed(type)) {
    const reason = `is of a kind that is not served, and Helm applies crds/ only on the first install: apply ${refOf(crd).name} first`;
    refusals.push({ cause: "invalid", path: [], reason });
  }
  const effects = doubtsAbout(candidate, applier, release);

  const sent = withOwnership(manifest, release);
  const migrates = state?.state === "found" ? !state.value.appliedServerSide : true;
  // An object that Helm adopts stands for its own old manifest.
  const old = previous ?? (state && state.state !== "unreadable" ? sent : undefined);
  const applyOnce = (input: ApplyInput): Prediction => {
    if (applier.mode === "server-side") return applyHelmServerSide(input, migrates);
    return applyClientSide(input, old, release);
  };
  const apply = (input: ApplyInput): Prediction => {
    const result = crd ? applyUnderStaleCrd(applyOnce, input, crd) : applyOnce(input);
    return { ...result, effects: [...effects, ...result.effects], refusals: [...refusals, ...result.refusals] };
  };
  return { does: "apply", manifest: sent, applier, apply };
}

function applyClientSide(input: ApplyInput, old: JsonObject | undefined, release: Release | undefined): Prediction {
  const { manifest, live } = input;
  if (!release || !live) return applyHelmClientSide(input, old);
  const previous = old && restored(release, old, [manifest, live]);
  return { ...applyHelmClientSide(input, previous), withheldManifest: release.withheld };
}

/** Only an install touches `crds/`. It adds no label, and only its server-side apply changes a CRD that exists. */
function planCrd(candidate: Candidate, upgrade: HelmUpgrade): Plan {
  const { manifest, live } = candidate;
  const state = upgrade.release?.installed ?? { state: "absent" };
  // Where the record cannot be read, the live objects can still show that the release exists.
  if (state.state === "found" || (state.state === "unreadable" && upgrade.isShownInstalled))
    return {
      does: "nothing",
      reason: live ? "Helm never upgrades crds/" : "Helm creates crds/ only on the first install",
    };
  if (state.state === "unreadable")
    return { does: "unchecked", reason: `Helm applies crds/ only on the first install, and ${state.reason}` };
  const applier = applierOf(candidate, upgrade);
  if (applier.mode === "server-side")
    return { does: "apply", manifest, applier, apply: (input) => applyHelmServerSide(input, false) };
  if (live) return { does: "nothing", reason: "Helm skips an object of crds/ that exists" };
  return { does: "apply", manifest, applier, apply: (input) => applyHelmClientSide(input, undefined) };
}

function applierOf({ live, detected }: Candidate, upgrade: HelmUpgrade): Applier {
  const { release, manager, forceConflicts } = upgrade;
  const recorded = release?.installed.state === "found" ? release.installed.value.last.appliedServerSide : undefined;
  const isShown = live && release?.installed.state !== "absent" && detected.manager === manager;
  const shown = isShown ? detected.mode === "server-side" : undefined;
  const serverSide = upgrade.serverSide ?? recorded ?? shown ?? upgrade.installsServerSide;
  return {
    mode: serverSide ? "server-side" : "client-side",
    manager,
    forceConflicts: serverSide && forceConflicts,
    migrates: false,
  };
}

function doubtsAbout({ live, type }: Candidate, { mode }: Applier, release: Release | undefined): Effect[] {
  const unknown = (reason: string): Effect[] => [{ kind: "unknown", step: "merge", path: [], reason }];
  if (!release) {
    const refusal = live ? ", and Helm will refuse it unless they are there already" : "";
    return unknown(`will get the annotations of its Helm release${refusal}: name the release with --release`);
  }
  if (!live || mode === "server-side" || release.installed.state !== "unreadable" || release.withheld) return [];
  const doubt = mergesThreeWays(type)
    ? "may also lose fields that left the chart"
    : "may lose fields that left the chart, and keep drift";
  return unknown(`${doubt}: the old manifest of ${describeRelease(release)} is not known`);
}

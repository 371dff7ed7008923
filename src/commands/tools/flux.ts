import { whyRemote } from "../../appliers/flux/owner.js";
import { KubedeltaError } from "../../object/errors.js";
import type { OpenTool } from "../tool-support.js";
import { findOwner, livesOf, parseOwnerName } from "./find-owner.js";
import { detectedFluxRollout } from "./flux-detected.js";
import { HELM_RELEASE, openHelmRelease } from "./flux-helm-release.js";
import { KUSTOMIZATION, openKustomization } from "./flux-kustomization.js";

const FLAG = /^(?:(ks|kustomizations?)|hr|helmreleases?)\/(.*)$/i;

export const openFlux: OpenTool = async (context) => {
  const { source, options } = context;
  if (options.flux === undefined) return { rollout: (subjects) => detectedFluxRollout(subjects, context) };
  const [, isKustomization, rest = ""] = FLAG.exec(options.flux) ?? [];
  const name = parseOwnerName(rest);
  if (!name) {
    throw new KubedeltaError(
      `--flux takes Kustomization/[NAMESPACE/]NAME or HelmRelease/[NAMESPACE/]NAME, not ${JSON.stringify(options.flux)}`,
    );
  }
  const owner = await findOwner(source, isKustomization ? KUSTOMIZATION : HELM_RELEASE, name, [
    "flux-system",
    options.namespace,
  ]);
  const opened = isKustomization ? await openKustomization(owner, context) : openHelmRelease(owner, context);
  return {
    ...opened,
    async rollout(subjects) {
      const reason = whyRemote(owner, livesOf(subjects));
      return reason ? { plan: () => ({ does: "unchecked", reason }) } : opened.rollout(subjects);
    },
  };
};

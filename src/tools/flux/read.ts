import { KubedeltaError } from "../../object/errors.js";
import type { ObjectName } from "../../object/identity.js";
import { findOwner, livesOf, type OwnerKind, parseOwnerName } from "../common/find-owner.js";
import type { OpenedTool, ToolContext } from "../tool.js";
import { whyRemote } from "./model/owner.js";
import { detectedFluxRollout } from "./read-detected.js";
import { HELM_RELEASE, openHelmRelease } from "./read-helm-release.js";
import { KUSTOMIZATION, openKustomization } from "./read-kustomization.js";
import { openRendered } from "./read-rendered.js";

export const FLUX_NAMESPACE = "flux-system";
const FLAG = /^(?:(ks|kustomizations?)|hr|helmreleases?)\/(.*)$/i;

export async function openFlux(context: ToolContext): Promise<OpenedTool> {
  const { source, unit } = context;
  if (unit.owner.manifest) return openRendered(unit.owner.manifest, context);
  if (unit.owner.name === undefined) return { rollout: (subjects) => detectedFluxRollout(subjects, context) };
  const { kind, name } = parseFluxOwner(unit.owner.name);
  const owner = await findOwner(source, kind, name, [FLUX_NAMESPACE, unit.namespace]);
  const opened = kind === KUSTOMIZATION ? await openKustomization(owner, context) : openHelmRelease(owner, context);
  return {
    ...opened,
    async rollout(subjects) {
      const reason = whyRemote(owner, livesOf(subjects));
      return reason ? { plan: () => ({ does: "unchecked", reason }) } : opened.rollout(subjects);
    },
  };
}

/** @throws KubedeltaError unless the text is what `--flux` takes. */
export function parseFluxOwner(text: string): { kind: OwnerKind; name: ObjectName } {
  const [, isKustomization, rest = ""] = FLAG.exec(text) ?? [];
  const name = parseOwnerName(rest);
  if (name) return { kind: isKustomization ? KUSTOMIZATION : HELM_RELEASE, name };
  throw new KubedeltaError(
    `--flux takes Kustomization/[NAMESPACE/]NAME or HelmRelease/[NAMESPACE/]NAME, not ${JSON.stringify(text)}`,
  );
}

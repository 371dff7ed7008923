import { namesKind } from "../diff/kind-names.js";
import { KubedeltaError } from "../object/errors.js";
import { groupOf, kindKey } from "../object/identity.js";
import type { ApiResource, LiveSourceInfo, ServedKinds } from "../object/live-source.js";
import { suggest } from "../object/suggest.js";

/** They are many and short-lived, and have neither a status nor finalizers. */
const SKIPPED = new Set([
  "Event",
  "Event.events.k8s.io",
  "ComponentStatus",
  "PodMetrics.metrics.k8s.io",
  "NodeMetrics.metrics.k8s.io",
]);

/** The kinds that `KIND[/NAME]` names, or all of them. */
export function resolveTarget(
  target: string | undefined,
  served: ServedKinds,
  info: LiveSourceInfo,
): { resources: readonly ApiResource[]; name?: string | undefined } {
  if (target === undefined)
    return { resources: served.resources.filter((resource) => !SKIPPED.has(kindKey(resource))) };
  const [kind = "", name, ...rest] = target.split("/");
  if (kind === "" || name === "" || rest.length > 0)
    throw new KubedeltaError(`${JSON.stringify(target)} is neither KIND nor KIND/NAME`);
  const word = kind.toLowerCase();
  const resources = served.resources.filter((resource) => {
    const names = [resource.plural, ...(resource.shortNames ?? [])];
    return (
      namesKind(kind, resource) ||
      names.some((one) => word === one || word === `${one}.${groupOf(resource.apiVersion)}`)
    );
  });
  if (resources.length > 0) return { resources, name };
  const meant = suggest(
    word,
    served.resources.flatMap((resource) => [resource.plural, resource.kind.toLowerCase()]),
  );
  const doubt = served.unlisted[0] ? `, but ${served.unlisted[0].reason}` : "";
  throw new KubedeltaError(
    `${info.type === "cluster" ? "the cluster" : info.name} has no kind ${kind}${meant ? ` (did you mean ${meant}?)` : doubt}`,
  );
}

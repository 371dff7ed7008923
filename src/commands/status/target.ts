import { namesKind } from "../../diff/kind-names.js";
import { KubedeltaError } from "../../object/errors.js";
import { groupOf, kindKey, NAMESPACE_KIND } from "../../object/identity.js";
import type { ApiResource, LiveSource, LiveSourceInfo, ServedKinds } from "../../object/live-source.js";
import { suggest } from "../../object/suggest.js";
import { builtinResource } from "../../schema/builtin/index.js";
import type { StatusOptions } from "./status.js";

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

/** A mistyped namespace must not pass for a healthy one. Those that a plain list leaves out are assumed to exist. */
export async function requireNamespace(source: LiveSource, name: string): Promise<void> {
  const resource = source.info.type === "list" ? undefined : builtinResource(NAMESPACE_KIND);
  const [answer] = resource ? await source.get(resource, [{ name }]) : [];
  if (answer?.state === "absent") throw new KubedeltaError(`the namespace ${name} does not exist`);
}

export function namespaceOf(
  options: StatusOptions,
  resources: readonly ApiResource[],
  fallback: string | undefined,
): string | undefined {
  // A cluster-scoped resource may own workloads anywhere.
  if (
    options.allNamespaces ||
    (resources.length > 0 && resources.every(({ namespaced }) => !namespaced) && options.target)
  )
    return undefined;
  return options.namespace || fallback;
}

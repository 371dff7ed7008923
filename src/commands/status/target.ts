import { namesKind } from "../../diff/kind-names.js";
import { KubedeltaError } from "../../object/errors.js";
import { groupOf, kindKey, NAMESPACE_KIND } from "../../object/identity.js";
import type { ApiResource, LiveSource, LiveSourceInfo, ServedKinds } from "../../object/live-source.js";
import { suggest } from "../../object/suggest.js";
import { builtinResource } from "../../schema/builtin/index.js";
import type { StatusScope } from "./gather.js";
import type { StatusOptions } from "./options.js";

/** They are many and short-lived, and have neither a status nor finalizers. */
const SKIPPED = new Set([
  "Event",
  "Event.events.k8s.io",
  "ComponentStatus",
  "PodMetrics.metrics.k8s.io",
  "NodeMetrics.metrics.k8s.io",
]);

/** What the flags ask to check. `name` is there when they name one object. */
export function resolveScope(
  options: StatusOptions,
  served: ServedKinds,
  info: LiveSourceInfo,
): { scope: StatusScope; name: string | undefined } {
  const target = resolveTarget(options.target, served, info);
  const fallback = served.holdsAllNamespaces ? undefined : info.defaultNamespace;
  const namespace = namespaceOf(options, target.resources, fallback);
  const resources = target.resources.filter(({ namespaced }) => namespaced || namespace === undefined);
  const withNamespace = options.target === undefined;
  return { scope: { resources, namespace, withNamespace }, name: target.name };
}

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
  const hint = meant ? ` (did you mean ${meant}?)` : doubt;
  const source = info.type === "cluster" ? "the cluster" : info.name;
  throw new KubedeltaError(`${source} has no kind ${kind}${hint}`);
}

/** A mistyped namespace must not pass for a healthy one. Those that a plain list leaves out are assumed to exist. */
export async function requireNamespace(source: LiveSource, name: string): Promise<void> {
  const resource = source.info.type === "list" ? undefined : builtinResource(NAMESPACE_KIND);
  const [answer] = resource ? await source.get(resource, [{ name }]) : [];
  if (answer?.state === "absent") throw new KubedeltaError(`the namespace ${name} does not exist`);
}

function namespaceOf(
  options: StatusOptions,
  resources: readonly ApiResource[],
  fallback: string | undefined,
): string | undefined {
  if (options.allNamespaces) return undefined;
  // A cluster-scoped resource may own workloads anywhere.
  if (options.target && resources.every(({ namespaced }) => !namespaced)) return undefined;
  return options.namespace || fallback;
}

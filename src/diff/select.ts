import { KubedeltaError } from "../object/errors.js";
import { CRD_KIND, type KindRef, NAMESPACE_KIND, refOf, sameKind } from "../object/identity.js";
import { digObject } from "../object/json.js";
import type { Manifest } from "../object/manifest.js";
import { matchesSelector, parseSelector } from "../object/selector.js";
import { namesKind } from "./kind-names.js";

export interface Selection {
  /** What the model applies. An excluded CRD or Namespace stays, since other objects stand on it. */
  readonly applied: readonly Manifest[];
  /** Those of `applied` that the report leaves out. */
  readonly hidden: ReadonlySet<Manifest>;
  readonly excluded: number;
  /** Names given to `--exclude` that fit no object of the input. */
  readonly unmatched: readonly string[];
}

/** A kind that others in the same input depend on, and that therefore counts as applied first. */
export function isFoundation(kind: KindRef): boolean {
  return sameKind(kind, CRD_KIND) || sameKind(kind, NAMESPACE_KIND);
}

export function selectManifests(
  manifests: readonly Manifest[],
  {
    selector = "",
    exclude = [],
    maySelectNothing = false,
  }: {
    readonly selector?: string | undefined;
    readonly exclude?: readonly string[] | undefined;
    readonly maySelectNothing?: boolean | undefined;
  },
): Selection {
  const requirements = parseSelector(selector);
  const selected = manifests.filter(({ object }) =>
    matchesSelector(requirements, digObject(object, "metadata", "labels")),
  );
  if (selected.length === 0 && manifests.length > 0 && !maySelectNothing) {
    throw new KubedeltaError(`no object of the input matches the selector ${selector}`);
  }
  const hidden = new Set(selected.filter(({ object }) => exclude.some((name) => namesKind(name, refOf(object)))));
  return {
    applied: selected.filter((manifest) => !hidden.has(manifest) || isFoundation(refOf(manifest.object))),
    hidden,
    excluded: manifests.length - selected.length + hidden.size,
    unmatched: exclude.filter((name) => !manifests.some(({ object }) => namesKind(name, refOf(object)))),
  };
}

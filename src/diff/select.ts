import { CRD_KIND, type KindRef, NAMESPACE_KIND, refOf, sameKind } from "../object/identity.js";
import { digObject } from "../object/json.js";
import type { Manifest } from "../object/manifest.js";
import { matchesSelector, parseSelector } from "../object/selector.js";
import { namesKind } from "./kind-names.js";

/** Which manifests of an input count. */
export interface Selection {
  /** As kubectl's `-l`. Empty for all. */
  readonly selector: string;
  /** Kinds to leave out, as `Secret`, `secrets`, `cm` or `Certificate.cert-manager.io`. */
  readonly exclude: readonly string[];
}

export interface Selected {
  /** What the model applies. An excluded CRD or Namespace stays, since other objects stand on it. */
  readonly applied: readonly Manifest[];
  /** Those of `applied` that the report leaves out. */
  readonly hidden: ReadonlySet<Manifest>;
  readonly excluded: number;
  /** Names given to `--exclude` that fit no object of the input. */
  readonly unmatched: readonly string[];
  /** The input has objects, and the selector fits none. */
  readonly matchesNothing: boolean;
}

/** A kind that others in the same input depend on, and that therefore counts as applied first. */
export function isFoundation(kind: KindRef): boolean {
  return sameKind(kind, CRD_KIND) || sameKind(kind, NAMESPACE_KIND);
}

export function isExcluded(kind: KindRef, { exclude }: Selection): boolean {
  return exclude.some((name) => namesKind(name, kind));
}

export function selectManifests(manifests: readonly Manifest[], selection: Selection): Selected {
  const { selector, exclude } = selection;
  const requirements = parseSelector(selector);
  const selected = manifests.filter(({ object }) =>
    matchesSelector(requirements, digObject(object, "metadata", "labels")),
  );
  const hidden = new Set(selected.filter(({ object }) => isExcluded(refOf(object), selection)));
  return {
    applied: selected.filter((manifest) => !hidden.has(manifest) || isFoundation(refOf(manifest.object))),
    hidden,
    matchesNothing: selected.length === 0 && manifests.length > 0,
    excluded: manifests.length - selected.length + hidden.size,
    unmatched: exclude.filter((name) => !manifests.some(({ object }) => namesKind(name, refOf(object)))),
  };
}

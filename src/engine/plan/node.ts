import { describeRef } from "../../object/identity.js";
import type { Manifest, ManifestInput } from "../../object/manifest.js";
import type { Recipe } from "../../tools/discovery.js";
import type { Owner } from "../../tools/unit.js";

/** One owner at one revision: an Application or the like, a source of the configuration, or a root. */
export interface OwnerNode {
  /** The same at both revisions. */
  readonly key: string;
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string;
  /** The cluster in which the owner itself lives. */
  readonly home: string;
  readonly parent: OwnerNode | undefined;
  /** Absent for a source or a root. */
  readonly manifest: Manifest | undefined;
  readonly owner: Owner;
  recipe?: Recipe | undefined;
  /** Equal for two nodes that render the same. */
  fingerprint?: string;
  /** Set once it is rendered. */
  input?: ManifestInput;
  /** Why it could not be prepared or rendered. */
  failure?: string | undefined;
  /** It may hold other owners, so it is rendered whether or not the change touches it. */
  mayHoldOwners?: boolean;
}

export const IN_CLUSTER = "in-cluster";

/** The cluster that its objects go to. */
export function targetOf(node: OwnerNode): string {
  return node.recipe?.cluster ?? node.home;
}

export function labelOf(node: OwnerNode): string {
  return describeRef(node);
}

export function ancestorsOf({ parent }: OwnerNode): OwnerNode[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/** An owner that applies as kubectl does, with nothing to say about pruning. */
export function plainOwner(tool?: Owner["tool"], name?: string): Owner {
  return { tool, name, release: undefined, prunesByLabel: false, apply: {}, strict: true };
}

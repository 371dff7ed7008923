import type { ObjectRef } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import type { Reason } from "../report/diff-report.js";
import type { Identity } from "./identity.js";

/** What a tool checks before it deploys anything of an owner. One failure stops all. Each reason is a clause. */
export interface Gate {
  /** Whom the tool impersonates, if it does. */
  readonly identity?: Identity | undefined;
  /** Such as `Application argocd/shop`. */
  readonly owner: string;
  /** Why the owner itself is refused, whatever it holds. */
  readonly refusals: readonly string[];
  /** Why it is not deployed for now. Against a cluster, this goes with the clock. */
  readonly delay: string | undefined;
  /** What could not be checked, as sentences. */
  readonly warnings: readonly string[];
  /** Why the tool acts as if there were no such object, in the source or in the cluster. */
  whyExcluded(ref: ObjectRef): string | undefined;
  /** Why the owner may neither write nor delete the object. */
  whyForbidden(ref: ObjectRef): string | undefined;
  /** What keeps the tool from reading the manifest. */
  faultsOf(manifest: JsonObject): Reason[];
  /** What the deletion of the object waits for, and the rest with it. */
  whyDeletionWaits(live: JsonObject): string | undefined;
}

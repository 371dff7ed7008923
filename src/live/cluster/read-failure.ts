import { messageOf } from "../../object/errors.js";
import { groupOf } from "../../object/identity.js";
import type { ApiResource } from "../../object/live-source.js";
import { failedWith, refusedUser } from "./request-failure.js";

/** Why a read failed, as a clause. For a refusal it names the permission as an RBAC rule spells it. */
export function whyUnread(
  error: unknown,
  verb: "get" | "list" | "watch",
  resource: ApiResource,
  namespace?: string,
): string {
  const group = groupOf(resource.apiVersion);
  const clusterWide = resource.namespaced ? " in all namespaces" : " at the cluster scope";
  const scope = namespace === undefined ? clusterWide : ` in namespace ${namespace}`;
  const what = `${verb} ${resource.plural}${group ? `.${group}` : ""}${scope}`;
  if (!failedWith(error, 403) || !error.status) return `could not ${what}: ${messageOf(error)}`;
  const user = refusedUser(error);
  return `forbidden: ${user ? `user "${user}"` : "the user"} lacks permission to ${what}`;
}

/** Whether a reason, perhaps as a snapshot repeats it, is the refusal that `whyUnread` words. */
export function isForbidden(reason: string): boolean {
  return /\bforbidden: .* lacks permission to /.test(reason);
}

import type { ClusterSource } from "../../live/cluster/cluster-source.js";
import { messageOf } from "../../object/errors.js";
import { annotationOf, kindKey } from "../../object/identity.js";
import { dig, digList, digString, type Json, type JsonObject } from "../../object/json.js";
import type { SyncTask } from "./task.js";

const BINDINGS = ["RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io"];

/** Why the user might be unable to create an object again once it is deleted, since it gives the user rights. */
export async function whyRightsMayGo({ step, live }: SyncTask, cluster: ClusterSource): Promise<string | undefined> {
  const subjects = subjectsOf(live, kindKey(step));
  if (subjects.length === 0) return undefined;
  try {
    const { status } = await review("authentication.k8s.io/v1", "SelfSubjectReview", {}, cluster);
    const user = digString(status, "userInfo", "username");
    const identities = [`User ${user}`, ...digList(status, "userInfo", "groups").map((group) => `Group ${group}`)];
    if (!subjects.some((subject) => identities.includes(identityOf(subject, step.namespace)))) return undefined;
    if (step.kind !== "Secret" && (await isAdminWithout(step.name, cluster))) return undefined;
    return `${user}, who runs sync, may lose with it the right to create it again`;
  } catch (error) {
    return `it is not known whether the user's own rights go with it: ${messageOf(error)}`;
  }
}

/** Those whose rights or credentials end with the object. */
function subjectsOf(live: JsonObject | undefined, kind: string): readonly Json[] {
  if (BINDINGS.includes(kind)) return digList(live, "subjects");
  if (kind !== "Secret" || live?.type !== "kubernetes.io/service-account-token") return [];
  const name = annotationOf(live, "kubernetes.io/service-account.name") ?? "";
  return [{ kind: "ServiceAccount", name }];
}

function identityOf(subject: Json, homeNamespace: string | undefined): string {
  const kind = digString(subject, "kind");
  const name = digString(subject, "name");
  if (kind !== "ServiceAccount") return `${kind} ${name}`;
  return `User system:serviceaccount:${digString(subject, "namespace") || homeNamespace}:${name}`;
}

/** RBAC names the first binding that allows a request, so another name there shows that this one is not needed. */
async function isAdminWithout(binding: string, cluster: ClusterSource): Promise<boolean> {
  const { allowed, reason } = await reviewAccess({ verb: "*", group: "*", resource: "*" }, cluster);
  return allowed && !reason.includes(`Binding "${binding}"`);
}

export async function reviewAccess(
  resourceAttributes: JsonObject,
  cluster: ClusterSource,
): Promise<{ allowed: boolean; reason: string }> {
  const spec = { resourceAttributes };
  const { status } = await review("authorization.k8s.io/v1", "SelfSubjectAccessReview", { spec }, cluster);
  return { allowed: dig(status, "allowed") === true, reason: digString(status, "reason") ?? "" };
}

/** A review is a question that every user may ask. The server stores nothing. */
function review(apiVersion: string, kind: string, question: JsonObject, cluster: ClusterSource): Promise<JsonObject> {
  const resource = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: false };
  return cluster.write(resource, { name: "self" }, { method: "POST", body: { apiVersion, kind, ...question } });
}

import { LAST_APPLIED, refOf } from "../../object/identity.js";
import { digObject, digString, entriesOf, type JsonObject } from "../../object/json.js";
import {
  type ApiResource,
  found,
  type LiveSource,
  type Lookup,
  type RegisteredCluster,
  unreadable,
} from "../../object/live-source.js";
import { withoutCredentials } from "../../system/url-logins.js";
import { ARGOCD_NAMESPACES } from "./model/application.js";

const SECRETS: ApiResource = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true };
const API_VERSION = "argoproj.io/v1alpha1";

/** The clusters that Argo CD knows by its cluster Secrets. Nothing of their credentials is kept. */
export async function readRegisteredClusters(source: LiveSource): Promise<Lookup<readonly RegisteredCluster[]>> {
  const { type, name, registeredClusters, secretValuesWithheld } = source.info;
  if (registeredClusters) return found(registeredClusters);
  const applications = await source.resource({ apiVersion: API_VERSION, kind: "Application" });
  // A plain list may hold the Secrets alone.
  if (applications.state === "absent" && type !== "list") return found([]);
  const secrets: JsonObject[] = [];
  for (const namespace of await controllerNamespaces(source)) {
    const inNamespace = await clusterSecretsIn(namespace, source);
    if (inNamespace.state === "unreadable") return inNamespace;
    if (inNamespace.state === "found") secrets.push(...inNamespace.value);
  }
  if (secrets.length > 0 && secretValuesWithheld)
    return unreadable(`${name} holds neither their names nor their servers (take it with snapshot --plan)`);
  return found(secrets.map(clusterOf));
}

/** Argo CD reads projects and cluster Secrets only in its own namespace, and always has a project. */
async function controllerNamespaces(source: LiveSource): Promise<readonly string[]> {
  const resource = await source.resource({ apiVersion: API_VERSION, kind: "AppProject" });
  const projects = resource.state === "found" ? await source.list(resource.value, undefined) : resource;
  const listed = projects.state === "found" ? projects.value : [];
  const namespaces = new Set(listed.flatMap((project) => refOf(project).namespace ?? []));
  return namespaces.size > 0 ? [...namespaces] : ARGOCD_NAMESPACES;
}

async function clusterSecretsIn(namespace: string, source: LiveSource): Promise<Lookup<JsonObject[]>> {
  const listed: JsonObject[] = [];
  const collect = (page: readonly JsonObject[]): number => listed.push(...page.filter(isClusterSecret));
  const outcome = await source.stream(SECRETS, namespace, collect, { metadataOnly: true });
  if (outcome.state !== "found") return outcome;
  const names = listed.map((secret) => ({ namespace, name: refOf(secret).name }));
  const answers = await source.get(SECRETS, names);
  const refused = answers.find((answer) => answer.state === "unreadable");
  return refused ?? found(answers.flatMap((answer) => (answer.state === "found" ? [answer.value] : [])));
}

function isClusterSecret(secret: JsonObject): boolean {
  return digString(secret, "metadata", "labels", "argocd.argoproj.io/secret-type") === "cluster";
}

function clusterOf(secret: JsonObject): RegisteredCluster {
  const decoded = (key: string): string => Buffer.from(digString(secret, "data", key) ?? "", "base64").toString();
  const server = withoutCredentials(decoded("server"));
  return {
    name: decoded("name") || server,
    server,
    labels: marksOf(secret, "labels"),
    annotations: marksOf(secret, "annotations"),
  };
}

/** kubectl and kapp keep a copy of the whole Secret, with its credentials, in an annotation. */
function marksOf(secret: JsonObject, field: "labels" | "annotations"): Record<string, string> {
  const marks = entriesOf(digObject(secret, "metadata", field) ?? {});
  const kept = marks.filter(([key]) => key !== LAST_APPLIED && key !== "kapp.k14s.io/original");
  return Object.fromEntries(kept.map(([key, value]) => [key, String(value)]));
}

import { KubedeltaError, messageOf } from "../../object/errors.js";
import { digList, digObject, digString, isList, type Json, type JsonObject } from "../../object/json.js";
import type { LiveSource } from "../../object/live-source.js";
import { matchesSelector, selectorFromSpec } from "../../object/selector.js";
import { parseYaml } from "../../yaml/parse.js";
import { findOwner, getCore } from "../common/find-owner.js";
import { controllerNamespaceOf } from "./model/application.js";
import { type SyncAttempt, whyWindowsForbid } from "./model/sync-windows.js";

const APP_PROJECT = { group: "argoproj.io", kind: "AppProject", versions: ["v1alpha1"] };

/** Argo CD does not refuse an operation that a window forbids. It runs it later, when the plan no longer holds. */
export async function whyOutsideWindows(
  application: JsonObject,
  source: LiveSource,
  attempt: SyncAttempt,
): Promise<string | undefined> {
  let projects: JsonObject[];
  try {
    projects = await projectsOf(application, source);
  } catch (error) {
    return `its sync windows are not known, as ${messageOf(error)}`;
  }
  const windows = projects.flatMap((project) => digList(project, "spec", "syncWindows"));
  return whyWindowsForbid(windows, application, attempt);
}

/** Its own project, and the global ones that this inherits from. */
async function projectsOf(application: JsonObject, source: LiveSource): Promise<JsonObject[]> {
  const namespace = controllerNamespaceOf(application);
  const read = (name: string): Promise<JsonObject> => findOwner(source, APP_PROJECT, { namespace, name }, []);
  const own = await read(digString(application, "spec", "project") || "default");
  const labels = digObject(own, "metadata", "labels");
  const inherited = (await globalProjects(namespace, source))
    .filter((entry) => matchesSelector(selectorFromSpec(digObject(entry, "labelSelector") ?? {}), labels))
    .flatMap((entry) => digString(entry, "projectName") || []);
  return [own, ...(await Promise.all(inherited.map(read)))];
}

async function globalProjects(namespace: string | undefined, source: LiveSource): Promise<readonly Json[]> {
  const config = await getCore(source, "ConfigMap", { namespace, name: "argocd-cm" });
  if (config.state === "unreadable") throw new KubedeltaError(`argocd-cm cannot be read: ${config.reason}`);
  const text = config.state === "found" ? digString(config.value, "data", "globalProjects") : undefined;
  const entries = parseYaml(text ?? "") ?? [];
  if (!isList(entries)) throw new KubedeltaError("globalProjects in argocd-cm is not a list");
  return entries;
}

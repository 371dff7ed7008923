import type { Gate } from "../../../apply/gate.js";
import { messageOf } from "../../../object/errors.js";
import { refOf } from "../../../object/identity.js";
import { digObject, type JsonObject } from "../../../object/json.js";
import { ABSENT, found, type LiveSource, type Lookup } from "../../../object/live-source.js";
import { getCore, ownerResource } from "../../common/find-owner.js";
import { controllerNamespaceOf } from "../model/application.js";
import { argocdGate } from "./gate.js";
import { APP_PROJECT, globalProjectNames, type Projects, projectNameOf } from "./project.js";

/** Where projects and argocd-cm are looked for. The repository comes first, as it says what they will be. */
export interface Places {
  readonly repository?: readonly JsonObject[] | undefined;
  readonly source?: LiveSource | undefined;
}

export async function readGate(application: JsonObject, places: Places): Promise<Gate> {
  const namespace = controllerNamespaceOf(application);
  const warnings: string[] = [];
  async function read(kind: string, name: string, unchecked: string): Promise<JsonObject | undefined> {
    const lookup = await lookUp(kind, namespace, name, places);
    if (lookup.state === "found") return lookup.value;
    const why = lookup.state === "absent" ? `is not in ${describePlaces(places)}` : `cannot be read: ${lookup.reason}`;
    warnings.push(`${unchecked} are not checked, as ${kind} ${name} ${why}.`);
    return undefined;
  }
  const readProject = (name: string): Promise<JsonObject | undefined> =>
    read(APP_PROJECT.kind, name, "Argo CD's permissions and sync windows");

  const settings = digObject(await read("ConfigMap", "argocd-cm", "Argo CD's excluded kinds"), "data");
  let projects: Projects | undefined;
  try {
    const own = await readProject(projectNameOf(application));
    const inherited = await Promise.all((own ? globalProjectNames(own, settings) : []).map(readProject));
    // A project that is missing may permit what the others do not.
    if (own && inherited.every((project) => project !== undefined)) projects = [own, ...inherited];
  } catch (error) {
    warnings.push(`Argo CD's permissions and sync windows are not checked: ${messageOf(error)}.`);
  }
  const capturedAt = places.source?.info.capturedAt;
  const now = (): number => (capturedAt === undefined ? Date.now() : Date.parse(capturedAt));
  return argocdGate({ application, projects, settings, now, warnings });
}

async function lookUp(
  kind: string,
  namespace: string | undefined,
  name: string,
  { repository = [], source }: Places,
): Promise<Lookup<JsonObject>> {
  const named = repository.filter((object) => object.kind === kind && refOf(object).name === name);
  const own = named.find((object) => refOf(object).namespace === namespace) ?? named[0];
  if (own) return found(own);
  if (!source) return ABSENT;
  if (kind !== APP_PROJECT.kind) return getCore(source, kind, { namespace, name });
  const resource = await ownerResource(source, APP_PROJECT);
  if (resource.state !== "found") return resource;
  const [project = ABSENT] = await source.get(resource.value, [{ namespace, name }]);
  return project;
}

function describePlaces({ repository, source }: Places): string {
  return [repository && "the repository", source?.info.name].filter(Boolean).join(" or ");
}

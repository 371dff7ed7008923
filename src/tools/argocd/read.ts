import { KubedeltaError, messageOf } from "../../object/errors.js";
import { CRD_KIND, describeRef, NAMESPACE_KIND, refOf, sameKind } from "../../object/identity.js";
import { dig, digObject, entriesOf, isObject, type Json, type JsonObject } from "../../object/json.js";
import { parseYaml } from "../../yaml/parse.js";
import { findOwner, getCore, livesOf, parseOwnerName } from "../common/find-owner.js";
import type { OpenedTool, ToolContext } from "../tool.js";
import { runJq } from "./jq.js";
import { type Application, controllerNamespaceOf, destinationNamespaceOf } from "./model/application.js";
import { argocdRollout, detectedArgocdRollout, namespaceToSync } from "./model/rollout.js";

export const APPLICATION = { group: "argoproj.io", kind: "Application", versions: ["v1alpha1"] };
export const ARGOCD_NAMESPACES = ["argocd", "openshift-gitops"];
const COMPARE_OPTIONS = "resource.compareoptions";
const IGNORE_KEY = /^resource\.customizations(?:\.ignoreDifferences\.(.+))?$/;

export async function openArgocd(context: ToolContext): Promise<OpenedTool> {
  const { unit, manifests } = context;
  const { name, apply } = unit.owner;
  if (name === undefined) return { rollout: async () => detectedArgocdRollout(apply) };
  const application = await readApplication(name, context);
  const added = await namespaceToAdd(application, context);
  return {
    manifests: added && [{ object: added }, ...manifests],
    namespace: destinationNamespaceOf(application),
    async rollout(subjects) {
      const lives = livesOf(subjects);
      const refs = subjects.map(({ ref }) => ref);
      return argocdRollout(application, { refs, lives, addedNamespace: added && refOf(added).name, jq: runJq }, apply);
    },
  };
}

async function readApplication(flag: string, { source, unit }: ToolContext): Promise<Application> {
  const name = parseOwnerName(flag);
  if (!name) throw new KubedeltaError(`--argocd-app takes NAME or NAMESPACE/NAME, not ${JSON.stringify(flag)}`);
  const object = await findOwner(source, APPLICATION, name, [...ARGOCD_NAMESPACES, unit.namespace]);
  const config = await getCore(source, "ConfigMap", { namespace: controllerNamespaceOf(object), name: "argocd-cm" });
  const settings = (config.state === "found" && digObject(config.value, "data")) || {};
  const warnings: string[] = [];
  if (config.state === "unreadable") {
    warnings.push(`Argo CD's system-wide ignore rules are not applied, as argocd-cm cannot be read: ${config.reason}.`);
  }
  const systemIgnores = entriesOf({ [COMPARE_OPTIONS]: "", ...settings }).flatMap(([key, text]) => {
    try {
      return key === COMPARE_OPTIONS ? ignoresOfOptions(mapping(text)) : ignoresUnder(key, text);
    } catch (error) {
      warnings.push(`The ignore rules under ${key} in argocd-cm are not applied: ${messageOf(error)}.`);
      return [];
    }
  });
  return { object, title: describeRef(refOf(object)), settings, systemIgnores, warnings };
}

/** argocd-cm has a key for each kind, as `apps_Deployment`, or an older one that maps `apps/Deployment` to YAML text. */
function ignoresUnder(key: string, text: Json): JsonObject[] {
  const match = IGNORE_KEY.exec(key);
  if (!match) return [];
  const rule = (target: string, yaml: Json | undefined): JsonObject => {
    const [kind = "", group = ""] = (target === "all" ? "*/*" : target).split(/[_/]/).reverse();
    return { ...mapping(yaml), group, kind };
  };
  if (match[1]) return [rule(match[1], text)];
  return entriesOf(mapping(text)).map(([target, override]) => rule(target, dig(override, "ignoreDifferences")));
}

/** By default Argo CD ignores every `status`. */
function ignoresOfOptions({ ignoreResourceStatusField: status, ignoreAggregatedRoles }: JsonObject): JsonObject[] {
  const kinds = status === "crd" ? { group: "apiextensions.k8s.io", kind: CRD_KIND.kind } : { group: "*", kind: "*" };
  const roles = { group: "rbac.authorization.k8s.io", kind: "ClusterRole" };
  return [
    ...(/^(?:none|off|false)$/.test(String(status)) ? [] : [{ ...kinds, jsonPointers: ["/status"] }]),
    ...(ignoreAggregatedRoles === true ? [{ ...roles, jqPathExpressions: ["select(.aggregationRule) | .rules"] }] : []),
  ];
}

function mapping(yaml: Json | undefined): JsonObject {
  const value = (typeof yaml === "string" ? parseYaml(yaml) : yaml) ?? {};
  if (!isObject(value)) throw new SyntaxError("they are not a mapping");
  return value;
}

async function namespaceToAdd(application: Application, context: ToolContext): Promise<JsonObject | undefined> {
  const name = destinationNamespaceOf(application);
  const given = context.manifests.some(
    ({ object }) => sameKind(refOf(object), NAMESPACE_KIND) && refOf(object).name === name,
  );
  if (!name || given || !namespaceToSync(application, false)) return undefined;
  const { state } = await getCore(context.source, NAMESPACE_KIND.kind, { name });
  // A plain list is taken to have the namespaces that it does not show.
  if (state === "absent" && context.source.info.type === "list") return undefined;
  return namespaceToSync(application, state !== "absent");
}

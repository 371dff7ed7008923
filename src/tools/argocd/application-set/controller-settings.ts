import { digString, type JsonObject } from "../../../object/json.js";
import type { DiscoveryContext } from "../../discovery.js";

/** The flags of the ApplicationSet controller. They are its defaults unless the repository deploys others. */
export type ControllerSettings = {
  readonly hasNewGlobbing: boolean;
  /** What it does to the Applications of this ApplicationSet, such as `create-only`. */
  readonly policy: string;
};

export function controllerSettingsOf(applicationSet: JsonObject, context: DiscoveryContext): ControllerSettings {
  const namespace = digString(applicationSet, "metadata", "namespace");
  const configMap = context.find("ConfigMap", namespace, "argocd-cmd-params-cm")?.object;
  const flag = (name: string) => digString(configMap, "data", `applicationsetcontroller.${name}`) || undefined;
  const general = flag("policy");
  const override = flag("enable.policy.override");
  const mayOverride = override === undefined ? general === undefined : override === "true";
  const own = mayOverride ? digString(applicationSet, "spec", "syncPolicy", "applicationsSync") : undefined;
  return { hasNewGlobbing: flag("enable.new.git.file.globbing") === "true", policy: own ?? general ?? "sync" };
}

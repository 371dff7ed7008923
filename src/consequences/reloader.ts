import { annotationOf, refOf } from "../object/identity.js";
import { dig, type JsonObject } from "../object/json.js";
import { templateOf } from "./workloads.js";

const DOMAIN = "reloader.stakater.com";
/** Where a name stops being plain text. */
const WILDCARD = /\.[*+]|[[(\\]/;

/** Whether a workload's annotations ask Stakater Reloader to restart it when this ConfigMap or Secret is updated. */
export function isReloaded(workload: JsonObject, config: JsonObject): boolean {
  const { kind, name } = refOf(config);
  const type = kind.toLowerCase();
  const setting = (key: string): string =>
    annotationOf(workload, key) || (annotationOf(templateOf(workload), key) ?? "");
  const isListedIn = (key: string): boolean =>
    setting(key)
      .split(",")
      .some((pattern) => matches(pattern.trim(), name));

  if (dig(workload, "spec", "paused") === true || annotationOf(config, `${DOMAIN}/ignore`) === "true") return false;
  if (isListedIn(`${type}s.exclude.${DOMAIN}/reload`)) return false;
  if (setting(`${DOMAIN}/auto`) === "true" || setting(`${type}.${DOMAIN}/auto`) === "true") return true;
  if (setting(`${DOMAIN}/search`) === "true" && annotationOf(config, `${DOMAIN}/match`) === "true") return true;
  return isListedIn(`${type}.${DOMAIN}/reload`);
}

/** Reloader takes regular expressions. One from a repository under review is not run: its plain start is compared. */
function matches(pattern: string, name: string): boolean {
  const end = pattern.search(WILDCARD);
  return end < 0 ? pattern === name : name.startsWith(pattern.slice(0, end));
}

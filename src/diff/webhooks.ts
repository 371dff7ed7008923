import { groupOf, NAMESPACE_KIND, sameKind, versionOf } from "../object/identity.js";
import { digList, digObject, digString, type Json, type JsonObject } from "../object/json.js";
import type { Lookup } from "../object/live-source.js";
import { matchesSelector, selectorFromSpec } from "../object/selector.js";
import type { Note } from "../report/diff-report.js";
import type { Comparison } from "./comparison.js";

/** An `unknown` note for each mutating webhook that the server would call for this write. */
export function webhookNotes(
  comparison: Comparison,
  configurations: readonly JsonObject[],
  namespace: Lookup<JsonObject> | undefined,
): Note[] {
  const { type, baseline, prediction } = comparison;
  // The server never shows its own webhook configuration to webhooks.
  if (groupOf(type.apiVersion) === "admissionregistration.k8s.io") return [];
  const labelsOf = (object: JsonObject | undefined) => digObject(object, "metadata", "labels");
  const selects = (selector: JsonObject | undefined, object: JsonObject | undefined): boolean =>
    matchesSelector(selectorFromSpec(selector ?? {}), labelsOf(object));
  const inNamespace = (selector: JsonObject | undefined): boolean => {
    if (sameKind(type, NAMESPACE_KIND)) return selects(selector, prediction.object);
    return !type.namespaced || namespace?.state !== "found" || selects(selector, namespace.value);
  };
  return configurations.flatMap((configuration) =>
    digList(configuration, "webhooks")
      .filter((webhook) => digList(webhook, "rules").some((rule) => ruleMatches(rule, webhook, comparison)))
      .filter((webhook) => inNamespace(digObject(webhook, "namespaceSelector")))
      .filter((webhook) =>
        [prediction.object, baseline?.before].some(
          (object) => object && selects(digObject(webhook, "objectSelector"), object),
        ),
      )
      .map((webhook): Note => {
        const condition = digList(webhook, "matchConditions").length > 0 ? ", if its matchConditions hold" : "";
        const name = `${digString(webhook, "name")} of ${digString(configuration, "metadata", "name")}`;
        return {
          kind: "unknown",
          path: "",
          message: `the object passes through the mutating webhook ${name}${condition}, which may change or refuse it: --dry-run=server asks`,
        };
      }),
  );
}

function ruleMatches(rule: Json, webhook: Json, { type, baseline }: Comparison): boolean {
  const has = (field: string, ...values: readonly string[]): boolean =>
    digList(rule, field).some((value) => value === "*" || values.some((known) => known === value));
  const scope = digString(rule, "scope") ?? "*";
  return (
    has("operations", baseline ? "UPDATE" : "CREATE") &&
    has("apiGroups", groupOf(type.apiVersion)) &&
    // By default the server converts the object to a version that the webhook asks for.
    (digString(webhook, "matchPolicy") !== "Exact" || has("apiVersions", versionOf(type.apiVersion))) &&
    has("resources", type.plural, "*/*", `${type.plural}/*`) &&
    (scope === "*" || (scope === "Namespaced") === type.namespaced)
  );
}

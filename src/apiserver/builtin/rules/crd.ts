// Matches SetDefaults_CustomResourceDefinition and SetDefaults_CustomResourceDefinitionSpec in
// k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1.

import { dig, digList, digObject, digString, type JsonObject, withValue } from "../../../object/json.js";
import { type RuleContext, type Rules, withDefault, withDefaults } from "../rule.js";

export const CRD_RULES: Rules = {
  "apiextensions.v1.CustomResourceDefinitionSpec": names,
  "apiextensions.v1.CustomResourceConversion": emptyWebhook,
  "apiextensions.v1.CustomResourceDefinition": storedVersions,
};

/** The accepted names in the status have the same type, and no defaults. */
function names(spec: JsonObject): JsonObject {
  const kind = digString(spec, "names", "kind");
  if (!kind) return spec;
  const defaults = { singular: kind.toLowerCase(), listKind: `${kind}List` };
  return withValue(spec, ["names"], withDefaults(digObject(spec, "names") ?? {}, defaults));
}

/** Inside the server there is no `webhook`, only its two fields. */
function emptyWebhook(conversion: JsonObject, context: RuleContext): JsonObject {
  const webhook = digObject(conversion, "webhook");
  if (!webhook || webhook.clientConfig || webhook.conversionReviewVersions) return conversion;
  context.note("normalized", ["webhook"], "is empty, which the server does not store");
  return withValue(conversion, ["webhook"], undefined);
}

function storedVersions(crd: JsonObject): JsonObject {
  const storage = digList(crd, "spec", "versions").find((version) => dig(version, "storage") === true);
  const name = digString(storage, "name");
  return name === undefined ? crd : withDefault(crd, ["status", "storedVersions"], [name]);
}

import type { JsonObject } from "../../src/object/json.js";

const selector = { matchLabels: { a: "b" } };
const rule = { operations: ["CREATE"], apiGroups: ["apps"], apiVersions: ["v1"], resources: ["deployments"] };
const named = [{ name: "always", expression: "true" }];
const matchResources = {
  namespaceSelector: selector,
  objectSelector: selector,
  resourceRules: [rule],
  excludeResourceRules: [rule],
};
const webhooks = [
  {
    name: "probe.kubedelta.test",
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    clientConfig: { service: { namespace: "default", name: "probe" } },
    rules: [rule],
    matchConditions: named,
  },
];

/** For the kinds that webhooks never see: a valid object that holds each of the kind's own structs. */
export const VALID_OBJECTS: Record<string, JsonObject> = {
  MutatingWebhookConfiguration: { webhooks },
  ValidatingWebhookConfiguration: { webhooks },
  ValidatingAdmissionPolicy: {
    spec: {
      paramKind: { apiVersion: "v1", kind: "ConfigMap" },
      matchConstraints: matchResources,
      matchConditions: named,
      variables: named,
      validations: [{ expression: "true" }],
      auditAnnotations: [{ key: "note", valueExpression: "'text'" }],
    },
  },
  ValidatingAdmissionPolicyBinding: {
    spec: {
      policyName: "probe",
      paramRef: { name: "probe", parameterNotFoundAction: "Deny" },
      matchResources,
      validationActions: ["Deny"],
    },
  },
};

/** The server drops the structs `under` a kind and path unless the object also has these `fields`. */
export const PRECONDITIONS = [
  {
    under: "Service spec.sessionAffinityConfig",
    fields: { spec: { sessionAffinity: "ClientIP" } },
    causesDefaults: true,
  },
  {
    under: "CustomResourceDefinition spec.conversion.webhook",
    fields: { spec: { conversion: { webhook: { clientConfig: {} } } } },
    causesDefaults: false,
  },
];

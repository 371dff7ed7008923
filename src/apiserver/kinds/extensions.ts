// Matches k8s.io/kubernetes/pkg/apis/admissionregistration/validation/validation.go, and ValidateAPIService in
// k8s.io/kube-aggregator/pkg/apis/apiregistration/validation.

import { checkExactlyOne, checkLabelSelector, checkOneOf, checkUnique, forbidField, requireField } from "./checks.js";
import type { Field } from "./field.js";
import type { KindRules, RulesByKind } from "./rules.js";

const WEBHOOKS: KindRules = {
  validate(configuration) {
    const webhooks = configuration.at("webhooks").children;
    checkUnique(webhooks, "name");
    for (const webhook of webhooks) checkWebhook(webhook);
  },
};

export const EXTENSION_RULES: RulesByKind = {
  "MutatingWebhookConfiguration.admissionregistration.k8s.io": WEBHOOKS,
  "ValidatingWebhookConfiguration.admissionregistration.k8s.io": WEBHOOKS,
  "ValidatingAdmissionPolicy.admissionregistration.k8s.io": {
    validate(policy) {
      const spec = policy.at("spec");
      requireField(spec.at("matchConstraints", "resourceRules"));
      checkMatching(spec.at("matchConstraints"), "resourceRules");
      if (spec.at("paramKind").exists) {
        requireField(spec.at("paramKind", "apiVersion"));
        requireField(spec.at("paramKind", "kind"));
      }
      if (spec.at("auditAnnotations").isEmpty) requireField(spec.at("validations"), "without auditAnnotations");
    },
  },
  "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io": {
    validate(binding) {
      const spec = binding.at("spec");
      requireField(spec.at("policyName"));
      requireField(spec.at("validationActions"));
      checkUnique(spec.at("validationActions").children);
      checkMatching(spec.at("matchResources"), "resourceRules");
      checkExactlyOne(spec.at("paramRef"), ["name", "selector"]);
      if (spec.at("paramRef").exists) requireField(spec.at("paramRef", "parameterNotFoundAction"));
    },
  },
  "APIService.apiregistration.k8s.io": {
    validate(service) {
      const spec = service.at("spec");
      const name = `${spec.at("version").text}.${spec.at("group").text}`;
      checkOneOf(service.at("metadata", "name"), [name], "to match spec.version and spec.group");
      if (spec.at("service").exists) {
        for (const key of ["namespace", "name"]) requireField(spec.at("service", key));
        if (spec.at("caBundle").exists) forbidField(spec.at("insecureSkipTLSVerify"), "together with caBundle");
      } else {
        for (const key of ["caBundle", "insecureSkipTLSVerify"]) forbidField(spec.at(key), "without a service");
      }
    },
  },
};

function checkWebhook(webhook: Field): void {
  const name = webhook.at("name");
  if (name.text && name.text.split(".").length < 3) name.refuse("must be a domain with at least three parts");
  checkOneOf(webhook.at("sideEffects"), ["None", "NoneOnDryRun"]);
  checkUnique(webhook.at("matchConditions").children, "name");
  const versions = webhook.at("admissionReviewVersions");
  checkUnique(versions.children);
  if (!versions.isEmpty && !versions.children.some(({ text }) => /^v1(?:beta1)?$/.test(text))) {
    versions.refuse("must hold v1 or v1beta1");
  }
  checkClientConfig(webhook.at("clientConfig"));
  checkMatching(webhook, "rules");
}

export function checkClientConfig(config: Field): void {
  checkExactlyOne(config, ["url", "service"]);
  const url = config.at("url");
  const path = config.at("service", "path");
  if (url.exists && !/^https:\/\//i.test(url.text)) url.refuse("must be an https URL");
  if (path.text && !path.text.startsWith("/")) path.refuse('must start with "/"');
}

function checkMatching(matcher: Field, rulesKey: string): void {
  checkLabelSelector(matcher.at("namespaceSelector"));
  checkLabelSelector(matcher.at("objectSelector"));
  for (const rule of matcher.at(rulesKey).children) {
    requireField(rule.at("resources"));
    for (const list of ["apiGroups", "apiVersions", "operations"].map((name) => rule.at(name))) {
      requireField(list);
      const items = list.children;
      if (items.length > 1 && items.some(({ text }) => text === "*")) list.refuse('may hold nothing beside "*"');
    }
  }
}

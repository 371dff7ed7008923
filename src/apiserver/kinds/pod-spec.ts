// Matches ValidatePodSpec and ValidatePodTemplateSpec in k8s.io/kubernetes/pkg/apis/core/validation.

import {
  checkExactlyOne,
  checkLabelSelector,
  checkOneOf,
  checkRequirementValues,
  checkUnique,
  forbidField,
  requireField,
} from "./checks.js";
import { checkClaimSpec } from "./claim.js";
import {
  checkContainer,
  checkInitContainer,
  checkPodField,
  checkRelativePath,
  checkResources,
  checkSecurity,
} from "./container.js";
import type { Field } from "./field.js";

export function containersOf(spec: Field): Field[] {
  return [...spec.at("initContainers").children, ...spec.at("containers").children];
}

export function affinityTermsOf(spec: Field): Field[] {
  return [spec.at("affinity", "podAffinity"), spec.at("affinity", "podAntiAffinity")].flatMap((affinity) => [
    ...affinity.at("requiredDuringSchedulingIgnoredDuringExecution").children,
    ...affinity.at("preferredDuringSchedulingIgnoredDuringExecution").children.map((one) => one.at("podAffinityTerm")),
  ]);
}

/** `claimNames` are the volumes that a StatefulSet adds to each pod, in place of any of the same name. */
export function checkPodSpec(spec: Field, claimNames: readonly string[] = []): void {
  const volumes = spec.at("volumes").children.filter((volume) => !claimNames.includes(volume.at("name").text));
  checkUnique(volumes, "name");
  for (const volume of volumes) checkVolume(volume);

  const volumeNames = new Set([...claimNames, ...volumes.map((volume) => volume.at("name").text)]);
  const containers = containersOf(spec);
  checkUnique(containers, "name");
  for (const container of containers) checkContainer(container, volumeNames);
  for (const container of spec.at("initContainers").children) checkInitContainer(container);

  checkHostPorts(spec);
  checkScheduling(spec);
  checkResources(spec.at("resources"));
  checkSecurity(spec.at("securityContext"));
  if (spec.at("dnsPolicy").text === "None") requireField(spec.at("dnsConfig", "nameservers"), "when dnsPolicy is None");
  if (spec.at("hostPID").value && spec.at("shareProcessNamespace").value) {
    forbidField(spec.at("shareProcessNamespace"), "together with hostPID");
  }
  const claims = spec.at("resourceClaims").children;
  checkUnique(claims, "name");
  for (const claim of claims) checkExactlyOne(claim, ["resourceClaimName", "resourceClaimTemplateName"]);
  for (const used of containers.flatMap((container) => container.at("resources", "claims").children)) {
    const name = used.at("name");
    if (!claims.some((claim) => claim.at("name").text === name.text)) name.refuse("names no resource claim of the pod");
  }
}

export function checkPodTemplate(template: Field, claimNames?: readonly string[]): void {
  checkPodSpec(template.at("spec"), claimNames);
  forbidField(template.at("spec", "ephemeralContainers"), "in a pod template");
}

function checkVolume(volume: Field): void {
  const [source, ...others] = volume.children.filter(({ step, exists }) => exists && step !== "name");
  if (!source) volume.refuse("must have a source");
  for (const other of others) forbidField(other, `together with ${source?.step}: a volume has one source`);

  if (volume.at("secret").exists) requireField(volume.at("secret", "secretName"));
  if (volume.at("configMap").exists) requireField(volume.at("configMap", "name"));
  if (volume.at("ephemeral").exists) {
    requireField(volume.at("ephemeral", "volumeClaimTemplate"));
    checkClaimSpec(volume.at("ephemeral", "volumeClaimTemplate", "spec"));
  }
  const exported = volume.at("nfs", "path");
  if (exported.text && !exported.text.startsWith("/")) exported.refuse("must be an absolute path");
  const projections = volume.at("projected", "sources").children;
  for (const projection of projections) checkProjection(projection);
  if (source) checkFiles(source);
  for (const projected of projections.flatMap(({ children }) => children)) checkFiles(projected);
}

function checkProjection(projection: Field): void {
  const [source, ...others] = projection.children;
  if (!source) return;
  for (const other of others) forbidField(other, `together with ${source.step}`);
  if (source.step === "secret" || source.step === "configMap") requireField(source.at("name"));
}

function checkFiles(source: Field): void {
  for (const file of source.at("items").children) {
    checkRelativePath(file.at("path"));
    checkPodField(file.at("fieldRef"));
    if (source.step === "downwardAPI") checkExactlyOne(file, ["fieldRef", "resourceFieldRef"]);
  }
}

function checkHostPorts(spec: Field): void {
  const ports = spec.at("containers").children.flatMap((container) => container.at("ports").children);
  checkUnique(ports, "hostPort", "protocol", "hostIP");
  if (!spec.at("hostNetwork").value) return;
  for (const port of ports) {
    const hostPort = port.at("hostPort");
    if (hostPort.exists && hostPort.number !== port.at("containerPort").number) {
      hostPort.refuse("must equal containerPort when hostNetwork is true");
    }
  }
}

function checkScheduling(spec: Field): void {
  checkTolerations(spec.at("tolerations"));
  checkUnique(spec.at("schedulingGates").children, "name");
  const constraints = spec.at("topologySpreadConstraints").children;
  checkUnique(constraints, "topologyKey", "whenUnsatisfiable");
  for (const constraint of constraints) {
    checkLabelSelector(constraint.at("labelSelector"));
    if (constraint.at("whenUnsatisfiable").text === "ScheduleAnyway") {
      forbidField(constraint.at("minDomains"), "unless whenUnsatisfiable is DoNotSchedule");
    }
  }
  if (!spec.at("affinity").exists) return;
  for (const term of affinityTermsOf(spec)) {
    checkLabelSelector(term.at("labelSelector"));
    checkLabelSelector(term.at("namespaceSelector"));
  }
  const affinity = spec.at("affinity", "nodeAffinity");
  const terms = [
    ...affinity.at("requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms").children,
    ...affinity.at("preferredDuringSchedulingIgnoredDuringExecution").children.map((one) => one.at("preference")),
  ];
  for (const expression of terms.flatMap((term) => term.at("matchExpressions").children)) {
    checkRequirementValues(expression);
  }
}

export function checkTolerations(tolerations: Field): void {
  for (const toleration of tolerations.children) {
    const operator = toleration.at("operator");
    if (operator.text === "Exists") forbidField(toleration.at("value"), "with the operator Exists");
    else if (toleration.at("key").isEmpty) operator.refuse("must be Exists when key is empty");
    if (toleration.at("tolerationSeconds").exists) {
      requireField(toleration.at("effect"), "with tolerationSeconds");
      checkOneOf(toleration.at("effect"), ["NoExecute"], "with tolerationSeconds");
    }
  }
}

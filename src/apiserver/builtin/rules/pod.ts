// Matches SetDefaults_Pod, SetDefaults_Container, SetDefaults_Volume and Convert_v1_Pod_To_core_Pod in
// k8s.io/kubernetes/pkg/apis/core/v1.

import { dig, digList, digObject, isNumber, type JsonObject, withValue } from "../../../object/json.js";
import { type RuleContext, type Rules, withDefault, withItems, withoutAnnotations } from "../rule.js";
import { withPodLevelResources } from "./pod-resources.js";
import { pullPolicyFor } from "./pull-policy.js";

const INIT_CONTAINER_ANNOTATIONS = ["alpha", "beta"].flatMap((stage) => [
  `pod.${stage}.kubernetes.io/init-containers`,
  `pod.${stage}.kubernetes.io/init-container-statuses`,
]);

export const POD_RULES: Rules = {
  "core.v1.Container": container,
  "core.v1.EphemeralContainer": container,
  "core.v1.ImageVolumeSource": (source) => withDefault(source, ["pullPolicy"], pullPolicyFor(source.reference)),
  "core.v1.Volume": (volume) => (Object.keys(volume).length > 1 ? volume : { ...volume, emptyDir: {} }),
  "core.v1.PodSpec": serviceAccountAlias,
  "core.v1.PodTemplateSpec": (template, context) => withoutAnnotations(template, INIT_CONTAINER_ANNOTATIONS, context),
  "core.v1.PodStatus": podAddresses,
  "core.v1.Pod": pod,
};

function container(struct: JsonObject): JsonObject {
  return struct.imagePullPolicy ? struct : { ...struct, imagePullPolicy: pullPolicyFor(struct.image) };
}

/** Both names are one field inside the server, and the newer name wins. */
function serviceAccountAlias(spec: JsonObject, context: RuleContext): JsonObject {
  const name = spec.serviceAccountName ?? spec.serviceAccount;
  if (name === undefined || spec.serviceAccountName === spec.serviceAccount) return spec;
  if (spec.serviceAccount !== undefined && spec.serviceAccount !== name) {
    context.note("ineffective", ["serviceAccount"], "is an alias, and serviceAccountName overrules it");
  }
  return { ...spec, serviceAccountName: name, serviceAccount: name };
}

/** `podIP` is the first of `podIPs`, and wins where they disagree. */
function podAddresses(status: JsonObject): JsonObject {
  const first = dig(digList(status, "podIPs")[0], "ip");
  if (status.podIP === undefined) return withDefault(status, ["podIP"], first || undefined);
  return status.podIP === first ? status : { ...status, podIPs: [{ ip: status.podIP }] };
}

/** These apply to a Pod and not to a template, so that adding one never restarted a workload. */
function pod(object: JsonObject, context: RuleContext): JsonObject {
  let result = withoutAnnotations(object, INIT_CONTAINER_ANNOTATIONS, context);
  const hostNetwork = dig(object, "spec", "hostNetwork") === true;
  for (const list of ["containers", "initContainers"]) {
    result = withItems(result, ["spec", list], (each) => requestsFromLimits(hostNetwork ? withHostPorts(each) : each));
  }
  const grace = dig(object, "spec", "terminationGracePeriodSeconds");
  if (isNumber(grace) && grace < 0) {
    context.note("ineffective", ["spec", "terminationGracePeriodSeconds"], "is negative, which the server stores as 1");
    result = withValue(result, ["spec", "terminationGracePeriodSeconds"], 1);
  }
  return withPodLevelResources(result, context);
}

function withHostPorts(struct: JsonObject): JsonObject {
  return withItems(struct, ["ports"], (port) => withDefault(port, ["hostPort"], port.containerPort || undefined));
}

function requestsFromLimits(struct: JsonObject): JsonObject {
  return Object.entries(digObject(struct, "resources", "limits") ?? {}).reduce(
    (result, [name, limit]) => withDefault(result, ["resources", "requests", name], limit),
    struct,
  );
}

// Matches SetDefaults_Service in k8s.io/kubernetes/pkg/apis/core/v1, and SetDefaults_NetworkPolicy in
// k8s.io/kubernetes/pkg/apis/networking/v1.

import { dig, type JsonObject, withValue } from "../../../object/json.js";
import { type RuleContext, type Rules, withDefault, withDefaults, withItems } from "../rule.js";

const AFFINITY_SECONDS = 3 * 60 * 60;

export const NETWORK_RULES: Rules = {
  "core.v1.ServicePort": targetPort,
  "core.v1.ServiceSpec": (spec, context) => trafficPolicies(sessionAffinity(spec, context)),
  "core.v1.Service": ingressModes,
  "networking.v1.NetworkPolicySpec": (spec) =>
    withDefault(spec, ["policyTypes"], spec.egress ? ["Ingress", "Egress"] : ["Ingress"]),
};

function targetPort(port: JsonObject, context: RuleContext): JsonObject {
  if (port.targetPort) return port;
  if (port.targetPort !== undefined && port.targetPort !== port.port) {
    context.note("normalized", ["targetPort"], `is ${JSON.stringify(port.targetPort)}, which stands for the port`);
  }
  return withValue(port, ["targetPort"], port.port);
}

function sessionAffinity(spec: JsonObject, context: RuleContext): JsonObject {
  if (spec.sessionAffinity === "ClientIP") {
    return withDefault(spec, ["sessionAffinityConfig", "clientIP", "timeoutSeconds"], AFFINITY_SECONDS);
  }
  if (spec.sessionAffinity !== "None" || !spec.sessionAffinityConfig) return spec;
  context.note("ineffective", ["sessionAffinityConfig"], "is dropped, since sessionAffinity is None");
  return withValue(spec, ["sessionAffinityConfig"], undefined);
}

function trafficPolicies(spec: JsonObject): JsonObject {
  const hasNodePorts = spec.type === "NodePort" || spec.type === "LoadBalancer";
  const isClusterIp = spec.type === "ClusterIP";
  return withDefaults(spec, {
    externalTrafficPolicy: hasNodePorts || (isClusterIp && spec.externalIPs) ? "Cluster" : undefined,
    internalTrafficPolicy: hasNodePorts || isClusterIp ? "Cluster" : undefined,
    allocateLoadBalancerNodePorts: spec.type === "LoadBalancer" ? true : undefined,
  });
}

function ingressModes(service: JsonObject): JsonObject {
  if (dig(service, "spec", "type") !== "LoadBalancer") return service;
  return withItems(service, ["status", "loadBalancer", "ingress"], (ingress) =>
    ingress.ip ? withDefault(ingress, ["ipMode"], "VIP") : ingress,
  );
}

import type { JsonObject } from "../src/object/json.js";

export const NAMESPACES = Array.from({ length: 10 }, (_, index) => `team-${index}`);

const STRING = { type: "string" };
const ROUTE_SPEC = {
  type: "object",
  required: ["hostnames"],
  properties: {
    hostnames: { type: "array", items: STRING },
    timeoutSeconds: { type: "integer", default: 30 },
    backends: {
      type: "array",
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["name"],
      items: {
        type: "object",
        required: ["name"],
        properties: { name: STRING, port: { type: "integer" }, weight: { type: "integer", default: 1 } },
      },
    },
    config: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  },
};

export const ROUTE_CRD: JsonObject = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "routes.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Route", plural: "routes" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", properties: { spec: ROUTE_SPEC } } },
      },
    ],
  },
};

/** The four objects of one application. `edited` is the position of the one that differs from what was deployed. */
export function application(index: number, edited?: number): JsonObject[] {
  const name = `app-${index}`;
  const selector = { "app.kubernetes.io/name": name };
  const labels = { ...selector, "app.kubernetes.io/part-of": "shop", "app.kubernetes.io/component": "api" };
  const metadata = { name, namespace: NAMESPACES[index % NAMESPACES.length] ?? "", labels };
  const route = {
    hostnames: [`${name}.example.com`],
    backends: [
      { name, port: 80 },
      { name: `${name}-canary`, port: 80, weight: 0 },
    ],
    config: { retry: { attempts: edited === 3 ? 5 : 3, codes: [502, 503] }, headers: { "x-app": name } },
  };
  const ports = [
    { name: "http", port: edited === 1 ? 8080 : 80, targetPort: "http" },
    { name: "metrics", port: 9090 },
  ];
  const settings = Array.from({ length: 30 }, (_, line) => `feature.${line}.enabled=${(line + index) % 3 === 0}\n`);
  const template = { metadata: { labels }, spec: podSpec(name, edited === 0 ? "1.5.0" : "1.4.2") };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { replicas: 2, selector: { matchLabels: selector }, template },
    },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector, ports } },
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata,
      data: { LOG_LEVEL: edited === 2 ? "debug" : "info", "app.properties": settings.join("") },
    },
    { apiVersion: "example.com/v1", kind: "Route", metadata, spec: route },
  ];
}

function podSpec(name: string, tag: string): JsonObject {
  const probe = (path: string): JsonObject => ({ httpGet: { path, port: "http" }, initialDelaySeconds: 5 });
  const app = {
    name: "app",
    image: `example.com/shop/${name}:${tag}`,
    args: ["--config=/etc/app/app.properties"],
    ports: [{ name: "http", containerPort: 8080 }],
    env: [
      { name: "POD_NAME", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
      { name: "LOG_LEVEL", valueFrom: { configMapKeyRef: { name, key: "LOG_LEVEL" } } },
      { name: "REGION", value: "eu-west" },
    ],
    resources: { requests: { cpu: "0.25", memory: "256Mi" }, limits: { memory: "512Mi" } },
    readinessProbe: probe("/ready"),
    livenessProbe: probe("/live"),
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } },
    volumeMounts: [{ name: "config", mountPath: "/etc/app", readOnly: true }],
  };
  const exporter = {
    name: "exporter",
    image: "example.com/exporter:0.9",
    ports: [{ name: "metrics", containerPort: 9090 }],
  };
  return {
    securityContext: { runAsNonRoot: true },
    containers: [app, exporter],
    volumes: [{ name: "config", configMap: { name } }],
  };
}

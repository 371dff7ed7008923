import { type KindRef, kindKey, type ObjectRef, refOf, SECRET_KIND, sameKind } from "../object/identity.js";
import { dig, digList, digString, isObject, type Json, type JsonObject } from "../object/json.js";
import {
  AUTOSCALER,
  CLAIM,
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  CONFIG_MAP,
  GATEWAY,
  GRPC_ROUTE,
  HTTP_ROUTE,
  INGRESS,
  ROLE,
  ROLE_BINDING,
  SERVICE,
  SERVICE_ACCOUNT,
} from "../object/kinds.js";
import type { Path } from "../object/path.js";
import { textAt } from "./fields.js";
import { containersOf, podSpecOf, templatePathOf, WORKLOADS } from "./workloads.js";

export const API_SERVICE: KindRef = { apiVersion: "apiregistration.k8s.io/v1", kind: "APIService" };
export const WEBHOOK_CONFIGURATIONS: readonly KindRef[] = [
  { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration" },
  { apiVersion: "admissionregistration.k8s.io/v1", kind: "MutatingWebhookConfiguration" },
];

/** What a referrer wants its target for. */
export type Use =
  | "env"
  | "volume"
  | "unmounted-volume"
  | "image-pull"
  | "admission"
  | "tls"
  | "backend"
  | "ignorable-webhook"
  | "pod-names"
  | "scale"
  | "role";

/** One object's need of another. */
export interface Reference {
  readonly target: ObjectRef;
  readonly use: Use;
  /** The field of the referrer that states it. */
  readonly path: Path;
  /** Of a ConfigMap or a Secret. */
  readonly key?: string | undefined;
  /** Of a Service, by number or by name. */
  readonly port?: number | string | undefined;
  /** The referrer does without it. */
  readonly isOptional?: boolean;
}

/** A ConfigMap or a Secret, or one key of it. */
export type ConfigSource = Pick<Reference, "target" | "key" | "isOptional">;

type Extractor = (object: JsonObject, namespace: string | undefined) => Reference[];

const EXTRACTORS: readonly (readonly [readonly KindRef[], Extractor])[] = [
  [WORKLOADS, ofWorkload],
  [[INGRESS], ofIngress],
  [[GATEWAY], ofGateway],
  [[HTTP_ROUTE, GRPC_ROUTE], ofRoute],
  [WEBHOOK_CONFIGURATIONS, ofWebhooks],
  [[API_SERVICE], ofApiService],
  [[AUTOSCALER], ofAutoscaler],
  [[ROLE_BINDING, CLUSTER_ROLE_BINDING], ofBinding],
];
const EXTRACTOR_BY_KIND = new Map(EXTRACTORS.flatMap(([kinds, one]) => kinds.map((kind) => [kindKey(kind), one])));
const HTTPS_PORT = 443;

/** The kinds that can have references. */
export const REFERRERS: readonly KindRef[] = EXTRACTORS.flatMap(([kinds]) => kinds);

/** The objects that this one names. It must state its namespace, if its kind has one. */
export function referencesOf(object: JsonObject): Reference[] {
  const ref = refOf(object);
  const references = EXTRACTOR_BY_KIND.get(kindKey(ref))?.(object, ref.namespace) ?? [];
  return references.filter(({ target }) => target.name !== "");
}

/** Where an item of `env` takes its value from. */
export function sourceOfVariable(variable: Json, namespace: string | undefined): ConfigSource[] {
  return [
    ...configSources(CONFIG_MAP, dig(variable, "valueFrom", "configMapKeyRef"), namespace),
    ...configSources(SECRET_KIND, dig(variable, "valueFrom", "secretKeyRef"), namespace),
  ];
}

export function sourceOfEnvFrom(item: Json, namespace: string | undefined): ConfigSource[] {
  return [
    ...configSources(CONFIG_MAP, dig(item, "configMapRef"), namespace),
    ...configSources(SECRET_KIND, dig(item, "secretRef"), namespace),
  ];
}

/** With `file` where the volume gives a key a path of its own. */
export function sourcesOfVolume(volume: Json, namespace: string | undefined): (ConfigSource & { file?: string })[] {
  const withItems = (kind: KindRef, selector: Json | undefined): (ConfigSource & { file?: string })[] =>
    configSources(kind, selector, namespace).flatMap((source) => {
      const items = digList(selector, "items");
      if (items.length === 0) return source;
      return items.map((item) => ({ ...source, key: textAt(item, "key"), file: textAt(item, "path") }));
    });
  return [volume, ...digList(volume, "projected", "sources")].flatMap((source) => [
    ...withItems(CONFIG_MAP, dig(source, "configMap")),
    ...withItems(SECRET_KIND, dig(source, "secret")),
  ]);
}

function configSources(kind: KindRef, selector: Json | undefined, namespace: string | undefined): ConfigSource[] {
  if (!isObject(selector)) return [];
  const name = textAt(selector, "name") || textAt(selector, "secretName");
  const target = { ...kind, namespace, name };
  return [{ target, key: digString(selector, "key"), isOptional: selector.optional === true }];
}

function ofWorkload(workload: JsonObject, namespace: string | undefined): Reference[] {
  const spec = podSpecOf(workload);
  const account = textAt(spec, "serviceAccountName") || textAt(spec, "serviceAccount");
  const pullSecrets = digList(spec, "imagePullSecrets").map((secret): Reference => {
    const target = { ...SECRET_KIND, namespace, name: textAt(secret, "name") };
    return { target, use: "image-pull", path: ["imagePullSecrets"] };
  });
  const references: Reference[] = [
    ...ofContainers(spec, "initContainers", namespace),
    ...ofContainers(spec, "containers", namespace),
    ...ofVolumes(workload, namespace),
    ...pullSecrets,
    { target: { ...SERVICE_ACCOUNT, namespace, name: account }, use: "admission", path: ["serviceAccountName"] },
  ];
  const specPath = [...templatePathOf(refOf(workload)), "spec"];
  const governing = { ...SERVICE, namespace, name: textAt(workload, "spec", "serviceName") };
  return [
    ...references.map((reference) => ({ ...reference, path: [...specPath, ...reference.path] })),
    { target: governing, use: "pod-names", path: ["spec", "serviceName"] },
  ];
}

function ofContainers(spec: JsonObject, field: string, namespace: string | undefined): Reference[] {
  return digList(spec, field).flatMap((container) => {
    const place = [field, { name: textAt(container, "name") }];
    const whole = digList(container, "envFrom").flatMap((item) => sourceOfEnvFrom(item, namespace));
    const single = digList(container, "env").flatMap((variable) => {
      const path = [...place, "env", { name: textAt(variable, "name") }];
      return sourceOfVariable(variable, namespace).map((source): Reference => ({ ...source, use: "env", path }));
    });
    return [...whole.map((source): Reference => ({ ...source, use: "env", path: [...place, "envFrom"] })), ...single];
  });
}

function ofVolumes(workload: JsonObject, namespace: string | undefined): Reference[] {
  const mounts = containersOf(workload).flatMap((container) => digList(container, "volumeMounts"));
  const mounted = new Set(mounts.map((mount) => textAt(mount, "name")));
  // A StatefulSet's claim template takes the place of the volume with its name.
  const templates = digList(workload, "spec", "volumeClaimTemplates");
  const replaced = new Set(templates.map((template) => textAt(template, "metadata", "name")));
  return digList(podSpecOf(workload), "volumes").flatMap((volume): Reference[] => {
    const name = textAt(volume, "name");
    if (replaced.has(name)) return [];
    const path = ["volumes", { name }];
    const claim = { ...CLAIM, namespace, name: textAt(volume, "persistentVolumeClaim", "claimName") };
    const sources = [
      ...sourcesOfVolume(volume, namespace),
      ...configSources(SECRET_KIND, dig(volume, "csi", "nodePublishSecretRef"), namespace),
    ];
    // The kubelet skips a volume that nothing mounts, but the scheduler waits for every claim.
    const use = mounted.has(name) ? "volume" : "unmounted-volume";
    return [{ target: claim, use: "volume", path }, ...sources.map((source): Reference => ({ ...source, use, path }))];
  });
}

function ofIngress(ingress: JsonObject, namespace: string | undefined): Reference[] {
  const ofBackend = (backend: Json | undefined, field: string): Reference[] => {
    const port = portAt(backend, "service", "port", "number") ?? portAt(backend, "service", "port", "name");
    // AWS's controller reads such a backend from an annotation, and looks for no Service.
    if (port === "use-annotation") return [];
    const target = { ...SERVICE, namespace, name: textAt(backend, "service", "name") };
    return [{ target, port, use: "backend", path: ["spec", field] }];
  };
  const routes = digList(ingress, "spec", "rules").flatMap((rule) => digList(rule, "http", "paths"));
  const certificates = digList(ingress, "spec", "tls").map((tls): Reference => {
    const target = { ...SECRET_KIND, namespace, name: textAt(tls, "secretName") };
    return { target, use: "tls", path: ["spec", "tls"] };
  });
  return [
    ...ofBackend(dig(ingress, "spec", "defaultBackend"), "defaultBackend"),
    ...routes.flatMap((route) => ofBackend(dig(route, "backend"), "rules")),
    ...certificates,
  ];
}

function ofGateway(gateway: JsonObject, namespace: string | undefined): Reference[] {
  const listeners = digList(gateway, "spec", "listeners");
  const terminating = listeners.filter((listener) => dig(listener, "tls", "mode") !== "Passthrough");
  const certificates = terminating.flatMap((listener) => digList(listener, "tls", "certificateRefs"));
  return certificates.flatMap((certificate): Reference[] => {
    const target = coreTarget(SECRET_KIND, certificate, namespace);
    return target ? [{ target, use: "tls", path: ["spec", "listeners"] }] : [];
  });
}

/** What a reference of the Gateway API names, unless it states another kind than its usual one. */
function coreTarget(usual: KindRef, reference: Json, namespace: string | undefined): ObjectRef | undefined {
  const kind = digString(reference, "kind") ?? usual.kind;
  if (textAt(reference, "group") !== "" || kind !== usual.kind) return undefined;
  return { ...usual, namespace: textAt(reference, "namespace") || namespace, name: textAt(reference, "name") };
}

function ofRoute(route: JsonObject, namespace: string | undefined): Reference[] {
  const backends = digList(route, "spec", "rules").flatMap((rule) => digList(rule, "backendRefs"));
  return backends.flatMap((backend): Reference[] => {
    const target = coreTarget(SERVICE, backend, namespace);
    const isOptional = dig(backend, "weight") === 0;
    const port = portAt(backend, "port");
    return target ? [{ target, port, use: "backend", path: ["spec", "rules"], isOptional }] : [];
  });
}

function ofWebhooks(configuration: JsonObject): Reference[] {
  return digList(configuration, "webhooks").map((webhook) => ({
    ...calledService(dig(webhook, "clientConfig", "service")),
    use: dig(webhook, "failurePolicy") === "Ignore" ? "ignorable-webhook" : "backend",
    path: ["webhooks", { name: textAt(webhook, "name") }],
  }));
}

function ofApiService(apiService: JsonObject): Reference[] {
  return [{ ...calledService(dig(apiService, "spec", "service")), use: "backend", path: ["spec", "service"] }];
}

function calledService(service: Json | undefined): Pick<Reference, "target" | "port"> {
  const target = { ...SERVICE, namespace: textAt(service, "namespace"), name: textAt(service, "name") };
  return { target, port: portAt(service, "port") ?? HTTPS_PORT };
}

function ofAutoscaler(autoscaler: JsonObject, namespace: string | undefined): Reference[] {
  const path = ["spec", "scaleTargetRef"];
  const field = (name: string): string => textAt(autoscaler, ...path, name);
  if (field("apiVersion") === "") return [];
  const stated = { apiVersion: field("apiVersion"), kind: field("kind") };
  // The controller goes by the group, whatever version is stated.
  const kind = WORKLOADS.find((workload) => sameKind(workload, stated)) ?? stated;
  const target = { ...kind, namespace, name: field("name") };
  return [{ target, use: "scale", path }];
}

function ofBinding(binding: JsonObject, namespace: string | undefined): Reference[] {
  const name = textAt(binding, "roleRef", "name");
  const isNamespaced = dig(binding, "roleRef", "kind") === ROLE.kind;
  const target = isNamespaced ? { ...ROLE, namespace, name } : { ...CLUSTER_ROLE, name };
  return [{ target, use: "role", path: ["roleRef"] }];
}

function portAt(value: Json | undefined, ...keys: readonly string[]): number | string | undefined {
  const port = dig(value, ...keys);
  return (typeof port === "number" || typeof port === "string") && port ? port : undefined;
}

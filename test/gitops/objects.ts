import { withMarks } from "../../src/tools/common/model/marks.js";

export function deployment(namespace, { replicas = 2, image = "web:1", app = "web", ...container } = {}) {
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web", ...(namespace && { namespace }) },
    spec: {
      replicas,
      selector: { matchLabels: { app } },
      template: { metadata: { labels: { app } }, spec: { containers: [{ name: "web", image, ...container }] } },
    },
  };
}

export function configMap(namespace, name, data = { a: "1" }, annotations?) {
  const metadata = { name, ...(namespace && { namespace }), ...(annotations && { annotations }) };
  return { apiVersion: "v1", kind: "ConfigMap", metadata, data };
}

export const annotated = (object, annotations) => withMarks(object, { annotations });
export const labelled = (object, labels) => withMarks(object, { labels });
const groupOf = ({ apiVersion }) => (apiVersion.includes("/") ? apiVersion.split("/")[0] : "");
const versionOf = ({ apiVersion }) => apiVersion.split("/").at(-1);

/** With Argo CD's tracking annotation. */
export function tracked(object, app) {
  const { namespace, name } = object.metadata;
  return annotated(object, {
    "argocd.argoproj.io/tracking-id": `${app}:${groupOf(object)}/${object.kind}:${namespace}/${name}`,
  });
}

/** An Application that deploys to the namespace of its own name, and lists these objects. */
export function application(name, objects, spec = {}, status = "Synced") {
  const resources = objects.map((object) => {
    const { namespace, name } = object.metadata;
    return {
      group: groupOf(object) || undefined,
      version: versionOf(object),
      kind: object.kind,
      namespace,
      name,
      status,
    };
  });
  return JSON.parse(
    JSON.stringify({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name, namespace: "argocd" },
      spec: { project: "default", destination: { server: "https://kubernetes.default.svc", namespace: name }, ...spec },
      status: {
        sync: { status, revision: "0123456789abcdef0123456789abcdef01234567" },
        resources,
        controllerNamespace: "argocd",
      },
    }),
  );
}

/** With the labels of a Kustomization, or with `helm` of a HelmRelease, in flux-system. */
export function owned(object, name, tool = "kustomize") {
  return labelled(object, {
    [`${tool}.toolkit.fluxcd.io/name`]: name,
    [`${tool}.toolkit.fluxcd.io/namespace`]: "flux-system",
  });
}

export function kustomization(name, objects, spec = {}) {
  const entries = objects.map((object) => ({
    id: [
      object.metadata.namespace ?? "",
      object.metadata.name.replaceAll(":", "__"),
      groupOf(object),
      object.kind,
    ].join("_"),
    v: versionOf(object),
  }));
  return {
    apiVersion: "kustomize.toolkit.fluxcd.io/v1",
    kind: "Kustomization",
    metadata: { name, namespace: "flux-system" },
    spec: { interval: "10m", prune: true, sourceRef: { kind: "GitRepository", name: "repo" }, ...spec },
    status: {
      conditions: [{ type: "Ready", status: "True" }],
      lastAppliedRevision: "main@sha1:0123abcd",
      inventory: { entries },
    },
  };
}

export function helmRelease(name, objects, spec = {}) {
  const { metadata, status } = kustomization(name, objects);
  return {
    apiVersion: "helm.toolkit.fluxcd.io/v2",
    kind: "HelmRelease",
    metadata,
    spec: { interval: "10m", targetNamespace: name, ...spec },
    status: {
      conditions: status.conditions,
      inventory: status.inventory,
      history: [{ chartVersion: "1.2.3", status: "deployed" }],
    },
  };
}

export function freeFormCrd(group, version, kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
}

export const TOOL_CRDS = [
  freeFormCrd("argoproj.io", "v1alpha1", "Application"),
  freeFormCrd("kustomize.toolkit.fluxcd.io", "v1", "Kustomization"),
  freeFormCrd("helm.toolkit.fluxcd.io", "v2", "HelmRelease"),
];

export const actionsOf = (report) => Object.fromEntries(report.resources.map(({ name, action }) => [name, action]));
export const pathsOf = (changes) => changes.map(({ path }) => path);

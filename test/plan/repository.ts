import { onTestFinished } from "vitest";
import { plan } from "../../src/index.js";
import { pullRequest, THIS_URL } from "./support.js";

export const configMap = (name, data = { a: "1" }, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, ...metadata },
  data,
});

/** It prunes, and takes its objects along when it is deleted. */
export const application = (name, path, spec = {}, source = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name, namespace: "argocd", finalizers: ["resources-finalizer.argocd.argoproj.io"] },
  spec: {
    source: { repoURL: THIS_URL, path, ...source },
    destination: { name: "in-cluster", namespace: "shop" },
    syncPolicy: { automated: { prune: true } },
    ...spec,
  },
});

export const kustomization = (name, path, spec = {}) => ({
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { name, namespace: "flux-system" },
  spec: {
    path,
    prune: true,
    targetNamespace: "shop",
    sourceRef: { kind: "GitRepository", name: "flux-system" },
    ...spec,
  },
});

/** Makes the clone, and enters it for the rest of the test. */
export function enter(change: Parameters<typeof pullRequest>[0]) {
  const folder = pullRequest(change);
  const before = process.cwd();
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  return folder;
}

export function planOf(change: Parameters<typeof pullRequest>[0], options = {}) {
  enter(change);
  return plan({ base: "main", ...options });
}

/** What happens to the deployed objects, owners aside. */
export const actions = ({ resources }) =>
  resources
    .filter(({ apiVersion, action }) => action !== "unchanged" && !/argoproj|fluxcd/.test(apiVersion))
    .map(({ cluster, action, name }) => `${cluster}: ${action} ${name}`)
    .sort();

export const failed = ({ owners }) => owners.filter(({ state }) => state === "failed").map(({ name }) => name);

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "vitest";
import { plan } from "../../src/commands/plan/plan.js";
import { configMap, freeFormCrd, TOOL_CRDS } from "../gitops/objects.js";
import type { ControlPlane } from "../support/control-plane.js";
import { untilCrdsServed } from "../support/crds.js";
import { THIS_URL } from "./support.js";

/** A value that only the cluster's Secrets hold. */
export const TOKEN = "planted-in-the-cluster";
const RBAC = "rbac.authorization.k8s.io";

export const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

/** An Application that deploys the folder of its name to the namespace of its name. */
export const app = (name, repoURL = THIS_URL) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name, namespace: "argocd" },
  spec: {
    project: "default",
    source: { repoURL, path: name, targetRevision: "main" },
    destination: { server: "https://kubernetes.default.svc", namespace: name },
    syncPolicy: { automated: { prune: true } },
  },
});

/** The cluster `prod`, with a Kustomization for each of these folders. */
export function fluxRoot(...folders) {
  const repository = {
    apiVersion: "source.toolkit.fluxcd.io/v1",
    kind: "GitRepository",
    metadata: { name: "repo", namespace: "flux-system" },
    spec: { interval: "1m", url: THIS_URL, ref: { branch: "main" } },
  };
  const kustomizations = folders.map((name) => ({
    apiVersion: "kustomize.toolkit.fluxcd.io/v1",
    kind: "Kustomization",
    metadata: { name, namespace: "flux-system" },
    spec: { interval: "10m", path: `./${name}`, prune: true, sourceRef: { kind: "GitRepository", name: "repo" } },
  }));
  return { "clusters/prod/all.yaml": [repository, ...kustomizations] };
}

export const CLUSTER_SECRET = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: {
    name: "edge",
    namespace: "argocd",
    labels: { "argocd.argoproj.io/secret-type": "cluster", tier: "edge" },
  },
  stringData: { name: "edge", server: "https://edge.example.com", config: TOKEN },
};

const fleet = {
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ApplicationSet",
  metadata: { name: "fleet", namespace: "argocd" },
  spec: {
    goTemplate: true,
    generators: [{ clusters: { selector: { matchLabels: { tier: "edge" } } } }],
    template: {
      metadata: { name: "fleet-{{ .name }}", annotations: { all: "{{ toJson . }}" } },
      spec: { ...app("fleet").spec, destination: { server: "{{ .server }}", namespace: "fleet" } },
    },
  },
};

/** A change to what an ApplicationSet deploys to the cluster of `CLUSTER_SECRET`. */
export const FLEET = {
  base: { "sets/fleet.yaml": fleet, "fleet/settings.yaml": configMap("fleet", "settings") },
  head: { "fleet/settings.yaml": configMap("fleet", "settings", { a: "2" }) },
};

function readOnly(user, resources) {
  const rules = [{ apiGroups: ["*"], resources, verbs: ["get", "list", "watch"] }];
  const role = { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata: { name: user } };
  const roleRef = { apiGroup: RBAC, kind: "ClusterRole", name: user };
  const subjects = [{ apiGroup: RBAC, kind: "User", name: user }];
  return [
    { ...role, rules },
    { ...role, kind: "ClusterRoleBinding", roleRef, subjects },
  ];
}

/** Nobody reconciles in it. The user `reader` may read everything, and `viewer` no Secret. */
export function clusterOn(plane: ControlPlane) {
  let context = "";
  async function run(command: string, ...objects) {
    const text = objects.map((object) => JSON.stringify(object)).join("\n");
    const { code, stderr } = await plane.kubectl([...command.split(" "), "-f", "-"], text);
    expect(code, stderr).toBe(0);
  }
  async function setUp() {
    const crds = [...TOOL_CRDS, freeFormCrd("argoproj.io", "v1alpha1", "ApplicationSet")];
    const users = [...readOnly("reader", ["*"]), ...readOnly("viewer", ["configmaps", "namespaces"])];
    await run("apply", ...crds, ...users, namespace("argocd"), namespace("flux-system"));
    await untilCrdsServed(plane);
    context = (await plane.kubectl(["config", "current-context"])).stdout.trim();
  }
  return {
    run,
    setUp,
    helm: (command: string) => promisify(execFile)("helm", [...command.split(" "), "--kubeconfig", plane.kubeconfig]),
    asReader: () => ({ kubeconfig: plane.kubeconfig, as: "reader", contexts: { "": context } }),
  };
}

export async function planIn(folder: string, options = {}) {
  const before = process.cwd();
  process.chdir(folder);
  return plan({ base: "main", offline: true, ...options }).finally(() => process.chdir(before));
}

/** Each entry's action and origin, by its name. */
export function outcomes({ resources }) {
  return Object.fromEntries(resources.map(({ name, action, origin }) => [name, [action, origin].join(" ").trim()]));
}

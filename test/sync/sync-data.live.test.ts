import { expect, it } from "vitest";
import { sync } from "../../src/index.js";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";

const ARGO = "argoproj.io/v1alpha1";
const FLUX_FINALIZER = "finalizers.fluxcd.io";

function objectOf(apiVersion, kind, name, finalizers = []) {
  return { apiVersion, kind, metadata: { name, namespace: "default", finalizers } };
}

const UNINSTALLING = [
  objectOf(ARGO, "Application", "cascading", ["resources-finalizer.argocd.argoproj.io/background"]),
  objectOf(ARGO, "ApplicationSet", "generator"),
  objectOf("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", [FLUX_FINALIZER]),
  objectOf("helm.toolkit.fluxcd.io/v2", "HelmRelease", "database", [FLUX_FINALIZER]),
];
const HARMLESS = [
  objectOf(ARGO, "Application", "orphaning"),
  objectOf("source.toolkit.fluxcd.io/v1", "GitRepository", "repository", [FLUX_FINALIZER]),
];
const STAYS = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "stays" } };
const ALL = [...UNINSTALLING, ...HARMLESS];

const pluralOf = (kind) => `${kind.toLowerCase().replace(/y$/, "ie")}s`;
const collectionOf = ({ apiVersion, kind }) => `/apis/${apiVersion}/namespaces/default/${pluralOf(kind)}`;

function crdOf({ apiVersion, kind }) {
  const [group, name] = apiVersion.split("/");
  const plural = pluralOf(kind);
  const version = { name, served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } };
  return {
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: "Namespaced", names: { kind, plural }, versions: [version] },
  };
}

describeLive("sync --prune on the objects of Argo CD and Flux", (plane) => {
  process.env.KUBECTL_APPLYSET = "true";

  async function createAll() {
    for (const object of ALL) {
      await plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crdOf(object));
    }
    await untilCrdsServed(plane);
    const flags = ["--prune", "--applyset=deployers", "--namespace=default"];
    const input = [STAYS, ...ALL].map((one) => JSON.stringify(one)).join("\n");
    const { code, stderr } = await plane.kubectl(["apply", "-f", "-", ...flags], input);
    expect(code, stderr).toBe(0);
  }

  async function isDeleted(object) {
    const { status, body } = await plane.request("GET", `${collectionOf(object)}/${object.metadata.name}`);
    return status === 404 || body.metadata.deletionTimestamp !== undefined;
  }

  it("leaves those whose deletion would uninstall what they deployed, and deletes the others", async () => {
    await createAll();
    const { steps } = await sync({
      objects: [STAYS],
      applyset: "deployers",
      prune: true,
      kubeconfig: plane.kubeconfig,
      confirm: () => true,
    });

    for (const object of UNINSTALLING) {
      const { name } = object.metadata;
      const step = steps.find((one) => one.name === name);
      expect(step, name).toMatchObject({ action: "delete", outcome: "left" });
      expect(step.reason).toContain("what it has deployed may go with it");
      expect(await isDeleted(object), name).toBe(false);
    }
    for (const object of HARMLESS) expect(await isDeleted(object), object.metadata.name).toBe(true);
  });
});

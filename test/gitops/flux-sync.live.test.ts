import { beforeAll, expect, it } from "vitest";
import { sync } from "../../src/index.js";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";
import { configMap, kustomization, owned, TOOL_CRDS } from "./objects.js";

const KUSTOMIZATIONS = "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/flux-system/kustomizations";

describeLive("asking Flux to reconcile", (plane) => {
  const apply = (object) =>
    plane.kubectl(["apply", "-f-", "--server-side", "--field-manager=kustomize-controller"], JSON.stringify(object));

  beforeAll(async () => {
    for (const crd of TOOL_CRDS) await apply(crd);
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name: "flux-system" } });
    await untilCrdsServed(plane);
  });

  const entries = [{ id: "default_other__ConfigMap", v: "v1" }];
  it.each([
    ["suspended", { spec: { suspend: true } }, "left", "its Kustomization is suspended"],
    ["moved", { spec: { path: "./other" } }, "failed", "the spec of"],
    ["advanced", { status: { lastAttemptedRevision: "main@sha1:4567" } }, "failed", "the revision of"],
    ["grown", { status: { inventory: { entries } } }, "failed", "the inventory of"],
  ])("asks nothing of a Kustomization that was %s after the plan", async (name, edit, outcome, reason) => {
    const live = configMap("default", name);
    await apply(owned(live, name));
    await plane.request("POST", KUSTOMIZATIONS, kustomization(name, [live]));
    const url = `${KUSTOMIZATIONS}/${name}`;
    const { steps } = await sync({
      objects: [configMap("default", name, { a: "2" })],
      flux: `ks/${name}`,
      kubeconfig: plane.kubeconfig,
      confirm: async () => (await plane.request("PATCH", url, edit, "application/merge-patch+json")).status === 200,
    });
    expect(steps).toMatchObject([{ outcome, reason: expect.stringContaining(reason) }]);
    expect((await plane.request("GET", url)).body.metadata.annotations).toBeUndefined();
  });
});

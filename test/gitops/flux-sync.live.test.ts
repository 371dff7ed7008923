import { beforeAll, expect, it } from "vitest";
import { sync } from "../../src/index.js";
import { waitFor } from "../support/control-plane.js";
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

  it("waits past an earlier stall and a failure that is retried, and ends when the request stalls", async () => {
    const live = configMap("default", "stalling");
    await apply(owned(live, "stalling"));
    const failed = { type: "Ready", status: "False", reason: "BuildFailed", message: "no such path" };
    const stalled = (message) => ({ type: "Stalled", status: "True", reason: "AccessDenied", message });
    const status = { conditions: [stalled("earlier")], lastHandledReconcileAt: "earlier" };
    await plane.request("POST", KUSTOMIZATIONS, { ...kustomization("stalling", [live]), status });
    const url = `${KUSTOMIZATIONS}/stalling`;
    const seen: string[] = [];
    const waiting = sync({
      objects: [configMap("default", "stalling", { a: "2" })],
      flux: "ks/stalling",
      kubeconfig: plane.kubeconfig,
      confirm: () => true,
      wait: { onWaiting: ({ objects }) => seen.push(objects[0].message) },
    });
    async function reconcile(condition) {
      const { annotations } = (await plane.request("GET", url)).body.metadata;
      const lastHandledReconcileAt = annotations["reconcile.fluxcd.io/requestedAt"];
      const patch = { status: { conditions: [condition], lastHandledReconcileAt } };
      await plane.request("PATCH", url, patch, "application/merge-patch+json");
    }
    await waitFor("the first look", async () => seen.includes("Flux has not finished the requested reconciliation"));
    await reconcile(failed);
    await waitFor("the failure", async () => /will try again.*no such path/.test(seen.at(-1)));
    await reconcile(stalled("no access"));
    const { wait } = await waiting;
    expect(wait.outcome).toBe("failed");
    expect(wait.objects[0]).toMatchObject({
      cannotRecover: true,
      message: "Stalled is True (AccessDenied): no access",
    });
  });
});

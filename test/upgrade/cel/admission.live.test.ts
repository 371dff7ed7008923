import { expect, it } from "vitest";
import { waitFor } from "../../support/control-plane.js";
import { describeLive } from "../../support/live.js";
import { compare } from "../core/support.js";
import { UPDATES, UPDATES_OF_COSTLY } from "./admission-stories.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

describeLive("updates of a CRD's rules on a real server", (plane) => {
  let groups = 0;

  async function create(crd) {
    expect((await plane.request("POST", CRDS, crd)).body.message).toBeUndefined();
  }

  /** Past the server's validation, into this test's own etcd. */
  async function store(crd) {
    const key = `/registry/apiextensions.k8s.io/customresourcedefinitions/${crd.metadata.name}`;
    const value = JSON.stringify({ ...crd, metadata: { ...crd.metadata, uid: crd.spec.group, generation: 1 } });
    const body = JSON.stringify({ key: btoa(key), value: btoa(value) });
    expect((await fetch(`${plane.etcdUrl}/v3/kv/put`, { method: "POST", body })).status).toBe(200);
  }

  async function agrees(install, crds, expected: RegExp | undefined) {
    const group = `g${++groups}.example.com`;
    const [before, after] = crds.map((crd) => ({
      ...crd,
      metadata: { name: `widgets.${group}` },
      spec: { ...crd.spec, group },
    }));
    const path = `${CRDS}/${before.metadata.name}`;
    await install(before);
    await waitFor("the CRD", async () => (await plane.request("GET", path)).status === 200);
    const patch = [{ op: "replace", path: "/spec", value: after.spec }];
    const { status, body } = await plane.request("PATCH", `${path}?dryRun=All`, patch, "application/json-patch+json");
    const { findings } = compare(before, after, (await plane.request("GET", "/version")).body.gitVersion);
    const isRefused = expected?.source.startsWith("refuses") ?? false;
    expect(status, body.message).toBe(isRefused ? 422 : 200);
    expect(findings.some(({ rule }) => rule === "crd-refused")).toBe(isRefused);
  }

  it.each(UPDATES)("%s", (_, crds, expected) => agrees(create, crds, expected));
  it.each(UPDATES_OF_COSTLY)("over the budget, and %s", (_, crds, expected) => agrees(store, crds, expected));
});

import { beforeAll, expect, it } from "vitest";
import { diff, diffExitCode } from "../../src/index.js";
import { withValue } from "../../src/object/json.js";
import { stringifyJson } from "../../src/object/json-text.js";
import { crdWith } from "../differential/random-crd.js";
import { waitFor } from "../support/control-plane.js";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";

const OPEN = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const SPEC = {
  type: "object",
  properties: { replicas: { type: "integer", default: 1 }, config: { ...OPEN, properties: { processors: OPEN } } },
};
const CRD = crdWith(
  "example.com",
  { type: "object", properties: { spec: SPEC, status: OPEN } },
  { subresources: { status: {} } },
);
CRD.spec.names.categories = [];
CRD.spec.preserveUnknownFields = false;
CRD.spec.versions.push({ ...CRD.spec.versions[0], name: "v2", storage: false });

const inShop = (apiVersion, kind, body) => ({
  apiVersion,
  kind,
  metadata: { name: "app", namespace: "shop" },
  ...body,
});
const NAMESPACE = { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } };
const WIDGET = inShop("example.com/v1", "Widget", { spec: { config: { processors: { limiter: { percent: 75 } } } } });
const SECRET = inShop("v1", "Secret", { stringData: { password: "hunter2" } });
const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "app" };
const AUTOSCALER = inShop("autoscaling/v2", "HorizontalPodAutoscaler", { spec: { scaleTargetRef, maxReplicas: 3 } });
const EDITED = withValue(WIDGET, ["spec", "config", "processors", "limiter", "percent"], 77);
const NESTED_CHANGE = [{ path: "spec.config.processors.limiter.percent", op: "change", before: 75, after: 77 }];

describeLive("diff against a cluster", (plane) => {
  const as = (user, objects, options = {}) => diff({ objects, kubeconfig: plane.kubeconfigFor(user), ...options });
  const run = async (args, objects = []) => {
    const { code, stderr } = await plane.kubectl(
      args.split(" "),
      objects.map((object) => stringifyJson(object)).join("\n"),
    );
    expect(code, stderr).toBe(0);
  };
  let firstActions = [];

  beforeAll(async () => {
    await run("create clusterrole read --verb=get,list --resource=*.*");
    await run("create clusterrolebinding read --clusterrole=read --user=reader");
    await waitFor("the role", async () => (await as("reader", [NAMESPACE])).summary.create === 1);
    firstActions = (await as("reader", [WIDGET, CRD, NAMESPACE])).resources.map(({ action }) => action);

    await run("apply --server-side -f -", [NAMESPACE, CRD]);
    await untilCrdsServed(plane);
    await run("apply --server-side -f -", [WIDGET, SECRET, AUTOSCALER]);
    // No controller aggregates the `view` role here, so its source is bound instead.
    await run("create clusterrole view-widgets --verb=get,list,watch --resource=widgets.example.com");
    for (const role of ["system:aggregate-to-view", "view-widgets"]) {
      await run(`create rolebinding ${role} -n shop --clusterrole=${role} --user=viewer`);
    }
    await waitFor(
      "OpenAPI",
      async () => (await plane.request("GET", "/openapi/v3/apis/example.com/v1")).status === 200,
    );
  });

  it("counts a CRD and a namespace of the input as applied", () => {
    expect(firstActions).toEqual(["create", "create", "create"]);
  });

  it("refuses an object whose namespace is nowhere", async () => {
    const { resources } = await as("reader", [withValue(SECRET, ["metadata", "namespace"], "nowhere")]);
    expect(resources).toMatchObject([{ action: "rejected", reasons: [{ path: "metadata.namespace" }] }]);
  });

  it("finds no change after an apply, with get and list alone", async () => {
    const report = await as("reader", [NAMESPACE, CRD, WIDGET, SECRET, AUTOSCALER]);
    expect(report.summary).toMatchObject({ unchanged: 5 });
    expect(report.resources.flatMap(({ notes }) => notes)).toEqual([]);
    expect(diffExitCode(report)).toBe(0);
  });

  it.each(["reader", "viewer"])("shows exactly one nested edit to %s", async (user) => {
    const [entry] = (await as(user, [EDITED])).resources;
    expect([entry.changes, entry.notes]).toEqual([NESTED_CHANGE, []]);
  });

  it("names the missing permission, and goes on", async () => {
    const report = await as("viewer", [CRD, SECRET, EDITED]);
    expect(report.resources).toMatchObject([
      { action: "unchecked", reasons: [{ message: expect.stringMatching(/get.*customresourcedefinitions/) }] },
      { action: "unchecked", reasons: [{ message: expect.stringMatching(/get.*secrets/) }] },
      { action: "update", changes: NESTED_CHANGE },
    ]);
    expect(diffExitCode(report)).toBe(2);
  });

  it("compares a manifest at another version than the one that was applied", async () => {
    const older = { ...AUTOSCALER, apiVersion: "autoscaling/v1", spec: { scaleTargetRef, maxReplicas: 4 } };
    const { resources } = await as("reader", [{ ...EDITED, apiVersion: "example.com/v2" }, older]);
    expect(resources.map(({ changes }) => changes)).toMatchObject([
      NESTED_CHANGE,
      [{ path: "spec.maxReplicas", after: 4 }],
    ]);
  });

  it("compares a manifest at a version that only the input's CRD serves", async () => {
    const crd = structuredClone(CRD);
    crd.spec.versions.push({ ...crd.spec.versions[1], name: "v3" });
    const { resources } = await as("reader", [crd, { ...EDITED, apiVersion: "example.com/v3" }]);
    expect(resources[1].changes).toEqual(NESTED_CHANGE);
  });
});

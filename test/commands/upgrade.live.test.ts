import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { snapshot, upgrade, upgradeExitCode } from "../../src/index.js";
import { jsonEqual } from "../../src/object/json.js";
import { waitFor } from "../support/control-plane.js";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";
import { widget, widgetCrd } from "../support/widgets.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const [INTEGER, TEXT] = [{ type: "integer" }, { type: "string" }];
const rule = (text) => ({ "x-kubernetes-validations": [{ rule: text }] });
const BASE = { size: INTEGER, name: TEXT };

/** The new CRD, the specs of the stored objects, and the effects on each. The old CRD has BASE. */
const CASES = {
  bound: [[{ ...BASE, size: { ...INTEGER, maximum: 5 } }], [{ size: 9 }, ["not-restorable"]], [{ size: 1 }, []]],
  removed: [[{ size: INTEGER }], [{ name: "a" }, ["loses-data"]], [{ size: 1 }, []]],
  retyped: [[{ ...BASE, size: TEXT }], [{ size: 1 }, ["not-applicable", "not-restorable"]], [{ name: "a" }, []]],
  defaulted: [[{ ...BASE, size: { ...INTEGER, default: 3 } }], [{ name: "a" }, ["changed"]], [{ size: 1 }, []]],
  required: [
    [BASE, { root: { required: ["spec"] } }],
    [undefined, ["frozen", "not-restorable"]],
    [{}, []],
  ],
  rule: [
    [BASE, { spec: rule("has(self.name)") }],
    [{ size: 1 }, ["not-restorable"]],
    [{ name: "a" }, []],
  ],
  "root-rule": [
    [BASE, { root: rule("has(self.spec.name)") }],
    [{}, ["frozen", "not-restorable"]],
    [{ name: "a" }, []],
  ],
  transition: [[{ ...BASE, size: { ...INTEGER, ...rule("self > oldSelf") } }], [{ size: 1 }, ["frozen"]], [{}, []]],
};

describeLive("upgrade against a cluster", (plane) => {
  const against = (crd, options = {}) => upgrade({ new: [crd], kubeconfig: plane.kubeconfig, ...options });
  const pathOf = (apiVersion) => `/apis/${apiVersion}/namespaces/default/widgets`;
  const apply = (path, object, query = "") =>
    plane.request(
      "PATCH",
      `${path}/${object.metadata.name}?fieldManager=test${query}`,
      object,
      "application/apply-patch+yaml",
    );

  /** A changed CRD takes effect a little later, which a field that only it declares reveals. */
  let generation = 0;
  async function install(crd) {
    const marked = structuredClone(crd);
    const marker = `marker${generation++}`;
    for (const { schema } of marked.spec.versions) schema.openAPIV3Schema.properties[marker] = TEXT;
    expect((await apply(CRDS, marked)).status).toBeLessThan(300);
    await untilCrdsServed(plane);
    const apiVersion = `${crd.spec.group}/${crd.spec.versions[0].name}`;
    const probe = { ...widget("probe", { name: "a" }, apiVersion), [marker]: "x" };
    const query = "?dryRun=All&fieldValidation=Ignore";
    await waitFor(
      "the CRD",
      async () => (await plane.request("POST", pathOf(apiVersion) + query, probe)).body[marker] === "x",
      20,
    );
  }

  /** What the server does to a stored object, found by trying. */
  async function observe(stored) {
    const { apiVersion, kind, metadata, spec } = stored;
    const path = pathOf(apiVersion);
    const now = (await plane.request("GET", `${path}/${metadata.name}`)).body;
    const refused = async (reply) => (await reply).status >= 400;
    const unfinalize = { metadata: { finalizers: null } };
    const frozen = await refused(
      plane.request("PATCH", `${path}/${metadata.name}?dryRun=All`, unfinalize, "application/merge-patch+json"),
    );
    const lost = Object.keys(spec ?? {}).some((key) => now.spec[key] === undefined);
    const labelled = { apiVersion, kind, metadata: { name: metadata.name, labels: { a: "b" } } };
    const restored = { apiVersion, kind, metadata: { name: "restored" }, spec };
    return Object.entries({
      frozen,
      "loses-data": lost,
      "not-applicable": !frozen && (await refused(apply(path, labelled, "2&dryRun=All"))),
      "not-restorable": await refused(plane.request("POST", `${path}?dryRun=All&fieldValidation=Ignore`, restored)),
      changed: !lost && !jsonEqual(now.spec, spec),
    }).flatMap(([effect, seen]) => (seen ? effect : []));
  }

  async function store(name, spec, apiVersion) {
    const object = widget(name, spec, apiVersion);
    object.metadata.finalizers = ["example.com/hold"];
    expect((await apply(pathOf(apiVersion), object)).status).toBe(201);
    return object;
  }

  it.concurrent.each(Object.entries(CASES))(
    "predicts what the server does: %s",
    async (name, [[properties, more], ...objects]) => {
      const group = `${name}.example.com`;
      await install(widgetCrd(BASE, { group }));
      const stored = await Promise.all(objects.map(([spec], index) => store(`w${index}`, spec, `${group}/v1`)));
      const next = widgetCrd(properties, { group, ...more });
      const { impact } = (await against(next)).crds[0];
      const predicted = stored.map(
        ({ metadata }) => impact.affected.find((one) => one.name === metadata.name)?.effects ?? [],
      );
      await install(next);
      expect(await Promise.all(stored.map(observe))).toEqual(predicted);
      expect(predicted).toEqual(objects.map(([, effects]) => effects));
      expect(impact).toMatchObject({ checked: 2, unchecked: [] });
    },
  );

  it("blames the upgrade neither for what was invalid already, nor for a new field's default", async () => {
    const group = "old-fault.example.com";
    const bounded = (maximum, more = {}) => widgetCrd({ ...BASE, size: { ...INTEGER, maximum }, ...more }, { group });
    await install(bounded(100));
    await store("large", { size: 50 }, `${group}/v1`);
    await install(bounded(10));
    const report = await against(bounded(5, { fresh: { ...TEXT, default: "x" } }));
    expect(report.crds[0].impact).toMatchObject({ checked: 1, affectedCount: 0 });
    expect([upgradeExitCode(report), upgradeExitCode(report, ["affected"])]).toEqual([1, 0]);
  });

  it("finds a status that could not be restored", async () => {
    const group = "status.example.com";
    const withPhases = (...phases) => {
      const crd = widgetCrd(BASE, { group });
      const [version] = crd.spec.versions;
      version.subresources = { status: {} };
      version.schema.openAPIV3Schema.properties.status = {
        type: "object",
        properties: { phase: { ...TEXT, enum: phases } },
      };
      return crd;
    };
    const createWithStatus = async (name) => {
      await store(name, {}, `${group}/v1`);
      const path = `${pathOf(`${group}/v1`)}/${name}/status`;
      return (await plane.request("PATCH", path, { status: { phase: "Old" } }, "application/merge-patch+json")).status;
    };
    await install(withPhases("Old", "New"));
    expect(await createWithStatus("original")).toBe(200);
    expect((await against(withPhases("New"))).crds[0].impact.affected).toMatchObject([
      { effects: ["not-restorable"], details: [{ path: "status.phase" }] },
    ]);
    await install(withPhases("New"));
    expect(await createWithStatus("restored")).toBe(422);
  });

  it("names the versions in use that go away", async () => {
    const group = "versions.example.com";
    const serving = (...versions) => widgetCrd(BASE, { group, versions });
    await install(serving("v1", "v2", "v3"));
    await store("at-v2", {}, `${group}/v2`);
    const impactOf = async (crd) => (await against(crd)).crds[0].impact;
    expect(await impactOf(serving("v1", "v2"))).toMatchObject({ affectedCount: 0, lostVersions: [] });
    expect(await impactOf(serving("v1", "v3"))).toMatchObject({
      affected: [{ effects: ["version-gone", "not-applicable"] }],
      lostVersions: ["v2"],
    });
    expect(await impactOf(serving("v2", "v3"))).toMatchObject({ affectedCount: 0, lostVersions: ["v1"] });
    expect((await apply(CRDS, serving("v2", "v3"), "&dryRun=All")).status).toBe(422);
    await install(serving("v1", "v3"));
    await waitFor("v2 to go", async () => (await plane.request("GET", pathOf(`${group}/v2`))).status === 404, 20);
  });

  it("works from a snapshot and kube://, and never takes the unread for unaffected", async () => {
    const group = "snapshot.example.com";
    await install(widgetCrd(BASE, { group }));
    await store("large", { size: 9 }, `${group}/v1`);
    const next = widgetCrd({ ...BASE, size: { ...INTEGER, maximum: 5 } }, { group });
    const [file, live] = [join(plane.folder, "new.json"), join(plane.folder, "snapshot")];
    writeFileSync(file, JSON.stringify(next));
    const fromSnapshot = async (options) => {
      await snapshot({ kubeconfig: plane.kubeconfig, outputFile: live, ...options });
      const report = await upgrade({ new: file, live });
      return [report.verdict, report.crds[0].impact.affectedCount, upgradeExitCode(report, ["affected"])];
    };
    expect(await fromSnapshot({ files: [file], customResources: true })).toEqual(["breaking", 1, 1]);
    expect(await fromSnapshot({ files: [file] })).toEqual(["breaking", 0, 2]);
    expect(await fromSnapshot({ namespace: "default" })).toEqual(["breaking", 1, 2]);
    expect((await against(next, { old: `kube://widgets.${group}` })).crds[0].impact.affectedCount).toBe(1);
    const forbidden = await against(next, { kubeconfig: plane.kubeconfigFor("limited") });
    expect(forbidden.crds).toMatchObject([{ change: "unchecked", reason: expect.stringContaining("forbidden") }]);
    expect(upgradeExitCode(forbidden)).toBe(2);
  });
});

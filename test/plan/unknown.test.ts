import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { diffExitCode } from "../../src/report/diff-report.js";
import { withMarks } from "../../src/tools/common/model/marks.js";
import { ownerLabels } from "../../src/tools/flux/model/owner.js";
import { ciphertext, configMap, encrypted, kustomization, secret, variable } from "./flux-support.js";
import { application, planOf } from "./repository.js";
import { hasTools, scratchFolder, writeFiles } from "./support.js";

const OWNER = kustomization({ postBuild: { substituteFrom: [{ kind: "Secret", name: "s" }] } });
const variables = (word) => encrypted(secret("s", { WORD: ciphertext(word), PORT: ciphertext("port", "int") }));
const settings = (host, tag = "1") => configMap("a", { url: `db://${variable("WORD")}@${host}`, tag });
const service = (ports) => ({ ...configMap("a"), data: undefined, kind: "Service", spec: { ports } });
const BASE = { "clusters/prod/apps.yaml": OWNER, "clusters/prod/s.yaml": variables("one") };

const entryOf = (report, name = "a") => report.resources.find((resource) => resource.name === name);
const outline = ({ changes }) => changes.map(({ path, before, after }) => [path, before, after]);

async function planned(base, head, options = {}) {
  const report = await planOf({ base: { ...BASE, ...base }, head }, { includeObjects: true, ...options });
  expect(JSON.stringify(report)).not.toMatch(/unknown-[0-9a-f]{10}|ENC\[|hunter2/);
  return report;
}

function against(object, fieldsV1) {
  const live = withMarks(object, ownerLabels(OWNER));
  const manager = "kustomize-controller";
  const managedFields = [{ manager, operation: "Apply", apiVersion: "v1", fieldsType: "FieldsV1", fieldsV1 }];
  const items = [{ ...live, metadata: { ...live.metadata, managedFields } }];
  const folder = scratchFolder();
  writeFiles(folder, { "live.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) });
  return { snapshots: { "": join(folder, "live.json") } };
}

describe.skipIf(!hasTools)("a value that is not known, without a cluster", () => {
  it("is masked, and an edit around it shows", async () => {
    const report = await planned({ "apps/a.yaml": settings("old") }, { "apps/a.yaml": settings("new") });
    expect(outline(entryOf(report))).toEqual([["data.url", "db://(unknown)@old", "db://(unknown)@new"]]);
  });

  it("changes where its ciphertext does", async () => {
    const report = await planned({ "apps/a.yaml": settings("db") }, { "clusters/prod/s.yaml": variables("two") });
    expect(outline(entryOf(report))).toEqual([["data.url", "db://(unknown)@db", "db://(unknown, changed)@db"]]);
  });

  it("is masked where only the base has it", async () => {
    const head = { "apps/a.yaml": configMap("a", { url: "db://db", tag: "1" }) };
    const report = await planned({ "apps/a.yaml": settings("db") }, head);
    expect(outline(entryOf(report))).toEqual([["data.url", "db://(unknown)@db", "db://db"]]);
  });

  it("is masked in an object that is created or deleted", async () => {
    const renamed = configMap("b", settings("db").data);
    const report = await planned({ "apps/a.yaml": settings("db") }, { "apps/a.yaml": renamed });
    expect(entryOf(report).live.data.url).toBe("db://(unknown)@db");
    expect(entryOf(report, "b").predicted.data.url).toBe("db://(unknown)@db");
  });

  it.each([false, true])("shows an edit to a Secret's encrypted data, with showSecrets %s", async (showSecrets) => {
    const stated = (text) => encrypted({ ...secret("a", undefined), data: { key: ciphertext(text) } });
    const report = await planned({ "apps/a.yaml": stated("one") }, { "apps/a.yaml": stated("two") }, { showSecrets });
    const values = showSecrets ? ["(unknown)", "(unknown, changed)"] : ["*** (before)", "*** (after)"];
    expect(outline(entryOf(report))).toEqual([["data.key", ...values]]);
  });

  it("is masked as a port, in the item's name too", async () => {
    const stated = (name) => service([{ name, port: variable("PORT") }]);
    const entry = entryOf(await planned({ "apps/a.yaml": stated("old") }, { "apps/a.yaml": stated("new") }));
    expect(outline(entry)).toEqual([['spec.ports[port="(unknown)",protocol=TCP].name', "old", "new"]]);
    expect(entry.predicted.spec.ports).toMatchObject([{ port: "(unknown)", targetPort: "(unknown)" }]);
    expect(JSON.stringify(entry.notes)).not.toContain("allocated");
  });

  it("is masked as the commit, in a hook too", async () => {
    const parameters = [{ name: "commit", value: "$ARGOCD_APP_REVISION_SHORT" }];
    const stated = (name) => configMap(name, { image: "web:{{ .Values.commit }}" });
    const base = {
      "apps/web.yaml": application("web", "web", {}, { helm: { parameters } }),
      "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
      "web/templates/a.yaml": stated("a"),
      "web/templates/hook.yaml": withMarks(stated("hook"), { annotations: { "argocd.argoproj.io/hook": "PreSync" } }),
    };
    const report = await planOf({ base, head: { "web/values.yaml": "other: 1\n" } });
    const expected = [["data.image", "web:(unknown)", "web:(unknown, changed)"]];
    expect([outline(entryOf(report)), outline(report.hooks[0])]).toEqual([expected, expected]);
  });
});

describe.skipIf(!hasTools)("a value that is not known, against a cluster", () => {
  const live = () =>
    against(configMap("a", { url: "db://hunter2@db", tag: "1" }), { "f:data": { "f:url": {}, "f:tag": {} } });
  const base = { "apps/a.yaml": settings("db") };

  it("leaves its object unchecked, which does not fail the plan", async () => {
    const report = await planned(base, { "apps/b.yaml": configMap("b") }, live());
    const reasons = [{ path: "data.url", message: expect.stringMatching(/was not compared.*SOPS/) }];
    expect(entryOf(report)).toMatchObject({ action: "unchecked", changes: [], reasons });
    expect(entryOf(report).origin).toBeUndefined();
    expect(diffExitCode(report)).toBe(1);
  });

  it("is no drift beside another change", async () => {
    const report = await planned(base, { "apps/a.yaml": settings("db", "2") }, live());
    expect(outline(entryOf(report))).toEqual([["data.tag", "1", "2"]]);
    expect(entryOf(report).notes).toMatchObject([{ kind: "unknown", path: "data.url" }]);
  });

  it("changes where its ciphertext does, without the live value", async () => {
    const report = await planned(base, { "clusters/prod/s.yaml": variables("two") }, live());
    expect(outline(entryOf(report))).toEqual([["data.url", "(unknown)", "db://(unknown)@db"]]);
  });

  it("is no drift as the key of a list item", async () => {
    const stored = service([{ port: 80, targetPort: 80, protocol: "TCP" }]);
    const families = { ipFamilies: ["IPv4"], ipFamilyPolicy: "SingleStack" };
    const spec = {
      ...stored.spec,
      ...families,
      type: "ClusterIP",
      sessionAffinity: "None",
      internalTrafficPolicy: "Cluster",
    };
    const fields = { "f:spec": { "f:ports": { 'k:{"port":80,"protocol":"TCP"}': { ".": {}, "f:port": {} } } } };
    const stated = { "apps/a.yaml": service([{ port: variable("PORT") }]) };
    const report = await planned(stated, { "apps/b.yaml": configMap("b") }, against({ ...stored, spec }, fields));
    expect(entryOf(report)).toMatchObject({ action: "unchecked", changes: [] });
  });
});

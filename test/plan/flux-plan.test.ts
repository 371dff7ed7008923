import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { withMarks } from "../../src/tools/common/model/marks.js";
import { ownerLabels } from "../../src/tools/flux/model/owner.js";
import { configMap, helmRelease, kustomization, secret, THIS_SOURCE, variable } from "./flux-support.js";
import { planOf } from "./repository.js";
import { hasTools, scratchFolder, writeFiles } from "./support.js";

function against(live, manager) {
  const fieldsV1 = { "f:data": { "f:tag": {} } };
  const managedFields = [{ manager, operation: "Apply", apiVersion: "v1", fieldsType: "FieldsV1", fieldsV1 }];
  const items = [{ ...live, metadata: { ...live.metadata, managedFields } }];
  const folder = scratchFolder();
  writeFiles(folder, { "live.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) });
  return { includeObjects: true, snapshots: { "": join(folder, "live.json") } };
}

const entryOf = (report, name) => report.resources.find((resource) => resource.name === name);
const pathsOf = ({ changes }) => changes.map(({ path }) => path);

describe.skipIf(!hasTools)("a plan for Flux", () => {
  it("predicts a Kustomization that the cluster lacks, without building twice", async () => {
    const owner = kustomization({ namePrefix: "x-", postBuild: { substitute: { A: "b" } } });
    const stated = (tag) => configMap("a", { tag, escaped: `$${variable("A")}` });
    const live = withMarks(configMap("x-a", { tag: "1", escaped: variable("A") }), ownerLabels(owner));
    const change = {
      base: { "clusters/prod/apps.yaml": owner, "apps/a.yaml": stated("1") },
      head: { "apps/a.yaml": stated("2"), "apps/b.yaml": configMap("b") },
    };
    const report = await planOf(change, against(live, "kustomize-controller"));
    expect(pathsOf(entryOf(report, "x-a"))).toEqual(["data.tag"]);
    expect(entryOf(report, "x-b").action).toBe("create");
    expect(JSON.stringify(entryOf(report, "x-b"))).toContain("kustomize.toolkit.fluxcd.io/name");
  });

  it("predicts a HelmRelease whose post-renderers have run", async () => {
    const patch = JSON.stringify([{ op: "add", path: "/data/patched", value: "yes" }]);
    const release = (tag) =>
      helmRelease({
        chart: { spec: { chart: "web", sourceRef: THIS_SOURCE } },
        values: { tag },
        postRenderers: [{ kustomize: { patches: [{ target: { kind: "ConfigMap" }, patch }] } }],
      });
    const live = withMarks(configMap("a", { tag: "one", patched: "yes" }), ownerLabels(release("")), {
      labels: { "app.kubernetes.io/managed-by": "Helm" },
      annotations: { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "flux-system" },
    });
    const base = {
      "clusters/prod/apps.yaml": kustomization(),
      "apps/web.yaml": release("one"),
      "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
      "web/templates/a.yaml": configMap("a", { tag: "{{ .Values.tag }}" }),
    };
    const report = await planOf({ base, head: { "apps/web.yaml": release("two") } }, against(live, "helm-controller"));
    expect(entryOf(report, "a").action).toBe("update");
    expect(pathsOf(entryOf(report, "a"))).toEqual(["data.tag"]);
  });

  it("shows which object a Secret's new value reaches, and not the value", async () => {
    const base = {
      "clusters/prod/apps.yaml": kustomization({ postBuild: { substituteFrom: [{ kind: "Secret", name: "s" }] } }),
      "clusters/prod/s.yaml": secret("s", { WORD: "hunter2" }),
      "apps/a.yaml": configMap("a", { url: `db://${variable("WORD")}@db` }),
    };
    const report = await planOf(
      { base, head: { "clusters/prod/s.yaml": secret("s", { WORD: "hunter3" }) } },
      { includeObjects: true },
    );
    expect(entryOf(report, "a").action).not.toBe("unchanged");
    expect(JSON.stringify(report)).not.toContain("hunter");
  });
});

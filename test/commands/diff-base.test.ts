import { expect, it } from "vitest";
import { stringifyJson } from "../../src/object/json-text.js";
import { workspace } from "../cli/run.js";
import { scenario } from "../support/offline.js";
import { widget, widgetCrd } from "../support/widgets.js";

const COMMIT = "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base";
const configMap = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata: {a: b}\n`;
const secret = (value) => `apiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData: {key: ${value}}\n`;
const WEB = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: "web:1", resources: {requests: {cpu: 1000m}}, env: [{name: DEBUG, value: "1"}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {ports: [{port: 80}]}
`;

it("compares two revisions through the model where there is no cluster", async () => {
  const { shell } = workspace({
    "app/web.yaml": WEB,
    "app/old.yaml": configMap("old"),
    "app/secret.yaml": secret("hunter2"),
    "app/thing.yaml": "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec: {size: 1}\n",
  });
  const edit = `sed -i 's/1000m/"1"/; s/, env: .*]//; s/port: 80/port: 81/; s/size: 1/size: 2/; s/hunter2/hunter3/' app/*.yaml && rm app/old.yaml`;
  const { code, stdout } = await shell(`${COMMIT} && ${edit} && "$CLI" diff app --base HEAD -o json`);
  const { against, resources, warnings } = JSON.parse(stdout);

  expect([code, against]).toEqual([1, { type: "revision", name: "HEAD" }]);
  expect(resources.map(({ kind, action, changes }) => [kind, action, ...changes.map(({ path }) => path)])).toEqual([
    ["Secret", "update", "data.key"],
    ["Thing", "update", "spec.size"],
    ["Deployment", "update", "spec.template.spec.containers[name=web].env"],
    ["Service", "update", "spec.ports[port=80,protocol=TCP]", "spec.ports[port=81,protocol=TCP]"],
    ["ConfigMap", "delete"],
  ]);
  expect(warnings).toEqual([expect.stringContaining("no CRD for Thing")]);
  expect(stdout).not.toMatch(/hunter|aHVudGVy/);
});

it("sees without a cluster that an edit needs a recreate, and that no edit is no change", async () => {
  const { shell } = workspace({ "app/web.yaml": WEB });
  expect((await shell(`${COMMIT} && "$CLI" diff app --base HEAD`)).code).toBe(0);
  expect((await shell(`sed -i 's/app: web/app: shop/' app/web.yaml && "$CLI" diff app --base HEAD`)).stdout).toContain(
    "1 to recreate",
  );
});

it("goes by the tool's hooks, namespaces and policy without a cluster", async () => {
  const marked = (name, more) => configMap(`${name}, ${more}`);
  const hook = marked("hook", "annotations: {helm.sh/hook: test}");
  const { shell } = workspace({
    "app/hooks.yaml": `${hook}---\n${hook}`,
    "app/kept.yaml": marked("kept", "annotations: {helm.sh/resource-policy: keep}"),
    "app/far.yaml": marked("far", "namespace: kube-system"),
  });
  const edit = "sed -i 's/a: b/a: c/' app/*.yaml && rm app/kept.yaml";
  const { stdout } = await shell(`${COMMIT} && ${edit} && "$CLI" diff app --release web -n shop --base HEAD -o json`);
  const { resources, skipped } = JSON.parse(stdout);
  expect(resources.map(({ name, action }) => `${name} ${action}`)).toEqual(["far update", "kept unchanged"]);
  expect(skipped).toHaveLength(2);
});

it("tells what a change does from the drift that was there", async () => {
  const { live, desired } = scenario("drift--image-edited");
  const { shell } = workspace({
    "app/web.yaml": desired,
    "live.json": stringifyJson({ apiVersion: "v1", kind: "List", items: live }),
  });
  const diff = '"$CLI" diff app --base HEAD --live live.json';
  expect(JSON.parse((await shell(`${COMMIT} && ${diff} -o json`)).stdout).resources).toMatchObject([
    { origin: "drift" },
  ]);

  await shell(
    `sed -i '0,/^spec:/s//spec:\\n  minReadySeconds: 7/' app/web.yaml && printf '${configMap("new")}' > app/new.yaml`,
  );
  const { resources } = JSON.parse((await shell(`${diff} -o json`)).stdout);
  expect(resources).toMatchObject([
    { action: "create", origin: "change" },
    { origin: "change", changes: [{ path: "spec.minReadySeconds", origin: "change" }, { origin: "drift" }] },
  ]);
  expect((await shell(diff)).stdout).toMatch(
    /hotfix → 1 {2}\(1 workload, from drift\)\n\nThis change:\n.*minReadySeconds.*\nDrift, which HEAD would undo too:\n.*image/s,
  );
});

it("does not know the fate of a live object that has left a source without an owner", async () => {
  const stored = (name) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name, namespace: "default" },
    data: { a: "b" },
  });
  const { shell, run } = workspace({
    "app/kept.yaml": configMap("kept"),
    "app/left.yaml": configMap("left"),
    "app/never-applied.yaml": configMap("never-applied"),
    "live.json": stringifyJson({ apiVersion: "v1", kind: "List", items: ["kept", "left"].map(stored) }),
  });
  await shell(`${COMMIT} && rm app/left.yaml app/never-applied.yaml`);
  const { resources } = JSON.parse((await run("diff app --base HEAD --live live.json -o json")).stdout);
  expect(resources).toMatchObject([
    { name: "kept" },
    {
      name: "left",
      action: "unchanged",
      notes: [{ kind: "unknown", message: expect.stringContaining("name its owner") }],
    },
  ]);
});

it("names a revision that does not exist", async () => {
  const { code, stderr } = await workspace({ "app/web.yaml": WEB }).shell(
    `${COMMIT} && "$CLI" diff app --base nowhere`,
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining("nowhere")]);
});

it.each(["", "--live none.json"])("lets a source see the CRD and the namespace before it: --base %s", async (flags) => {
  const sources = ["crd", "namespace", "widget"].map((name) => ({ name, files: `${name}.json` }));
  const { shell } = workspace({
    "kubedelta.yaml": JSON.stringify({ version: 1, sources }),
    "crd.json": JSON.stringify(widgetCrd({ size: { type: "integer", maximum: 5 } })),
    "namespace.json": JSON.stringify({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } }),
    "widget.json": JSON.stringify({ ...widget("w", { size: 1 }), metadata: { name: "w", namespace: "shop" } }),
    "none.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [] }),
  });
  await shell(COMMIT);
  async function widgetWithSize(size) {
    const edit = `sed -i 's/"size":[0-9]/"size":${size}/' widget.json`;
    const { stdout } = await shell(`${edit} && "$CLI" diff --base HEAD ${flags} -o json`);
    return JSON.parse(stdout).resources.find(({ kind }) => kind === "Widget");
  }
  expect((await widgetWithSize(2)).action).toBe(flags ? "create" : "update");
  expect(await widgetWithSize(9)).toMatchObject({ action: "rejected", reasons: [{ path: "spec.size" }] });
});

it("exports the base revision once for many sources", async () => {
  const names = ["a", "b", "c", "d"];
  const { shell } = workspace({
    "kubedelta.yaml": JSON.stringify({ version: 1, sources: names.map((name) => ({ name, files: `${name}.yaml` })) }),
    ...Object.fromEntries(names.map((name) => [`${name}.yaml`, configMap(name)])),
  });
  const { code } = await shell(`${COMMIT} && GIT_TRACE="$PWD/trace" "$CLI" diff --base HEAD`);
  expect(code).toBe(0);
  expect((await shell("grep -c 'built-in: git.* checkout-index' trace")).stdout).toBe("1\n");
});

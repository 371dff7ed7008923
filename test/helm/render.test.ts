import { execFileSync, spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { diff, upgrade } from "../../src/index.js";
import { openLiveSource } from "../../src/live/open.js";
import { renderMarkdown } from "../../src/render/formats/markdown.js";
import { renderUpgradeText } from "../../src/render/upgrade/text.js";
import { findTool } from "../support/binaries.js";
import { readInput } from "../support/read-input.js";
import { crd, PASSWORD } from "./chart.js";
import { CHART_YAML, commitAll, configMap, enterFolder, writeFiles } from "./support.js";

const CHART = { chart: "chart", release: "web" };
const FILES = {
  "chart/Chart.yaml": CHART_YAML,
  "chart/values.yaml": "size: small\n",
  "chart/templates/web.yaml": configMap("web", '{size: "{{ .Values.size }}", upgrade: "{{ .Release.IsUpgrade }}"}'),
};
const dataOf = ({ manifests }) => manifests.find(({ object }) => object.metadata.name === "web").object.data;

const record = (revision: number, status: string, body: object | string) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: `sh.helm.release.v1.web.v${revision}`, namespace: "default", labels: { owner: "helm", status } },
  data: {
    release: btoa(
      gzipSync(typeof body === "string" ? body : JSON.stringify({ name: "web", ...body })).toString("base64"),
    ),
  },
});
function liveList(...items: object[]) {
  writeFiles({ "live.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) });
  return { open: () => openLiveSource({ live: "live.json" }) };
}

for (const tool of ["helm3", "helm4"] as const) {
  describe.skipIf(!findTool(tool))(`--chart with ${tool}`, () => {
    it("marks crds/ and hooks, and gives a line only where the file has it", async () => {
      enterFolder(findTool(tool), {
        ...FILES,
        "chart/templates/job.yaml":
          "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-, annotations: {helm.sh/hook: test}}\n",
        "chart/charts/sub/Chart.yaml": CHART_YAML.replace("shop", "sub"),
        "chart/charts/sub/crds/both.yaml": crd("example.com", "Widget") + crd("example.com", "Gadget"),
        "chart/templates/crds/hook.yaml": configMap(
          "{{ .Release.Name }}-hook",
          "{}",
          "annotations: {helm.sh/hook: test}",
        ),
      });
      const { manifests, problems, warnings } = await readInput(CHART);
      expect([problems, warnings]).toEqual([[], []]);
      expect(manifests.map(({ helmRole, location }) => [helmRole, location.file, location.line])).toEqual([
        ["crd", "chart/charts/sub/crds/both.yaml", 2],
        ["crd", "chart/charts/sub/crds/both.yaml", 22],
        [undefined, "chart/templates/web.yaml", undefined],
        ["hook", "chart/templates/crds/hook.yaml", undefined],
        ["hook", "chart/templates/job.yaml", 1],
      ]);
    });

    it("lets an install see the APIs of its own crds/, but not an upgrade", async () => {
      const template = configMap("web", `{has: {{ .Capabilities.APIVersions.Has "example.com/v1/Widget" }} }`);
      enterFolder(findTool(tool), {
        ...FILES,
        "chart/crds/widget.yaml": crd("example.com", "Widget"),
        "chart/templates/web.yaml": template,
      });
      expect(dataOf(await readInput(CHART, liveList())).has).toBe(true);
      expect(dataOf(await readInput(CHART, liveList(record(1, "deployed", {})))).has).toBe(false);
    });

    it("passes on names and values as they are", async () => {
      const files = Object.entries(FILES).map(([name, text]) => [`--${name}`, text]);
      enterFolder(findTool(tool), { ...Object.fromEntries(files), '-a, "b".yaml': "size: large\n" });
      const chart = { chart: "--chart", release: "web" };
      expect(dataOf(await readInput({ ...chart, values: ['-a, "b".yaml'] })).size).toBe("large");
      expect(dataOf(await readInput({ ...chart, setString: ["size=$(id) --debug"] })).size).toBe("$(id) --debug");
      execFileSync("mkfifo", ["pipe"]);
      spawn("sh", ["-c", "echo 'size: piped' > pipe"]);
      expect(dataOf(await readInput({ ...chart, values: ["pipe"] })).size).toBe("piped");
    });

    it("warns of lookup and of random values", async () => {
      const data = '{key: "{{ randAlpha 16 }}", seen: "{{ lookup "v1" "Secret" "a" "b" | len }}"}';
      enterFolder(findTool(tool), { ...FILES, "chart/templates/key.yaml": configMap("key", data) });
      expect((await readInput(CHART)).warnings).toEqual([
        expect.stringMatching(/random values.*: ConfigMap key\.$/),
        expect.stringMatching(/calls lookup.*: chart\/templates\/key\.yaml\.$/),
      ]);
    });

    it("follows a hook whose name is random", async () => {
      const hook = (name, image) =>
        `apiVersion: v1\nkind: Pod\nmetadata: {name: "${name}", annotations: {helm.sh/hook: test}}\n` +
        `spec: {containers: [{name: a, image: "${image}"}]}\n`;
      const random = "probe-{{ randAlpha 12 | lower }}";
      enterFolder(findTool(tool), {
        ...FILES,
        "chart/templates/same.yaml": hook(random, "a:1"),
        "chart/templates/edited.yaml": hook(random, "b:2"),
        "chart/templates/renamed.yaml": hook("new", "c:1"),
      });
      const recorded = { edited: hook("probe-x", "b:1"), same: hook("probe-y", "a:1"), renamed: hook("old", "c:1") };
      const hooks = Object.entries(recorded).map(([name, manifest]) => ({
        path: `shop/templates/${name}.yaml`,
        manifest,
      }));
      liveList(record(1, "deployed", { manifest: "", hooks }));
      const report = await diff({ ...CHART, live: "live.json" });
      expect(report.hooks.map(({ file, action, changes }) => [file, action, changes.at(-1)?.path]).sort()).toEqual([
        ["chart/templates/edited.yaml", "update", "spec.containers[name=a].image"],
        ["chart/templates/renamed.yaml", "create", "spec"],
        ["chart/templates/same.yaml", "unchanged", undefined],
        ["shop/templates/renamed.yaml", "delete", "spec"],
      ]);
    });

    it("reuses the release's values, and keeps them out of Helm's complaint", async () => {
      enterFolder(findTool(tool), { ...FILES, "blank.yaml": "# nothing\n" });
      const setting = liveList(record(1, "deployed", { config: { size: PASSWORD } }));
      expect(dataOf(await readInput({ ...CHART, values: ["blank.yaml"] }, setting))).toEqual({
        size: PASSWORD,
        upgrade: "true",
      });
      writeFiles({ "chart/templates/fail.yaml": '{{ fail (print "bad size " .Values.size) }}' });
      await expect(readInput(CHART, setting)).rejects.toThrow(
        /^cannot render chart: helm fails at .*fail\.yaml.* with "bad size "\. /,
      );
      writeFiles({ "secret.yaml": `size: ${PASSWORD}` });
      for (const given of [
        { values: ["secret.yaml"] },
        { set: [`size=${PASSWORD}`] },
        { set: [`size=a,${PASSWORD}`] },
      ]) {
        const message = await readInput({ ...CHART, ...given }).catch(String);
        expect(message).toContain("may quote a Secret");
        expect(message).not.toContain(PASSWORD);
      }
    });
  });
}

describe.skipIf(!findTool("helm4"))("--chart at a revision", () => {
  it("reads the chart and values of then, with today's ignored values and locked dependencies", async () => {
    enterFolder(findTool("helm4"), {
      ...FILES,
      ".gitignore": "*.tgz\nlocal.yaml\n",
      "chart/Chart.yaml": `${CHART_YAML}dependencies: [{name: sub, version: 1.0.0}]\n`,
      "sub/Chart.yaml": CHART_YAML.replace("shop", "sub"),
      "sub/templates/sub.yaml": configMap("sub", "{local: {{ .Values.local }} }"),
      "prod.yaml": "size: old\n",
      "local.yaml": "sub: {local: kept}\n",
    });
    execFileSync("helm", ["package", "sub", "--destination=chart/charts"]);
    commitAll();
    writeFiles({ "prod.yaml": "size: new\n", "added.yaml": "size: added\n", "next/Chart.yaml": CHART_YAML });
    const past = await readInput({ ...CHART, values: ["prod.yaml", "added.yaml", "local.yaml"] }, { revision: "HEAD" });
    expect(past.manifests.map(({ object, location }) => [location.file, object.data])).toEqual([
      ["shop/charts/sub/templates/sub.yaml", { local: "kept" }],
      ["git://HEAD?path=chart/templates/web.yaml", { size: "old", upgrade: "false" }],
    ]);
    expect((await readInput({ ...CHART, chart: "next" }, { revision: "HEAD" })).manifests).toEqual([]);
  });
});

it.skipIf(!findTool("helm4"))("gives `upgrade` the CRDs of a chart", async () => {
  enterFolder(findTool("helm4"), {
    ...FILES,
    "old.yaml": crd("example.com", "Widget", ", shape: {type: string}"),
    "chart/crds/widget.yaml": crd("example.com", "Widget"),
  });
  expect(await upgrade({ old: "old.yaml", new: CHART })).toMatchObject({
    new: "chart",
    verdict: "breaking",
    crds: [{ findings: [{ path: "spec.shape", file: "chart/crds/widget.yaml" }] }],
  });
});

it.skipIf(!findTool("helm4"))("says what applies the changed CRDs of crds/, and only those", async () => {
  const shape = ", shape: {type: string}";
  enterFolder(findTool("helm4"), {
    ...FILES,
    "old.yaml": ["Widget", "Gadget", "Gizmo"].map((kind) => crd("example.com", kind)).join("\n---\n"),
    "chart/crds/my widget.yaml": crd("example.com", "Widget", shape),
    "chart/crds/gizmo.yaml": crd("example.com", "Gizmo"),
    "chart/templates/gadget.yaml": crd("example.com", "Gadget", shape),
  });
  const apply = "kubectl apply --server-side --force-conflicts -f";
  const report = await upgrade({ old: "old.yaml", new: CHART });
  expect(report.leftByHelm).toEqual({ crds: ["widgets.example.com"], command: `${apply} 'chart/crds/my widget.yaml'` });
  for (const output of [[...renderUpgradeText(report)].join(""), renderMarkdown(report)]) {
    expect(output).toMatch(/helm upgrade does not apply crds\/.*my widget\.yaml/s);
  }

  execFileSync("helm", ["package", "chart", "--destination=packed"]);
  const chart = `packed/${readdirSync("packed")[0]}`;
  const packed = await upgrade({ old: "old.yaml", new: { ...CHART, chart } });
  expect(packed.leftByHelm.command).toBe(`helm show crds ${chart} | ${apply} -`);
});

describe("a release's records", () => {
  const manifest = (size: string) => `---\n# Source: shop/templates/web.yaml\n${configMap("web", `{size: ${size}}`)}`;

  it("are read from the deployed revision, and a pending one is reported", async () => {
    enterFolder(undefined);
    liveList(
      record(9, "superseded", { manifest: manifest("nine") }),
      record(10, "deployed", { manifest: manifest("ten") }),
      record(11, "pending-upgrade", { manifest: manifest("eleven") }),
    );
    const { resources, warnings } = await diff({ release: "web", live: "live.json", includeObjects: true });
    expect(resources).toMatchObject([{ file: "shop/templates/web.yaml", predicted: { data: { size: "ten" } } }]);
    expect(warnings).toContainEqual(
      expect.stringContaining("Revision 11 of Helm release default/web is pending-upgrade"),
    );
  });

  it.each([
    ["is damaged", record(1, "deployed", `{"config": ${PASSWORD}`)],
    ["cannot be read", record(1, "deployed", { manifest: `key: [${PASSWORD}` })],
    ["there is no Helm release default/web", record(1, "uninstalled", { manifest: manifest("one") })],
  ])("say %s, and quote nothing", async (message, secret) => {
    enterFolder(undefined);
    const error = await readInput({ release: "web" }, liveList(secret)).catch(String);
    expect(error).toContain(message);
    expect(error).not.toContain(PASSWORD);
  });
});

it.each([
  [{ chart: "chart" }, "--chart needs --release"],
  [{ files: ["a.yaml"], set: ["a=b"] }, "only work with --chart"],
  [{ chart: "chart", release: "--debug" }, "--release must be"],
  [{ ...CHART, chart: "typo" }, "cannot render typo: no such file"],
  [{ release: "web" }, "there is no cluster"],
  [CHART, "cannot render chart: helm is not on PATH. Install it: https://helm.sh/docs/intro/install/"],
])("refuses %j", async (options, message) => {
  vi.stubEnv("PATH", enterFolder(undefined, FILES));
  await expect(readInput(options)).rejects.toThrow(message);
});

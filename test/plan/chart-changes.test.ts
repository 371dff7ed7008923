import { describe, expect, it } from "vitest";
import { helmRelease, kustomization, THIS_SOURCE } from "./flux-support.js";
import { actions, failed, planOf } from "./repository.js";
import { hasTools } from "./support.js";

const release = (tag, spec = {}) =>
  helmRelease({ chart: { spec: { chart: "web", sourceRef: THIS_SOURCE } }, values: { tag }, ...spec });
const configMap = (name, value) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata:\n  a: ${value}\n`;
const repository = (template) => ({
  "clusters/prod/apps.yaml": kustomization(),
  "apps/web.yaml": release("one"),
  "web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "web/templates/a.yaml": template,
});
const drawing = (call) => configMap("a", `{{ ${call} | quote }}`);
const NEW_TAG = { "apps/web.yaml": release("two") };

describe.skipIf(!hasTools)("a random value", () => {
  const certificate = (name) => `(genSelfSignedCert "a" nil (list "${name}") 365).Cert`;

  it.each([
    ["randAlphaNum 8", "randAlphaNum 32"],
    [certificate("old.test"), certificate("new.test")],
    [`${certificate("old.test")} | b64enc`, `${certificate("new.test")} | b64enc`],
    ['genPrivateKey "ecdsa"', 'genPrivateKey "ed25519"'],
  ])("changes from %s to %s", async (before, after) => {
    const head = { "web/templates/a.yaml": drawing(after) };
    expect(actions(await planOf({ base: repository(drawing(before)), head }))).toEqual(["prod: update a"]);
  });

  it.each([
    ["randInt 0 1000000", "randInt 0 5000000"],
    ['bcrypt "one"', 'bcrypt "two"'],
  ])("is noted as not checked from %s to %s", async (before, after) => {
    const head = { "web/templates/a.yaml": drawing(after) };
    const { resources } = await planOf({ base: repository(drawing(before)), head });
    expect(resources).toMatchObject([{ name: "a", notes: [{ kind: "unknown", path: "data.a" }] }]);
  });

  it("is unchanged where only chance differs", async () => {
    const calls = ["randAlphaNum 20", `${certificate("a.test")} | b64enc`, 'print "n" (randInt 0 1000000)'];
    const template = calls.map((call, index) => configMap(`a${index}`, `{{ ${call} | quote }}`)).join("---\n");
    const report = await planOf({ base: repository(template), head: NEW_TAG });
    expect(report.resources.filter(({ kind }) => kind === "ConfigMap")).toEqual([]);
  });
});

describe.skipIf(!hasTools)("a HelmRelease", () => {
  const BY_ACTION = configMap('{{ ternary "upgrade" "install" .Release.IsUpgrade }}', "{{ .Values.tag }}");

  it("is upgraded when the base has it", async () => {
    expect(actions(await planOf({ base: repository(BY_ACTION), head: NEW_TAG }))).toEqual(["prod: update upgrade"]);
  });

  it("keeps its crds/ in an upgrade", async () => {
    const head = { "web/crds/b.yaml": configMap("b", "x") };
    expect(actions(await planOf({ base: repository(BY_ACTION), head }))).toEqual(["prod: create b"]);
  });

  it("is installed when it is new", async () => {
    const base = { ...repository(BY_ACTION), "apps/web.yaml": configMap("other", "x") };
    const head = { "apps/new.yaml": release("one") };
    expect(actions(await planOf({ base, head }))).toEqual(["prod: create install"]);
  });

  it("is installed when its release gets another name", async () => {
    const head = { "apps/web.yaml": release("one", { releaseName: "other" }) };
    const report = await planOf({ base: repository(BY_ACTION), head });
    expect(actions(report)).toEqual(["prod: create install", "prod: delete upgrade"]);
  });

  it("is rendered as an install when its upgrade needs what lookup would find", async () => {
    const guard = '{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" "a" "b")) }}{{ fail "lost" }}{{ end }}\n';
    const report = await planOf({ base: repository(guard + BY_ACTION), head: NEW_TAG });
    expect(actions(report)).toEqual(["prod: update install"]);
    expect(report.warnings.join()).toContain("web is rendered as an install");
  });

  it("fails when its chart refuses any upgrade", async () => {
    const guard = '{{ if .Release.IsUpgrade }}{{ fail "never" }}{{ end }}\n';
    expect(failed(await planOf({ base: repository(guard + BY_ACTION), head: NEW_TAG }))).toEqual(["web"]);
  });
});

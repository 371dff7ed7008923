import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { REVIEW_FORMATS } from "../../src/cli/formats.js";
import { workspace } from "../cli/run.js";
import { CHART_YAML, enterFolder } from "../helm/support.js";
import { findTool } from "../support/binaries.js";
import { readInput } from "../support/read-input.js";

const MARKER = "Zq7marker";
const base64 = (text) => Buffer.from(text).toString("base64");
const digest = (text, algorithm = "sha256", encoding: "hex" | "base64" = "hex") =>
  createHash(algorithm).update(text).digest(encoding);
const list = (...items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });

function expectNoMarker(text: string) {
  for (const spelling of [MARKER, MARKER.slice(0, 5), MARKER.toUpperCase(), base64(MARKER)])
    expect(text).not.toContain(spelling);
}

const template = (text) => ({ "chart/Chart.yaml": CHART_YAML, "chart/templates/s.yaml": text });
const SET = { set: [`password=${MARKER}`] };
const failing = (expression) => template(`{{ fail (printf "bad password %s" (${expression})) }}`);
const RAISED = 'at chart/templates/s.yaml:1:3: the chart calls fail or required with "bad password %s"';

const HELM_ROUTES = [
  ["an alias", template("a: *{{ .Values.password }}"), SET, "output of chart/templates/s.yaml: malformed YAML"],
  ["fail", failing(".Values.password"), SET, RAISED],
  ["base64", failing("b64enc .Values.password"), SET, RAISED],
  ["a part", failing("trunc 5 .Values.password"), SET, RAISED],
  ["upper case", failing("upper .Values.password"), SET, RAISED],
  ["a default", { ...failing(".Values.password"), "chart/values.yaml": `password: ${MARKER}` }, {}, RAISED],
  ["a file", { ...failing('.Files.Get "key"'), "chart/key": MARKER }, {}, RAISED],
  ["tpl", template("{{ tpl .Values.password . }}"), { setString: [`password=a{{ ${MARKER} }}`] }, "s.yaml:1:3"],
  ["range", template("{{ range .Values.password }}{{ end }}"), SET, "range gets neither a list nor a map"],
  ["a comma", template(""), { set: [`password=a,${MARKER}`] }, "Write a comma in a value as"],
  ["bad values", { ...template(""), "v.yaml": `a: *${MARKER}` }, { values: ["v.yaml"] }, "at v.yaml: malformed YAML"],
  [
    "the schema",
    { ...template(""), "chart/values.schema.json": '{"properties": {"password": {"pattern": "^a$"}}}' },
    SET,
    "/password: does not match its pattern",
  ],
] as const;

describe.each(["helm3", "helm4"] as const)("a failure of %s", (tool) => {
  const test = it.skipIf(!findTool(tool));
  const CHART = { chart: "chart", release: "shop" };

  test.each(HELM_ROUTES)("keeps a value to itself: %s", async (_, files, options, expected) => {
    enterFolder(findTool(tool), files);
    const message = String(await readInput({ ...CHART, ...options }).catch(String));
    expect(message).toContain(expected);
    expect(message).toContain("helm template shop chart");
    expectNoMarker(message);
    const whole = String(await readInput({ ...CHART, ...options, showSecrets: true }).catch(String));
    expect(() => expectNoMarker(whole)).toThrow();
  });

  test("keeps the values of a UTF-16 file to itself", async () => {
    enterFolder(findTool(tool), failing(".Values.password"));
    writeFileSync("v.yaml", Buffer.from(`\ufeffpassword: ${MARKER}\n`, "utf16le").swap16());
    const message = String(await readInput({ ...CHART, values: ["v.yaml"] }).catch(String));
    expect(message).toContain(RAISED);
    expectNoMarker(message);
  });

  test.each([
    ["{{ .Values.image.tag }}", "s.yaml:1:10: a value is read from a map that is not set (.Values.image.tag)"],
    ["\n{{ nope }}", "s.yaml:2: a function is not defined (nope)"],
    ['{{ include "shop.name" . }}', "an included template is not defined (shop.name)"],
    ['{{ required "set the host" .Values.host }}', 'required with "set the host"'],
    ["a: b\nc: d: e", "line 2 of the output of chart/templates/s.yaml: malformed YAML: bad indentation"],
  ])("still says what is wrong with %j", async (text, expected) => {
    enterFolder(findTool(tool), template(text));
    await expect(readInput(CHART)).rejects.toThrow(expected);
  });
});

const generator = (fields) => ({ "k/kustomization.yaml": `secretGenerator: [{name: a, ${fields}}]` });
const resource = (text) => ({
  "k/kustomization.yaml": "resources: [../base]",
  "base/kustomization.yaml": "resources: [s.yaml]",
  "base/s.yaml": text,
});

describe.skipIf(!findTool("kustomize"))("a failure of kustomize", () => {
  it.each([
    ["a literal", generator(`literals: ["p:${MARKER}"]`), "at k/kustomization.yaml: a generator has a literal"],
    ["a repeated key", generator(`literals: [p=${MARKER}, p=${MARKER}]`), "a generator repeats a key"],
    ["a literal under files", generator(`files: [p=${MARKER}]`), "at k/kustomization.yaml: no such file"],
    ["a missing env file", generator(`literals: [p=${MARKER}], envs: [a.env]`), "at k/a.env: no such file"],
    ["an alias", resource(`a: *${MARKER}`), "at base/s.yaml: malformed YAML"],
    ["a bad line", resource(`a: b\nc: ${MARKER}: d`), "at base/s.yaml:2: malformed YAML"],
    ["a nameless Secret", resource(`apiVersion: v1\nkind: Secret\nstringData: {p: ${MARKER}}`), "at base/s.yaml: an"],
    ["a patch", { "k/kustomization.yaml": `patches: [{patch: "stringData: {p: ${MARKER}}"}]` }, "a patch is neither"],
  ])("keeps a value to itself: %s", async (_, files, expected) => {
    enterFolder(findTool("kustomize"), files);
    const message = String(await readInput({ kustomize: ["k"] }).catch(String));
    expect(message).toContain(expected);
    expectNoMarker(message);
  });

  it("keeps the lines of an env file to itself", async () => {
    enterFolder(findTool("kustomize"), generator("envs: [a.env]"));
    writeFileSync("k/a.env", Buffer.from(`p=${MARKER}\xff`, "latin1"));
    const message = String(await readInput({ kustomize: ["k"] }).catch(String));
    expect(message).toContain("env file is not UTF-8");
    expectNoMarker(message);
  });
});

describe.skipIf(!findTool("kustomize") || !findTool("helm4"))("every command that renders", () => {
  it.each(["diff --live live.json", "diff --live live.json -o json", "lint", "lint -o sarif"])(
    "%s keeps a failure's values to itself",
    async (command) => {
      vi.stubEnv("PATH", [findTool("helm4"), findTool("kustomize"), process.env.PATH].join(delimiter));
      onTestFinished(() => void vi.unstubAllEnvs());
      const files = { ...failing(".Values.password"), ...generator(`literals: [${MARKER}]`), "live.json": list() };
      const { run } = workspace(files);
      for (const source of ["-k k", `--chart chart --release shop --set password=${MARKER}`]) {
        const { code, stdout, stderr } = await run(`${command} ${source}`);
        expect(code).toBe(2);
        expect(stderr).toContain("may quote a Secret");
        expectNoMarker(stdout + stderr);
        if (command.startsWith("diff"))
          expect((await run(`${command} ${source} --show-secrets`)).stderr).toContain(MARKER);
      }
    },
  );
});

/** Every place that a password or its digest is planted in, and the texts that must not be printed. */
function planted(password: string) {
  const digests = {
    annotation: digest(password),
    short: digest(`${password}1`).slice(0, 10),
    label: digest(`${password}2`, "md5"),
    base64: digest(`${password}3`, "sha256", "base64"),
    env: digest(`${password}4`, "sha1"),
    custom: digest(`${password}5`),
    refused: digest(`${password}6`, "md5"),
  };
  const container = { name: "web", image: "web", env: [{ name: "RELOAD", value: digests.env }] };
  const pod = {
    metadata: {
      labels: { app: "web", state: digests.label },
      annotations: { "checksum/secret": digests.annotation, "db-hash": digests.short, other: digests.base64 },
    },
    spec: { containers: [container] },
  };
  const object = (apiVersion, kind, name, rest) => ({
    apiVersion,
    kind,
    metadata: { name, namespace: "default" },
    ...rest,
  });
  const deployment = (name, template = pod, matchLabels: object = { app: "web" }) =>
    object("apps/v1", "Deployment", name, { spec: { selector: { matchLabels }, template } });
  const objects = [
    deployment("web"),
    deployment("selected", pod, { state: digests.label }),
    object("batch/v1", "CronJob", "nightly", {
      spec: {
        schedule: "0 0 * * *",
        jobTemplate: { spec: { template: { ...pod, spec: { ...pod.spec, restartPolicy: "Never" } } } },
      },
    }),
    object("example.com/v1", "Database", "db", {
      spec: { podAnnotations: { "checksum/auth": digests.custom }, pods: [pod] },
    }),
    object("v1", "Secret", "login", { data: { password: base64(password) } }),
  ];
  const added = [deployment("new"), deployment("refused", pod, { state: `${digests.refused}-` })];
  return { objects, added, hidden: [password, base64(password), ...Object.values(digests)] };
}

const DATABASES = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "databases.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Database", plural: "databases" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

describe("a password and its digests", () => {
  const [before, after] = [planted("hunter1"), planted("hunter2")];
  const applied = (object) => {
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(object) };
    return { ...object, metadata: { ...object.metadata, labels: { set: "shop" }, annotations } };
  };
  const labelled = (object) => ({ ...object, metadata: { ...object.metadata, labels: { set: "shop" } } });
  const gone = { ...before.objects[0], metadata: { name: "gone", namespace: "default" } };
  const FILES = {
    "live.json": list(DATABASES, ...[...before.objects, gone].map(applied)),
    "new.json": list(...[...after.objects, ...after.added].map(labelled)),
  };
  const DIFF = "diff new.json --live live.json --explain --include-objects --prune -l set=shop";
  const leaksIn = (text) => [...before.hidden, ...after.hidden].filter((secret) => text.includes(secret));

  it.each(["text", "unified", ...REVIEW_FORMATS])("are in no report as %s", async (format) => {
    const { run, cwd } = workspace(FILES);
    writeFileSync(join(cwd, "report.json"), (await run(`${DIFF} -o json`)).stdout);
    const linting = format === "unified" ? [] : ["lint new.json"];
    for (const command of [DIFF, "render report.json", ...linting]) {
      const { stdout, stderr } = await run(`${command} -o ${format}`);
      if (!linting.includes(command)) expect(stdout).toContain("refused");
      expect(leaksIn(stdout + stderr)).toEqual([]);
    }
  });

  it("still show as changed", async () => {
    const { run } = workspace(FILES);
    const { resources } = JSON.parse((await run(`${DIFF} -o json`)).stdout);
    expect(Object.fromEntries(resources.map(({ name, action }) => [name, action]))).toMatchObject({
      web: "update",
      nightly: "update",
      db: "update",
      selected: "recreate",
      new: "create",
      refused: "rejected",
      gone: "delete",
    });
    const masked = { op: "change", before: "*** (before)", after: "*** (after)", sensitive: true };
    expect(resources[0].changes).toMatchObject(Array(5).fill(masked));
    expect((await run(`${DIFF} -o unified`)).stdout).toMatch(/^\+ +checksum\/secret: .\*\*\* \(after\)/m);
  });

  it("are not quoted by a rule that refuses them", async () => {
    const podAnnotations = {
      type: "object",
      additionalProperties: { type: "string" },
      "x-kubernetes-validations": [{ rule: "size(self) == 0", messageExpression: "self['checksum/auth']" }],
    };
    const spec = { type: "object", properties: { podAnnotations }, "x-kubernetes-preserve-unknown-fields": true };
    const crd = structuredClone(DATABASES);
    Object.assign(crd.spec.versions[0].schema.openAPIV3Schema, { properties: { spec } });
    const { run } = workspace({ "live.json": list(crd), "new.json": list(after.objects[3]) });
    expect(leaksIn((await run("diff new.json --live live.json --show-secrets")).stdout)).toHaveLength(1);
    expect(leaksIn((await run("diff new.json --live live.json")).stdout)).toEqual([]);
  });

  it("are shown with --show-secrets", async () => {
    const { stdout } = await workspace(FILES).run(`${DIFF} -o json --show-secrets`);
    expect(leaksIn(stdout)).toEqual(expect.arrayContaining(after.hidden.slice(1)));
  });
});

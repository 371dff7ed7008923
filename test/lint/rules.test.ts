import { expect, it } from "vitest";
import { lint } from "../../src/commands/lint/lint.js";
import { renderArgoCdRules, renderFluxRules } from "../../src/render/lint/ignore-rules.js";
import { LINT_RULES, lintExitCode } from "../../src/report/lint-report.js";
import { parseYaml } from "../../src/yaml/parse.js";
import { filter } from "./filter.js";

const pod = (container: string, rest = "") =>
  `apiVersion: v1\nkind: Pod\nmetadata: {name: web.a, namespace: shop}\nspec:\n  containers:\n  - {name: web, image: web, ${container}}\n${rest}`;
const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
              colour: {type: string}
              note: {type: string, nullable: true}
              tags: {type: array, items: {type: string}, x-kubernetes-list-type: set, default: []}
`;
const widget = (spec: string) => `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: ${spec}\n`;
const configMap = (rest: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n${rest}`;
const reportOn = (text: string) => lint({ objects: [parseYaml(text)] });
const WEB = "spec.containers[name=web]";

const CASES = [
  ["erased-value", pod("args: []"), `${WEB}.args`, true],
  ["erased-value", `${CRD}  preserveUnknownFields: false\n`, "spec.preserveUnknownFields", true],
  ["erased-value", `${widget("{colour: null}")}---\n${CRD}`, "spec.colour", true],
  ["erased-value", `${widget("{size: null}")}---\n${CRD}`, "spec.size", false],
  ["defaulted-value", pod('imagePullPolicy: ""'), `${WEB}.imagePullPolicy`, true],
  ["defaulted-value", configMap("data: {a: null}"), "data.a", false],
  ["respelled-value", pod("resources: {limits: {cpu: 1000m}}"), `${WEB}.resources.limits.cpu`, true],
  ["ignored-status", pod("", "status: {phase: Running}"), "status", true],
  ["server-metadata", configMap("  creationTimestamp: null"), "metadata.creationTimestamp", true],
  ["ineffective-value", pod("", "  serviceAccount: a\n  serviceAccountName: b"), "spec.serviceAccount", false],
  ["unknown-field", pod("arg: []"), `${WEB}.arg`, false],
  ["unknown-field", `${CRD}---\n${widget("{color: red}")}`, "spec.color", false],
  ["unreadable-value", configMap("data: {a: 0}"), "data.a", false],
  ["duplicate-key", pod("env: [{name: A}, {name: A}]"), `${WEB}.env[1]`, false],
  ["duplicate-key", `${CRD}---\n${widget("{tags: [a, a]}")}`, "spec.tags[1]", false],
] as const;

it.each(CASES.map(([rule, text, path, fixable]) => ({ rule, text, path, fixable })))(
  "finds $rule at $path",
  async ({ text, ...expected }) => {
    const { fixed, findings } = await filter(text);
    expect([...fixed, ...findings]).toMatchObject([expected]);
  },
);

it("has a case for each rule", () => {
  expect(new Set(CASES.map(([rule]) => rule))).toEqual(new Set(Object.keys(LINT_RULES)));
});

it.each([
  pod("securityContext: {privileged: false, runAsUser: 0}", "  volumes: [{name: v, emptyDir: {}}]"),
  pod("ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"),
  `${CRD}---\n${widget('{size: 0, colour: "", note: null, tags: []}')}`,
  "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: b, c: ''}",
])("leaves alone what the server keeps: %#", async (text) => {
  expect(await filter(text)).toMatchObject({ text, findings: [], fixed: [], unchecked: [], errors: [] });
});

it.each([
  ["replicas", "apiVersion: v1\nkind: ReplicationController\nmetadata: {name: r}\nspec: {replicas: null}"],
  ["would refuse", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: patch}\nspec: {paused: false}"],
  ["SOPS", configMap("  labels: {}\nsops: {mac: x}")],
])("does not fix, and says why: %s", async (why, text) => {
  const result = await filter(text);
  expect(result.text).toBe(text);
  expect(result.findings[0].whyNotFixable).toContain(why);
});

it("quotes no value of a Secret", async () => {
  const { fixed, findings } = await filter(`apiVersion: v1
kind: Secret
metadata: {name: s}
data: {a: "aHVudGVy\\nMg==", b: aHVudGVyMw==, c: null}
stringData: {b: hunter4, c: hunter5}
strngData: {d: hunter6}
---
{apiVersion: v1, kind: Secret, metadata: {name: t}, data: {e: hunter7!}}`);
  expect([...fixed, ...findings].map(({ path }) => path).sort()).toEqual([
    "data.a",
    "data.b",
    "data.c",
    "data.e",
    "strngData",
  ]);
  expect(JSON.stringify([fixed, findings])).not.toMatch(/hunter|aHVudGVy/);
});

it("keeps a fingerprint when the finding moves, and gives each place its own", async () => {
  const prints = async (text: string) => (await filter(text)).fixed.map(({ fingerprint }) => fingerprint);
  const text = pod("args: [], command: []");
  expect(await prints(`# moved\n${text.replace("  - ", "  - {name: a, image: a}\n  - ")}`)).toEqual(await prints(text));
  expect(new Set([...(await prints(text)), ...(await prints(text.replace("shop", "other")))]).size).toBe(4);
});

it("does not pass a kind without a schema unless told to", async () => {
  const report = await reportOn(widget("{}"));
  expect(report).toMatchObject({ checked: 0, unchecked: [{ kind: "Widget", name: "w", cause: "no-schema" }] });
  expect([lintExitCode(report), lintExitCode(report, { ignoreMissingSchemas: true })]).toEqual([2, 0]);
});

it("writes ignore rules for the phantoms of one object, and none for its errors", async () => {
  const report = await reportOn(pod("resources: {limits: {example.com/gpu: 1}}, arg: []", "  hostPID: false"));
  expect(parseYaml(renderArgoCdRules(report)).spec.ignoreDifferences).toEqual([
    {
      kind: "Pod",
      name: "web.a",
      namespace: "shop",
      jsonPointers: ["/spec/hostPID"],
      jqPathExpressions: ['.spec.containers[]? | select(.name == "web").resources.limits["example.com/gpu"]'],
    },
  ]);
  expect(parseYaml(renderFluxRules(report)).spec.ignore).toEqual([
    {
      paths: ["/spec/containers/0/resources/limits/example.com~1gpu", "/spec/hostPID"],
      target: { version: "v1", kind: "Pod", name: "web\\.a", namespace: "shop" },
    },
  ]);
});

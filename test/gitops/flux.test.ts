import { describe, expect, it } from "vitest";
import { withValue } from "../../src/object/json.js";
import { substituted } from "../../src/tools/flux/model/substitute.js";
import { diffAgainst } from "../support/offline.js";
import {
  actionsOf,
  annotated,
  configMap,
  deployment,
  freeFormCrd,
  helmRelease,
  kustomization,
  labelled,
  owned,
  pathsOf,
} from "./objects.js";

const policy = (object, name, value) => annotated(object, { [`kustomize.toolkit.fluxcd.io/${name}`]: value });
const variable = (text) => `$\{${text}}`;
const entry = (manager, operation, keys) => ({
  manager,
  operation,
  apiVersion: "v1",
  fieldsV1: { "f:data": Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
});
/** Flux owns `data.a`, and a person the rest. */
const deployed = (object) =>
  withValue(
    owned(object, "apps"),
    ["metadata", "managedFields"],
    [entry("kustomize-controller", "Apply", ["a"]), entry("kubectl-edit", "Update", ["b"])],
  );
const reconcile = (lives, objects, spec = {}, others = []) =>
  diffAgainst([...lives.map(deployed), kustomization("apps", lives, spec), ...others], objects, {
    flux: "ks/apps",
    includeObjects: true,
  });
const [a, edited] = [configMap("apps", "a"), configMap("apps", "a", { a: "1", b: "2" })];

describe("substitution", () => {
  const values = { N: "3", WORD: "web", EMPTY: "", Q: '"', LIST: "[1]", HIDDEN: { unknown: "is hidden" } };
  const run = (text) => substituted({ text }, (name) => values[name]);

  it.each([
    [variable("N"), 3],
    [`v${variable("N")}-$WORD`, "v3-$WORD"],
    [variable("EMPTY"), null],
    [variable("EMPTY:=x") + variable("UNSET:-y"), "xy"],
    [`$${variable("N")}`, variable("N")],
    [`${variable("Q")}${variable("N")}${variable("Q")}`, "3"],
    [`a: ${variable("LIST")}\n`, "a: [1]\n"],
  ])("%j", (text, expected) => expect(run(text)).toEqual({ text: expected }));

  it.each([
    ["UNSET", "is not set"],
    ["HIDDEN", "is hidden"],
    ["WORD^^", "other than a name"],
    ["LIST", "changes the structure"],
  ])("does not guess %s", (text, reason) => expect(run(variable(text))).toContain(reason));

  it("reads ConfigMaps, and keeps a Secret's values out of the report", async () => {
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "vars", namespace: "flux-system" },
      data: { KEY: btoa("hunter2") },
    };
    const substituteFrom = ["ConfigMap", "Secret"].map((kind) => ({ kind, name: "vars" }));
    const postBuild = { substitute: { NAME: "a" }, substituteFrom };
    const sources = [secret, configMap("flux-system", "vars", { NAME: "x", V: "y1" })];
    const inputs = [
      configMap("apps", variable("NAME"), { a: variable("KEY") }),
      configMap("apps", "b", { a: variable("V") }),
    ];
    const report = await reconcile([a], inputs, { postBuild }, sources);
    expect(actionsOf(report)).toEqual({ a: "unchecked", b: "create" });
    expect(report.resources[1].predicted.data).toEqual({ a: "y1" });
    expect(JSON.stringify(report)).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  it("does not take a variable for a change without the Kustomization", async () => {
    const report = await diffAgainst([deployed(a)], [configMap("apps", "a", { a: variable("V") })]);
    expect(actionsOf(report)).toEqual({ a: "unchecked" });
  });
});

describe("a Kustomization", () => {
  it.each([
    ["no policy", edited, a, "update"],
    ["ssa: merge", policy(edited, "ssa", "Merge"), policy(a, "ssa", "Merge"), "unchanged"],
    ["ssa: IfNotPresent", edited, policy(a, "ssa", "IfNotPresent"), "unchanged"],
    ["reconcile: disabled on the live object", policy(edited, "reconcile", "disabled"), a, "unchanged"],
    ["ssa: ignore as a label", edited, labelled(a, { "kustomize.toolkit.fluxcd.io/ssa": "ignore" }), "unchanged"],
  ])("undoes an edit or not: %s", async (_, live, manifest, action) => {
    expect(actionsOf(await reconcile([live], [manifest]))).toEqual({ a: action });
  });

  it("ignores what its rules target, and says what suspension means for drift", async () => {
    const rule = (name) => ({ ignore: [{ paths: ["/data/b"], target: { kind: "Config.*", name } }], suspend: true });
    expect((await reconcile([edited], [a], rule("a"))).summary).toMatchObject({ unchanged: 1, ignored: 1 });
    const report = await reconcile([edited], [a], rule("b"));
    expect(report.secondOpinions[0].disagreements).toMatchObject([
      { paths: ["data.b"], message: expect.stringContaining("suspended") },
    ]);
    expect(report.warnings.join()).toContain("is suspended");
  });

  it.each([
    [{ patches: [{ patch: "[]", target: { kind: "Deployment" } }] }, "unchanged"],
    [{ patches: [{ patch: "kind: Deployment\nmetadata: {name: web}" }] }, "unchanged"],
    [{ images: [{ name: "web", newTag: "2" }] }, "unchanged"],
    [{ components: ["extra"] }, "unchecked"],
  ])("leaves unchecked what %j may touch, unless Flux built it", async (spec, other) => {
    expect(actionsOf(await reconcile([a], [a, deployment("apps")], spec))).toEqual({ a: other, web: "unchecked" });
    expect(actionsOf(await reconcile([], [owned(deployment("apps"), "apps")], spec))).toEqual({ web: "create" });
  });

  it("deletes nothing when it renames objects, or does not prune", async () => {
    const b = configMap("apps", "b");
    const renamed = await reconcile([a], [b], { namePrefix: "x-" });
    expect([renamed.summary.delete, renamed.errors.length]).toEqual([0, 1]);
    expect(actionsOf(await reconcile([a], [b], { prune: false }))).toEqual({ a: "unchanged", b: "create" });
  });

  it("leaves SOPS unchecked, also behind the mask of flux build", async () => {
    const secret = (name, body) => ({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name, namespace: "apps" },
      ...body,
    });
    const inputs = [
      secret("raw", { sops: { mac: "ENC[]" } }),
      owned(secret("masked", { data: { a: btoa("**SOPS**") } }), "apps"),
    ];
    expect(actionsOf(await reconcile([], inputs))).toEqual({ raw: "unchecked", masked: "unchecked" });
  });

  it("drops an unknown field and a placeholder bundle, as Flux does before it applies", async () => {
    const clientConfig = { url: "https://example.com/convert", caBundle: "Cg==" };
    const conversion = { strategy: "Webhook", webhook: { conversionReviewVersions: ["v1"], clientConfig } };
    const crd = withValue(freeFormCrd("example.com", "v1", "Widget"), ["spec", "conversion"], conversion);
    const [web, definition] = (await reconcile([], [deployment("apps", { imag: "x" }), crd])).resources;
    expect([web.action, ...pathsOf(web.notes)]).toEqual(["create", "spec.template.spec.containers[name=web].imag"]);
    expect(definition.predicted.spec.conversion.webhook.clientConfig).toEqual({ url: clientConfig.url });
  });

  it.each([{ force: true }, { force: false }])("says what %j means for an immutable field", async (spec) => {
    const { resources } = await reconcile(
      [{ ...a, immutable: true }],
      [{ ...a, immutable: true, data: { a: "2" } }],
      spec,
    );
    expect(resources[0].reasons[0].message).toContain(spec.force ? "creates it again" : "fails on it");
  });

  it.each(["apps", "Deployment/apps", "ks/", "ks/a/b/c"])("refuses --flux %s", (flux) =>
    expect(diffAgainst([a], [a], { flux })).rejects.toThrow("--flux takes"),
  );
});

describe("a HelmRelease", () => {
  const crd = freeFormCrd("example.com", "v1", "Widget");
  const marks = { "meta.helm.sh/release-name": "apps-apps", "meta.helm.sh/release-namespace": "apps" };
  const released = (object) =>
    withValue(
      annotated(owned(object, "apps", "helm"), marks),
      ["metadata", "managedFields"],
      [entry("helm-controller", "Apply", ["a"])],
    );
  const upgrade = (objects, spec) =>
    diffAgainst([released(a), owned(crd, "apps", "helm"), helmRelease("apps", [a, crd], spec)], objects, {
      flux: "HelmRelease/apps",
    });

  it.each([
    [undefined, "unchanged"],
    ["CreateReplace", "update"],
  ])("treats crds/ by the policy %s, and prunes by its own inventory", async (crds, action) => {
    const next = withValue(crd, ["spec", "names", "shortNames"], ["wg"]);
    expect(actionsOf(await upgrade([next], crds ? { upgrade: { crds } } : {}))).toEqual({
      [crd.metadata.name]: action,
      a: "delete",
    });
  });

  it("leaves unchecked what a post-renderer touches, and never deletes crds/", async () => {
    const postRenderers = [{ kustomize: { patches: [{ patch: "[]", target: { name: "a" } }] } }];
    expect(actionsOf(await upgrade([a], { postRenderers }))).toEqual({
      a: "unchecked",
      [crd.metadata.name]: "unchanged",
    });
  });
});

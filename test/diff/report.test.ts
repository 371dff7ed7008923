import { describe, expect, it } from "vitest";
import { diffExitCode } from "../../src/index.js";
import { stringifyJson } from "../../src/object/json-text.js";
import { diffAgainst, scenario } from "../support/offline.js";

const configMap = (name, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, ...metadata },
  data: { a: "1" },
});
const actionsOf = ({ resources }) => resources.map(({ action }) => action);

describe("one bad object costs one entry", () => {
  it("reports the others beside a malformed document, an unknown kind and a refused object", async () => {
    const documents = [
      configMap("a"),
      { apiVersion: "example.com/v1", kind: "Gadget", metadata: { name: "b" } },
      configMap("Not_A_Name"),
    ];
    const report = await diffAgainst([], ["a: [", ...documents.map((object) => stringifyJson(object))].join("\n---\n"));

    expect(actionsOf(report)).toEqual(["create", "rejected", "rejected"]);
    expect(report.errors).toHaveLength(1);
    expect(diffExitCode(report)).toBe(2);
  });

  it("does not take a mistyped value in a plain list for an absent one", async () => {
    const live = { ...configMap("a", { namespace: "default" }), immutable: "true" };
    const report = await diffAgainst([live], [configMap("a"), configMap("b")]);
    expect(actionsOf(report)).toEqual(["unchecked", "create"]);
    expect(report.resources[0].reasons[0].message).toMatch(/live.json cannot be read: immutable must be/);
  });

  it("names both places of an object that is given twice", async () => {
    const text = [configMap("a"), configMap("a", { namespace: "default" })]
      .map((object) => stringifyJson(object))
      .join("\n---\n");
    expect((await diffAgainst([], `# two\n${text}`)).resources).toMatchObject([
      {
        action: "unchecked",
        reasons: [{ message: expect.stringMatching(/twice: at .*app.yaml:2 and .*app.yaml:4$/) }],
      },
    ]);
  });

  it("points from a version that is gone to the one that is served", async () => {
    const report = await diffAgainst(
      [],
      [{ apiVersion: "policy/v1beta1", kind: "PodDisruptionBudget", metadata: { name: "a" } }],
    );
    expect(report.resources[0].reasons[0].message).toContain("use policy/v1 PodDisruptionBudget");
  });

  it("refuses a namespace that contradicts the flag, as kubectl does", async () => {
    const report = await diffAgainst([], [configMap("a"), configMap("b", { namespace: "other" })], {
      namespace: "shop",
    });
    expect(report.resources).toMatchObject([{ action: "create", namespace: "shop" }, { action: "rejected" }]);
  });

  it("refuses a last-applied annotation that is too large, client-side only", async () => {
    const large = [{ ...configMap("a"), data: { a: "<".repeat(44_000) } }];
    expect((await diffAgainst([], large)).resources[0].reasons[0].message).toContain("use --server-side");
    expect(actionsOf(await diffAgainst([], large, { serverSide: true }))).toEqual(["create"]);
  });
});

describe("what cannot be known is unchecked", () => {
  it("a custom resource without its CRD", async () => {
    const { live, desired } = scenario("preserve-unknown--keys-reordered");
    expect(actionsOf(await diffAgainst(live, desired))).toEqual(["unchanged"]);
    expect(
      actionsOf(
        await diffAgainst(
          live.filter(({ kind }) => kind === "Widget"),
          desired,
        ),
      ),
    ).toEqual(["unchecked"]);
  });

  it("a server-side apply onto an export without managedFields", async () => {
    const { live, desired } = scenario("zero-omitted--host-network");
    for (const object of live) delete object.metadata.managedFields;
    expect((await diffAgainst(live, desired, { serverSide: true })).resources).toMatchObject([
      { action: "unchecked", reasons: [{ message: expect.stringContaining("--show-managed-fields") }] },
    ]);
  });

  it.each([
    ["None", "update"],
    ["Webhook", "unchecked"],
  ])("another version than the file's, with conversion %s, is %s", async (strategy, action) => {
    const { live, desired } = scenario("preserve-unknown--nested-change");
    const { spec } = live.find(({ kind }) => kind === "CustomResourceDefinition");
    spec.versions.push({ ...spec.versions[0], name: "v2", storage: false });
    spec.conversion = { strategy };
    const [entry] = (await diffAgainst(live, desired.replace("/v1", "/v2"))).resources;
    expect([entry.action, entry.changes.length]).toEqual([action, action === "update" ? 1 : 0]);
  });
});

describe("selection", () => {
  it("leaves out by label and by kind, and counts what it left out", async () => {
    const labels = { tier: "web" };
    const objects = [
      configMap("a", { labels }),
      configMap("b"),
      { apiVersion: "v1", kind: "Secret", metadata: { name: "c", labels } },
    ];
    const report = await diffAgainst([], objects, { selector: "tier=web", exclude: ["secrets"] });
    expect([report.resources.map(({ name }) => name), report.summary.excluded]).toEqual([["a"], 2]);
    await expect(diffAgainst([], objects, { selector: "tier=db" })).rejects.toThrow("matches the selector");
  });

  it("knows kubectl's short names, and warns of a name that excludes nothing", async () => {
    const objects = [configMap("a"), { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "b" } }];
    const report = await diffAgainst([], objects, { exclude: ["cm", "ServiceAcount"] });
    expect(report.resources.map(({ name }) => name)).toEqual(["b"]);
    expect(report.warnings).toEqual(["--exclude ServiceAcount matches no object of the input."]);
  });

  it("still takes a schema from an excluded CRD", async () => {
    const { live, desired } = scenario("crd-with-resource--new-field");
    expect((await diffAgainst(live, desired, { exclude: ["crd"] })).resources).toMatchObject([
      { kind: "Widget", action: "update" },
    ]);
  });
});

describe("a conflict note", () => {
  it("names the subresource, since `kubectl scale` and `kubectl apply` are both the manager kubectl", async () => {
    const labels = { app: "a" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "a", image: "a:1" }] } };
    const deployment = (replicas, metadata = {}) => ({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "a", namespace: "default", ...metadata },
      spec: { replicas, selector: { matchLabels: labels }, template },
    });
    const entry = (operation, field) => ({
      manager: "kubectl",
      operation,
      apiVersion: "apps/v1",
      fieldsType: "FieldsV1",
      fieldsV1: { "f:spec": { [`f:${field}`]: {} } },
    });
    const managedFields = [entry("Apply", "selector"), { ...entry("Update", "replicas"), subresource: "scale" }];
    const report = await diffAgainst([deployment(5, { managedFields })], [deployment(2)]);
    expect(report.resources[0].notes).toMatchObject([
      { kind: "conflict", message: expect.stringContaining("owned by kubectl through /scale:") },
    ]);
  });
});

describe("Secrets", () => {
  const secret = (value, extra = {}) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "a", namespace: "default", ...extra },
    stringData: { password: value, user: "same-user" },
  });
  const LEAKS = ["old-hunter2", "new-hunter2", "same-user"].flatMap((value) => [value, btoa(value)]);
  const liveSecret = async () => {
    const options = { includeObjects: true, showSecrets: true };
    const { predicted } = (
      await diffAgainst([], [secret("old-hunter2", { annotations: { copy: "was old-hunter2" } })], options)
    ).resources[0];
    return { ...predicted, metadata: { ...predicted.metadata, managedFields: [] } };
  };

  it.each([{ serverSide: true }, { serverSide: false }, { validate: false }])(
    "show their keys and no value with %o",
    async (flags) => {
      const options = { ...flags, includeObjects: true, explain: true };
      const faulty = [
        { ...secret("new-hunter2"), data: { raw: "new-hunter2" } },
        { ...secret("x"), stringdata: { password: "new-hunter2" } },
        { ...secret("x"), data: "new-hunter2" },
      ];
      const live = [await liveSecret()];
      const reports = await Promise.all(
        [secret("new-hunter2"), ...faulty].map((manifest) => diffAgainst(live, [manifest], options)),
      );

      expect(reports[0].resources[0].changes).toContainEqual(
        expect.objectContaining({ path: "data.password", op: "change", sensitive: true }),
      );
      expect(LEAKS.filter((leak) => stringifyJson(reports).includes(leak))).toEqual([]);
    },
  );

  it("show their values when asked", async () => {
    const report = await diffAgainst([await liveSecret()], [secret("new-hunter2")], { showSecrets: true });
    expect(report.resources[0].changes[0]).toMatchObject({ before: btoa("old-hunter2"), after: btoa("new-hunter2") });
  });
});

it("treats __proto__ and constructor as ordinary keys", async () => {
  const { live, desired } = scenario("preserve-unknown--keys-reordered");
  const edited = desired.replace(/^( +)config:\n/m, "$&$1  __proto__: {a: 1}\n$1  constructor: 2\n");
  for (const serverSide of [true, false]) {
    const { changes } = (await diffAgainst(live, edited, { serverSide, fieldManager: "deployer" })).resources[0];
    expect(changes.map(({ op, path }) => `${op} ${path}`)).toEqual([
      "add spec.config.__proto__",
      "add spec.config.constructor",
    ]);
  }
});

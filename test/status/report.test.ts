import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { renderStatusText } from "../../src/render/status/text.js";
import { statusExitCode } from "../../src/report/status-report.js";
import { commandsFor } from "../../src/status/commands.js";
import { examine } from "../../src/status/examine.js";
import { Inventory, itemOf } from "../../src/status/inventory.js";
import { planRepair } from "../../src/status/plan-repair.js";
import {
  CLUSTER_SCOPED,
  collector,
  crd,
  deployment,
  FRESH,
  frozen,
  hpa,
  named,
  OLD,
  object,
  operator,
  rbac,
  replicas,
  SCALE,
  specEntry,
  statusOf,
  written,
} from "./builders.js";

const textOf = (report, options = {}) => [...renderStatusText(report, options)].join("");
const skewOnly = [crd(), ...rbac(), operator("o:1.9.0"), collector(named("a"), { status: { version: "1.10.0" } })];
const stale = [crd(), collector({ status: { replicas: 2 } }), deployment()];

function examined(items, gap = (_kind) => undefined) {
  const inventory = new Inventory(items.map(itemOf), gap);
  return examine(
    inventory.items.find(({ kind }) => kind === "Collector"),
    inventory,
    commandsFor({}),
  );
}

describe("a diagnosis", () => {
  test("reads as cause, symptoms, evidence and cure", async () => {
    expect(textOf(await statusOf(frozen())).split("\nChecked")[0]).toMatchInlineSnapshot(`
      "✗ Collector shop/edge
          HPA wants 5 → Collector spec 5 ✗ Deployment 3 (3 ready) ✗ Collector status 2
          cause     status.version is 0.136.0, but its operator, Deployment operators/collector-operator, runs 0.129.1 and may
                      leave it alone (version-skew, for 2 h)
          symptoms  the spec asks for 5 replicas, but Deployment edge-pods is set to 3 (scale-not-propagated, for 2 h)
                    the status reports 2 replicas, but Deployment edge-pods has 3 (3 ready) (scale-status-stale, for 2 h)
          evidence  status.version = 0.136.0  by manager, 2 h ago
                    spec.replicas = 5  by deployer, 2 h ago
                    status.replicas = 2  by manager, 2 h ago
                    Deployment operators/collector-operator
                      spec.template.spec.containers[name=manager].image = operator:0.129.1
                    HorizontalPodAutoscaler auto
                      status.lastScaleTime = 2026-01-05T10:00:00Z
                    Deployment edge-pods
                      spec.replicas = 3  by deployer, 2 h ago
                      status.replicas = 3  by manager, 2 h ago
          cure      Upgrade the operator to 0.136.0 again. Or clear status.version, which may roll an unpinned image back to
                    0.129.1.
                    $ kubedelta status collector.example.com/edge -n shop --repair
      "
    `);
  });

  test("of version skew alone is a warning, and follows the errors", async () => {
    const report = await statusOf([...skewOnly, ...stale]);
    expect(report.diagnoses.map(({ name, severity }) => [name, severity])).toEqual([
      ["edge", "error"],
      ["a", "warning"],
    ]);
    expect(statusExitCode(await statusOf(skewOnly))).toBe(1);
  });

  test("of a namespace quotes what it waits for", async () => {
    const conditions = [{ type: "NamespaceContentRemaining", status: "True", message: "configmaps. has 1 resource" }];
    const stuck = {
      metadata: { deletionTimestamp: OLD },
      spec: { finalizers: ["kubernetes"] },
      status: { conditions },
    };
    const report = await statusOf([object("v1", "Namespace", "old", CLUSTER_SCOPED, stuck)], { namespace: "old" });
    expect(textOf(report)).toMatch(/held up by what is left in it.*configmaps. has 1 resource/s);
  });

  test("waits for the grace, and meanwhile shows the disagreement as settling", async () => {
    const items = [crd(), collector({ spec: { replicas: 5 } }, written(specEntry(FRESH))), deployment()];
    const report = await statusOf(items);
    expect(report).toMatchObject({ findings: [], settling: [{ rule: "scale-not-propagated", since: FRESH }] });
    expect(textOf(report)).toContain("Too recent to judge");
    expect(statusExitCode(report)).toBe(0);
    expect((await statusOf(items, { graceMs: 59_000 })).findings).toHaveLength(1);
  });

  test("is of the target alone, held against objects of other kinds", async () => {
    const items = [...frozen(), hpa(deployment(named("gone")), named("lost"))];
    const kinds = async (options) =>
      (await statusOf(items, options)).diagnoses.map(({ kind, symptoms }) => [kind, symptoms.length]);
    expect(await kinds({ target: "collectors.example.com/edge", namespace: "shop" })).toEqual([["Collector", 2]]);
    expect(await kinds({ target: "horizontalpodautoscalers" })).toEqual([["HorizontalPodAutoscaler", 0]]);
    expect(await kinds({ namespace: "operators" })).toEqual([]);
  });
});

describe("not checked", () => {
  test.each([
    [{ spec: { replicas: "3" } }, "spec.replicas of Deployment shop/edge-pods is not a number"],
    [{ metadata: { generation: "2" } }, "metadata.generation is not a number"],
  ])("a number that is text: %j", async (patch, reason) => {
    expect(await statusOf([crd(), collector(), deployment(patch)])).toMatchObject({
      findings: [],
      unchecked: [{ reason }],
    });
  });

  test("many forbidden kinds share a line", async () => {
    const unchecked = ["Secret", "Role"].map((what) => ({ what, reason: `lacks permission to list ${what}s here` }));
    expect(textOf({ ...(await statusOf([])), unchecked })).toContain(
      "Secret, Role: lacks permission to list them here",
    );
  });

  test("a resource with workloads whose CRD is not in the list", async () => {
    const report = await statusOf([...stale.slice(1), hpa(collector())]);
    expect(report).toMatchObject({ findings: [], unchecked: [{ what: "the scaling of Collector.example.com" }] });
    expect(textOf(report)).toContain("No finding in what was checked.");
    expect(statusExitCode(report)).toBe(2);
  });

  test("a list without managedFields, unless nothing in it needs them", async () => {
    const bare = { metadata: { managedFields: undefined } };
    expect((await statusOf([deployment(bare)])).unchecked[0].reason).toContain("--show-managed-fields");
    expect((await statusOf([object("v1", "Namespace", "a", bare, CLUSTER_SCOPED, { spec: {} })])).unchecked).toEqual(
      [],
    );
  });

  test.each([
    ["StatefulSet", ["version-skew"]],
    ["HorizontalPodAutoscaler", ["version-skew", "scale-status-stale"]],
  ])("what depends on a %s that may not be listed", (hidden, rules) => {
    const { suspicions, unchecked } = examined(frozen(), ({ kind }) => (kind === hidden ? "forbidden" : undefined));
    expect(suspicions.map(({ rule }) => rule)).toEqual(rules);
    expect(unchecked).toMatchObject([{ reason: "forbidden" }]);
  });

  const ready = collector({ status: { conditions: [{ type: "Ready", status: "True" }] } });
  test.each([
    ["the readiness of Collector.example.com", ready, "Deployment"],
    ["the scaling of Deployment.apps", deployment(), "HorizontalPodAutoscaler"],
  ])("%s, without the objects that could contradict it", (what, subject, hidden) => {
    const items = [subject, crd("Collector", { status: {} })].map(itemOf);
    const inventory = new Inventory(items, ({ kind }) => (kind === hidden ? "forbidden" : undefined));
    expect(examine(items[0], inventory, commandsFor({})).unchecked).toEqual([{ what, reason: "forbidden" }]);
  });
});

describe("a repair", () => {
  function plan(items, isNamed = false) {
    const { subject, suspicions } = examined(items);
    const planned = planRepair(
      subject,
      suspicions.map(({ rule }) => rule),
      isNamed,
    );
    return planned.changes ?? planned;
  }

  test("clears the version and leaves the counts, and on a guess only for a named object", () => {
    expect(plan(frozen())).toEqual([{ path: "status.version", before: "0.136.0" }]);
    expect(plan(skewOnly)).toContain("Name it");
    expect(plan(skewOnly, true)).toEqual([{ path: "status.version", before: "1.10.0" }]);
  });

  test("corrects the scale paths", () => {
    expect(
      plan([crd(), collector({ status: { replicas: 2, selector: "a=b" } }), deployment(), hpa(collector())]),
    ).toEqual([
      { path: "status.replicas", before: 2, after: 3 },
      { path: "status.selector", before: "a=b", after: "app=edge" },
    ]);
  });

  test("counts several workloads only where the spec shows how", () => {
    const wanting = (count) => [
      crd(),
      collector({ spec: { replicas: count }, status: { replicas: 9 } }),
      deployment(),
      deployment(named("b"), replicas(4)),
    ];
    expect(plan(wanting(7))).toMatchObject([{ after: 7 }]);
    expect(plan(wanting(8))).toContain("no status field that is provably wrong");
  });

  test("needs a status subresource", () => {
    expect(plan([crd("Collector", { scale: SCALE }), ...stale.slice(1)])).toContain("no status subresource");
  });

  test("that woke the controller does not end a fight over the replicas", async () => {
    const repairs = [
      { apiVersion: "example.com/v1", kind: "Collector", namespace: "shop", name: "edge", outcome: "resumed" },
    ];
    expect(statusExitCode({ ...(await statusOf(frozen())), repairs })).toBe(0);
    expect(statusExitCode({ ...(await statusOf([...frozen(), hpa(collector(), named("other"))])), repairs })).toBe(1);
  });
});

describe("an object's own text", () => {
  const odd = 'it\'s $(echo x) `y` "z"; *';
  const held = (text) =>
    object(
      "v1",
      "ConfigMap",
      text,
      { metadata: { deletionTimestamp: OLD, finalizers: [text] } },
      written(specEntry(OLD, { manager: text, fieldsV1: { "f:metadata": { "f:finalizers": {} } } })),
    );

  test("cannot steer the terminal or start a line", async () => {
    const text = textOf(await statusOf([held("a\u001b[2J\u202e\nNo finding.")]));
    expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    expect(text).not.toMatch(/^No finding/m);
    expect(text).toContain("by a\\u001b[2J\\u202e\\nNo finding.");
  });

  test("stays one word in a cure", async () => {
    const { command } = (await statusOf([held(odd)])).findings[0].cure;
    const words = execFileSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" })
      .trimEnd()
      .split("\n");
    expect(words.slice(0, -1)).toEqual(["kubectl", "patch", `configmap/${odd}`, "-n", "shop", "--type=json", "-p"]);
    expect(JSON.parse(words.at(-1))[0].value).toEqual([odd]);
  });
});

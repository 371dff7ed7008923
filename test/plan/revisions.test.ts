import { expect, it } from "vitest";
import { buildDiffReport } from "../../src/diff/report.js";
import { findingsOf, predict } from "../../src/engine/predict.js";
import { diffRevisions } from "../../src/engine/revisions.js";
import { withDriftMarked } from "../../src/engine/since-base.js";
import { NO_CLUSTER } from "../../src/live/open.js";
import { objectsSource } from "../../src/live/snapshot/list-source.js";
import type { Unit } from "../../src/tools/unit.js";
import { workspace } from "../cli/run.js";

const COMMIT = "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base";
const SETTINGS = { against: { type: "revision", name: "main" }, now: "" } as const;
const UNIT: Unit = {
  name: "apps",
  cluster: NO_CLUSTER,
  namespace: "shop",
  sources: [],
  owner: { tool: undefined, name: undefined, release: undefined, prunesByLabel: false, apply: {}, strict: true },
  selection: { selector: "", exclude: [] },
  dependsOn: [],
};

const named = (apiVersion, kind, rest) => ({ apiVersion, kind, metadata: { name: "web" }, ...rest });
const service = (spec) => named("v1", "Service", { spec: { ports: [{ port: 80 }], ...spec } });
const inputOf = (objects, unknown = undefined) => ({
  manifests: objects.map((object) => ({ object, unknown })),
  problems: [],
});
const outline = ({ resources }) => resources.map(({ action, changes }) => [action, ...changes.map(({ path }) => path)]);
const notesOf = ({ resources }) => resources.flatMap(({ notes }) => notes.map(({ message }) => message));

function deployment(container, spec = {}) {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web:1", ...container }] } };
  return named("apps/v1", "Deployment", { spec: { selector: { matchLabels: labels }, template, ...spec } });
}

async function compare(base, head, unknown = undefined) {
  const revisions = { unit: UNIT, base: inputOf(base, unknown), head: inputOf(head, unknown) };
  return buildDiffReport(await diffRevisions([revisions], "main", {}), SETTINGS);
}

const IMAGE = "spec.template.spec.containers[name=web].image";
const TWICE = [
  { name: "A", value: "x" },
  { name: "A", value: "x" },
];

it.each([
  ["cannot be applied server-side", { env: TWICE }],
  ["is invalid", { ports: [{ containerPort: 70_000 }] }],
  ["has an unknown field", { colour: "red" }],
])("fails only the change that brings the fault, where an object %s", async (_, fault) => {
  const base = [deployment(fault)];
  expect(outline(await compare(base, base))).toEqual([["unchanged"]]);
  expect(outline(await compare(base, [deployment({ ...fault, image: "web:2" })]))).toEqual([["update", IMAGE]]);
  expect((await compare([deployment({})], base)).summary.rejected).toBe(1);
  expect((await compare(base, [deployment(fault, { replicas: -1 })])).summary.rejected).toBe(1);
});

it("still says what the base is refused for", async () => {
  const report = await compare([deployment({ colour: "red" })], [deployment({ colour: "red", image: "web:2" })]);
  expect(notesOf(report)).toEqual([expect.stringMatching(/colour is not a known field.*same fault/)]);
});

it("refuses another bad value in the same field", async () => {
  const report = await compare([deployment({}, { replicas: -1 })], [deployment({}, { replicas: -2 })]);
  expect(report.summary.rejected).toBe(1);
});

it("compares a kind that is served at neither revision as written", async () => {
  const policy = (privileged) => named("policy/v1beta1", "PodSecurityPolicy", { spec: { privileged } });
  expect(outline(await compare([policy(false)], [policy(false)]))).toEqual([["unchanged"]]);
  expect(outline(await compare([policy(false)], [policy(true)]))).toEqual([["update", "spec.privileged"]]);
  expect(outline(await compare([policy(false)], []))).toEqual([["delete"]]);
  expect(outline(await compare([], [policy(false)]))).toEqual([["rejected"]]);
});

it("allocates only what the base does not have", async () => {
  const nodePort = service({ type: "NodePort" });
  expect(notesOf(await compare([nodePort], [service({ type: "NodePort", selector: { a: "b" } })]))).toEqual([]);
  expect(notesOf(await compare([service({})], [nodePort]))).toEqual([expect.stringMatching(/nodePort will be alloc/)]);
  expect(notesOf(await compare([], [service({})]))).toContain("spec.clusterIP will be allocated by the server");
});

it("gives custom resources the unit's namespace, and names their kinds once", async () => {
  const revisionsOf = (kind) => {
    const sized = (size) => inputOf([named("example.com/v1", kind, { spec: { size } })]);
    return { unit: UNIT, base: sized(1), head: sized(2) };
  };
  const findings = await diffRevisions(["Cluster", "ClusterIssuer", "Cluster"].map(revisionsOf), "main", {});
  const { resources, warnings } = buildDiffReport(findings, SETTINGS);
  expect(resources.map(({ namespace, action }) => `${action} ${namespace}`)).toEqual([
    "update shop",
    "update undefined",
    "update shop",
  ]);
  expect(warnings).toEqual([expect.stringContaining("no CRD for Cluster, ClusterIssuer,")]);
});

it("names no kind whose objects stay as they are, or go", async () => {
  const sized = (kind, size) => named("example.com/v1", kind, { spec: { size } });
  const base = [sized("Kept", 1), sized("Edited", 1), sized("Gone", 1)];
  const { warnings } = await compare(base, [sized("Kept", 1), sized("Edited", 2)]);
  expect(warnings).toEqual([expect.stringContaining("no CRD for Edited, so")]);
});

const UNKNOWN = [{ path: ["spec", "replicas"], reason: "comes from a Secret" }];

it("never refuses a value that is not known, and reports the rest", async () => {
  const withImage = (image) => [deployment({ image }, { replicas: "STAND-IN" })];
  const created = await compare([], withImage("web:1"), UNKNOWN);
  expect([outline(created), notesOf(created)]).toEqual([[["create"]], ["spec.replicas comes from a Secret"]]);
  expect(outline(await compare(withImage("web:1"), withImage("web:2"), UNKNOWN))).toEqual([["update", IMAGE]]);
  expect(outline(await compare([], withImage(""), UNKNOWN))).toEqual([["rejected"]]);
});

it("takes a stand-in for neither a change nor a refusal against live objects", async () => {
  const live = { ...service({ clusterIP: "10.0.0.9" }), metadata: { name: "web", namespace: "shop" } };
  const source = objectsSource([{ object: live }], "live");
  const input = inputOf([service({ clusterIP: "STAND-IN" })], [{ path: ["spec", "clusterIP"], reason: "is secret" }]);
  const predicted = await predict(UNIT, input, { source, earlier: [] }, {});
  const findings = await findingsOf(UNIT, input, predicted, source, {});
  const report = buildDiffReport([withDriftMarked(findings, predicted, input)], SETTINGS);
  expect(report.resources[0].changes.map(({ path }) => path)).not.toContain("spec.clusterIP");
  expect(notesOf(report)).toContain("spec.clusterIP is secret");
});

it("reads a removed source as a deletion, and a mistyped one as a fault", async () => {
  const configMap = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;
  const { shell, run } = workspace({ "kept/a.yaml": configMap("kept"), "gone/a.yaml": configMap("gone") });
  await shell(`${COMMIT} && rm -r gone`);
  const { code, stdout } = await run("diff kept gone --base HEAD --no-cluster -o json");
  expect([code, outline(JSON.parse(stdout))]).toEqual([1, [["unchanged"], ["delete"]]]);
  expect((await run("diff kept goen --base HEAD --no-cluster")).code).toBe(2);
});

import { join } from "node:path";
import { beforeAll, expect, it, vi } from "vitest";
import { diff, snapshot, sync } from "../../src/index.js";
import { workspace } from "../cli/run.js";
import { crdWith } from "../differential/random-crd.js";
import { kustomization, owned } from "../gitops/objects.js";
import { untilCrdsServed } from "../support/crds.js";
import { describeLive } from "../support/live.js";
import { widget, widgetCrd } from "../support/widgets.js";

const core = (kind, name, more = {}, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace: "default", ...metadata },
  ...more,
});
const member = (set, name, metadata = {}) => core("ConfigMap", name, { data: {} }, { labels: { set }, ...metadata });
const secret = (name, type, stringData = {}) => core("Secret", name, { type: `example.com/${type}`, stringData });
const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
const statefulSet = (serviceName, replicas) => ({
  ...core("StatefulSet", "db"),
  apiVersion: "apps/v1",
  spec: {
    serviceName,
    replicas,
    persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" },
    selector: { matchLabels: { app: "db" } },
    template: { metadata: { labels: { app: "db" } }, spec: { containers: [{ name: "db", image: "db:1" }] } },
  },
});
const outcomes = ({ steps }) => steps.map(({ action, name, outcome }) => `${action} ${name}: ${outcome}`);
const left = (name, why) => ({ name, outcome: "left", reason: expect.stringContaining(why) });

/** The path of a kubedelta.yaml with these settings. Each list of objects becomes NAME.json beside it. */
function configWith(settings, files = {}) {
  const lists = Object.entries(files).map(([name, items]) => [
    `${name}.json`,
    JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  ]);
  const { cwd } = workspace({
    "kubedelta.yaml": JSON.stringify({ version: 1, ...settings }),
    ...Object.fromEntries(lists),
  });
  return join(cwd, "kubedelta.yaml");
}

describeLive("sync's guards", (plane) => {
  const run = (objects, options = {}) =>
    sync({ objects, kubeconfig: plane.kubeconfig, backupDir: plane.folder, confirm: () => true, ...options });
  async function kubectl(line, objects = []) {
    const input = objects.map((one) => JSON.stringify(one)).join("\n");
    const { code, stdout, stderr } = await plane.kubectl(line.split(" "), input);
    if (code !== 0) throw new Error(stderr);
    return stdout;
  }
  const get = async (name) => JSON.parse((await kubectl(`get ${name} -ojson --ignore-not-found`)) || "null");

  beforeAll(async () => {
    const group = "kustomize.toolkit.fluxcd.io";
    const crd = crdWith(group, { type: "object", "x-kubernetes-preserve-unknown-fields": true }, { name: "v1" });
    const names = { kind: "Kustomization", plural: "kustomizations" };
    await kubectl("apply -f-", [
      namespace("flux-system"),
      { ...crd, metadata: { name: `kustomizations.${group}` }, spec: { ...crd.spec, names } },
    ]);
    await untilCrdsServed(plane);
  });

  it("does not prune for one source what another one holds", async () => {
    await kubectl("apply -f-", [member("one", "stays"), member("one", "moved")]);
    const sources = [
      { name: "one", files: "one.json", selector: "set=one", prune: true },
      { name: "two", files: "two.json" },
    ];
    const prune = (two) => {
      const config = configWith({ sources }, { one: [member("one", "stays")], two });
      return run(undefined, { config, sources: ["one"], prune: true });
    };
    const { blockers } = await prune([member("two", "moved", { namespace: undefined })]);
    expect(blockers).toEqual(["ConfigMap default/moved would be pruned, but the source two holds it."]);
    expect(await get("cm/moved")).not.toBeNull();
    expect(outcomes(await prune([member("two", "other")]))).toEqual(["delete moved: done"]);
  });

  it("neither prunes nor recreates the owner of an object of the input", async () => {
    await kubectl("apply -f-", [member("owning", "parent"), secret("parent", "old")]);
    const parents = [await get("cm/parent"), await get("secret/parent")];
    const ownerReferences = parents.map(({ kind, metadata: { name, uid } }) => ({ apiVersion: "v1", kind, name, uid }));
    const child = member("owning", "child");
    await kubectl("apply -f-", [child]);
    await kubectl(`patch cm/child -p ${JSON.stringify({ metadata: { ownerReferences } })}`);

    const pruned = await run([child], { selector: "set=owning", prune: true });
    expect(pruned.steps).toMatchObject([left("parent", "it owns ConfigMap default/child")]);
    const recreated = await run([child, secret("parent", "new")], { recreate: true });
    expect(recreated.steps).toMatchObject([left("parent", "it owns ConfigMap default/child")]);
  });

  it("refuses an ApplySet of other tooling, and prunes nothing once its parent is gone", async () => {
    vi.stubEnv("KUBECTL_APPLYSET", "true");
    const objects = [member("set", "set-kept"), member("set", "set-old")];
    await kubectl("apply -n default --applyset=set --prune -f-", objects);
    vi.unstubAllEnvs();
    const options = { applyset: "set", namespace: "default", prune: true };

    await kubectl("annotate --overwrite secret/set applyset.kubernetes.io/tooling=other/v1");
    await expect(run([objects[0]], options)).rejects.toThrow("is managed by other");

    await kubectl("annotate --overwrite secret/set applyset.kubernetes.io/tooling=kubectl/v1");
    const confirm = async () => Boolean(await kubectl("delete secret/set"));
    const { steps } = await run([objects[0]], { ...options, confirm });
    expect(steps).toMatchObject([left("set-old", "Secret default/set does not exist")]);
    expect(await get("cm/set-old")).not.toBeNull();
  });

  it("says that a finalizer holds a pruned object, and does not take that object for unchanged", async () => {
    const kept = member("final", "final-kept");
    const held = member("final", "held", { finalizers: ["example.com/hold"] });
    await kubectl("apply -f-", [kept, held]);
    expect((await run([kept], { selector: "set=final", prune: true })).steps).toMatchObject([
      { name: "held", outcome: "done", reason: expect.stringContaining("until its finalizer example.com/hold") },
    ]);
    expect((await run([kept, held])).steps).toMatchObject([left("held", "it is being deleted")]);
  });

  it("leaves a recreate that would cost a StatefulSet the claims of some replicas", async () => {
    await kubectl("apply -f-", [statefulSet("old", 3)]);
    const shrunk = await run([statefulSet("new", 2)], { recreate: true });
    expect(shrunk.steps).toMatchObject([left("db", "whenScaled: Delete")]);
    expect(outcomes(await run([statefulSet("new", 3)], { recreate: true }))).toEqual(["recreate db: done"]);
  });

  it.each([
    ["update", "old", true],
    ["update", "old", false],
    ["recreate", "new", true],
    ["recreate", "new", false],
  ])(
    "keeps an ignored key that is written as stringData: %s to %s, server-side %s",
    async (action, type, serverSide) => {
      const name = `${action}-${serverSide}`;
      await kubectl(`apply --server-side=${serverSide} -f-`, [secret(name, "old", { token: "live", user: "a" })]);
      const config = configWith({ ignore: [{ kind: "Secret", path: "data.token", reason: "rotated" }] });
      const edited = secret(name, type, { token: "placeholder", user: "b" });
      expect(outcomes(await run([edited], { config, serverSide, recreate: true }))).toEqual([
        `${action} ${name}: done`,
      ]);
      expect((await get(`secret/${name}`)).data).toEqual({ token: btoa("live"), user: btoa("b") });
    },
  );

  it("leaves a recreate whose only cause is ignored", async () => {
    await kubectl("apply -f-", [secret("typed", "old", { user: "a" })]);
    const config = configWith({ ignore: [{ kind: "Secret", path: "type", reason: "set elsewhere" }] });
    const { steps } = await run([secret("typed", "new", { user: "b" })], { config, recreate: true });
    expect(steps).toMatchObject([left("typed", "ones that a rule ignores")]);
  });

  it("sends a manifest's wrong uid in a dry run, so that the server refuses it", async () => {
    await kubectl("apply --server-side -f-", [member("uid", "uid")]);
    const objects = [member("uid", "uid", { uid: "0f8fad5b-d9cb-469f-a165-70867728950e" })];
    const { resources } = await diff({ objects, kubeconfig: plane.kubeconfig, serverSide: true, dryRun: "server" });
    expect(resources[0].action).toMatch(/rejected|recreate/);
    expect(resources[0].reasons).toMatchObject([{ message: expect.stringContaining("uid") }]);
  });

  it("warns of a manager that it passes over, of --exclude beside --prune, and of an unknown ignore path", async () => {
    const warningsOf = async (objects, options) => {
      const { plan } = await run(objects, { ...options, confirm: () => false });
      return plan.warnings;
    };
    const piped = { ...member("piped", "piped"), data: { a: "1" } };
    await kubectl("apply --server-side --field-manager=pipeline -f-", [piped]);
    expect(await warningsOf([piped], {})).toEqual([expect.stringContaining("give --field-manager pipeline")]);
    expect(await warningsOf([piped], { fieldManager: "pipeline" })).toEqual([]);

    await kubectl("apply -f-", [member("ex", "ex-old")]);
    const objects = [member("ex", "ex-new"), core("Secret", "ex-heir", {}, { labels: { set: "ex" } })];
    const pruning = { selector: "set=ex", prune: true };
    expect(await warningsOf(objects, pruning)).toEqual([]);
    expect(await warningsOf(objects, { ...pruning, exclude: ["Secret"] })).toContainEqual(
      expect.stringContaining("may replace or need what is pruned"),
    );

    const config = configWith({ ignore: [{ kind: "Deployment", path: "spec.replica", reason: "scaled" }] });
    expect(await warningsOf(objects, { config })).toEqual([expect.stringContaining("has no spec.replica")]);
  });

  it("does not ask one owner to prune before another has created", async () => {
    const [kept, old, heir] = ["flux-kept", "flux-old", "flux-heir"].map((name) => member("flux", name));
    await kubectl("apply -f-", [kustomization("giver", [kept, old]), kustomization("taker", [])]);
    await kubectl("apply --server-side --field-manager=kustomize-controller -f-", [
      owned(kept, "giver"),
      owned(old, "giver"),
    ]);
    const sources = ["giver", "taker"].map((name) => ({ name, files: `${name}.json`, flux: `ks/${name}` }));
    const config = configWith({ sources }, { giver: [kept], taker: [heir] });
    expect((await run(undefined, { config, prune: true })).steps).toMatchObject([
      { name: "flux-heir", outcome: "requested" },
      left("flux-old", "until the create of ConfigMap default/flux-heir"),
    ]);
    expect((await get("kustomization/giver -n flux-system")).metadata.annotations).not.toHaveProperty([
      "reconcile.fluxcd.io/requestedAt",
    ]);
  });

  it("lets a source see the CRDs and namespaces of those before it, in diff, a snapshot and sync", async () => {
    const resource = { ...widget("w", {}), metadata: { name: "w", namespace: "fresh" } };
    const files = {
      first: [namespace("fresh"), widgetCrd({ size: { type: "integer", default: 3 } })],
      second: [resource],
    };
    const sources = ["first", "second"].map((name) => ({ name, files: `${name}.json` }));
    const config = configWith({ sources }, files);
    const { kubeconfig } = plane;
    const live = join(plane.folder, "sources.snapshot");
    await snapshot({ config, kubeconfig, outputFile: live });

    for (const against of [{ kubeconfig }, { live }]) {
      const { resources } = await diff({ config, ...against, includeObjects: true });
      expect(resources.map(({ action }) => action)).toEqual(["create", "create", "create"]);
      expect(resources.find(({ kind }) => kind === "Widget").predicted.spec).toEqual({ size: 3 });
    }
    expect((await diff({ config, kubeconfig, sources: ["second"] })).resources).toMatchObject([{ action: "rejected" }]);
    expect((await run(undefined, { config })).steps.map(({ outcome }) => outcome)).toEqual(["done", "done", "done"]);
    expect((await get("widget/w -n fresh")).spec).toEqual({ size: 3 });
  });
});

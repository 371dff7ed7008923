import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { serveSources, testFolder } from "../page/served.js";
import { describeLive } from "../support/live.js";
import { startReplica } from "./deploy-process.js";
import { configMap, put } from "./running.js";

const CONFIG = "version: 1\nsources: [{name: shop, files: [shop]}]";
const PLANTED = ["planted-in-the-source", "planted-in-the-cluster"];
const list = (...items: unknown[]) => ({ apiVersion: "v1", kind: "List", items });
const maps = (...names: string[]) => names.map((name) => configMap(name, "1"));
const secret = (name: string, password: string) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, namespace: "default" },
  stringData: { password },
});
const web = (image: string) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", namespace: "default" },
  spec: {
    selector: { matchLabels: { app: "web" } },
    template: { metadata: { labels: { app: "web" } }, spec: { containers: [{ name: "web", image }] } },
  },
});

describeLive("serve, started again", (plane) => {
  const kubectl = async (line: string, input?: string) =>
    expect(await plane.kubectl(line.split(" "), input)).toMatchObject({ code: 0 });
  const apply = (...objects: unknown[]) => kubectl("apply -f -", JSON.stringify(list(...objects)));

  async function start(cwd: string, ...flags: string[]) {
    const common = [`--kubeconfig=${plane.kubeconfig}`, "--listen=0", "--poll=200ms", "--grace=0s", "-n", "default"];
    const serve = await startReplica(cwd, [...common, ...flags]);
    await serve.logged("ready");
    return serve;
  }

  /** By name: which side moved, or that the object is an orphan. */
  async function verdictsOf(serve) {
    const { resources, looseEnds } = await serve.json("diff");
    const differing = resources.filter(({ action }) => action !== "unchanged");
    return Object.fromEntries([
      ...differing.map(({ name, moved, changes }) => [name, moved ?? changes[0]?.moved ?? "unknown"]),
      ...looseEnds.map(({ name, type }) => [name, type]),
    ]);
  }

  function savedText(folder: string) {
    const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
    return files.map((name) => readFileSync(join(folder, name), "utf8")).join();
  }

  function expectNoSecretIn(folder: string) {
    const forms = PLANTED.flatMap((value) => [value, btoa(value)]);
    expect(forms.filter((form) => savedText(folder).includes(form))).toEqual([]);
  }

  it("keeps the times, the sides and the orphans of the objects that are still the same", async () => {
    const { cwd } = workspace({ "kubedelta.yaml": CONFIG });
    const stay = [...maps("edited", "edited-twice", "remade", "deleted"), secret("login", PLANTED[0]), web("web:1")];
    const all = [...stay, ...maps("committed", "left", "left-remade", "left-deleted", "left-later")];
    await apply(...all);
    put(cwd, "shop/all.json", list(...all));
    const first = await start(cwd);
    const edits = ["edited", "edited-twice", "remade"].map((name) => configMap(name, "2"));
    await apply(...edits, secret("login", PLANTED[1]), web("web:2"));
    await kubectl("delete configmap deleted");
    const drift = Object.fromEntries(stay.map(({ metadata }) => [metadata.name, "cluster"]));
    await expect.poll(() => verdictsOf(first), { timeout: 60_000 }).toEqual(drift);
    put(cwd, "shop/all.json", list(...stay, configMap("committed", "2"), ...maps("left-later")));
    const orphans = { left: "orphaned", "left-remade": "orphaned", "left-deleted": "orphaned" };
    await expect
      .poll(() => verdictsOf(first), { timeout: 60_000 })
      .toEqual({ ...drift, ...orphans, committed: "source" });
    const { firstSeen } = await first.json("review");
    expect(Object.keys(firstSeen)).toHaveLength(7);
    expect(await first.stop()).toBe(0);
    expectNoSecretIn(join(cwd, ".local/state/kubedelta/serve"));

    await kubectl("delete configmap remade left-remade left-deleted");
    await apply(configMap("remade", "2"), configMap("edited-twice", "3"), ...maps("left-remade"));
    await kubectl("label deployment web team=shop");
    // A run that can read only a part of the source must neither use the state nor lose it.
    put(cwd, "shop/all.json", "{");
    put(cwd, "shop/part.json", configMap("committed", "2"));
    const second = await start(cwd);
    expect(await verdictsOf(second)).toEqual({ committed: "unknown" });
    expect(await second.stop()).toBe(0);

    put(cwd, "shop/all.json", list(...stay));
    // Nor may a run without the source.
    put(cwd, "kubedelta.yaml", "version: 1");
    expect(await (await start(cwd)).stop()).toBe(0);
    put(cwd, "kubedelta.yaml", CONFIG);
    const third = await start(cwd);
    expect(await verdictsOf(third)).toEqual({
      ...drift,
      committed: "source",
      "edited-twice": "unknown",
      remade: "unknown",
      left: "orphaned",
      "left-later": "orphaned",
    });
    const again = (await third.json("review")).firstSeen;
    const changed = Object.keys(firstSeen).filter((key) => again[key] !== firstSeen[key]);
    expect(changed).toEqual(["diff ConfigMap/default/remade"]);
    await third.stop();
  });

  it("makes no orphan of what a broken file held, and one of an object that left two sources", async () => {
    const folder = testFolder();
    const [kept, broken, passed] = maps("kept", "broken", "passed");
    await apply(kept, broken, passed);
    put(folder, "shop/kept.json", kept);
    put(folder, "shop/broken.json", broken);
    put(folder, "shop/never-whole.json", "{");
    for (const name of ["one", "two"]) put(folder, `${name}/all.json`, list(configMap(name, "1"), passed));
    const sources = ["shop", "one", "two"].map((name) => ({ name, files: name }));
    const { json } = await serveSources(plane, folder, { sources });

    put(folder, "shop/broken.json", "{");
    for (const name of ["one", "two"]) put(folder, `${name}/all.json`, configMap(name, "1"));
    const names = async () => (await json("diff")).resources.map(({ name }) => name).sort();
    await expect.poll(names, { timeout: 60_000 }).toEqual(["kept", "one", "two"]);
    expect((await json("diff")).looseEnds).toMatchObject([{ type: "orphaned", name: "passed" }]);
  });

  it("keeps the history of healing and the time of a finding through a crash", async () => {
    const { cwd } = workspace({ "kubedelta.yaml": CONFIG });
    put(cwd, "shop/key.json", secret("key", PLANTED[0]));
    await apply(secret("key", PLANTED[1]));
    const flags = ["--heal", "--state-dir=state"];
    const first = await start(cwd, ...flags);
    // Its deletion never ends.
    const held = configMap("held", "1");
    await apply({ ...held, metadata: { ...held.metadata, finalizers: ["example.com/hold"] } });
    await kubectl("delete configmap held --wait=false");
    const state = join(cwd, "state");
    await first.until("both to be saved", () => /stuck-deleting.*"outcome":"done"/s.test(savedText(state)));
    const before = await first.json("review");
    first.child.kill("SIGKILL");
    expectNoSecretIn(state);

    const after = await (await start(cwd, ...flags)).json("review");
    expect(after.healing.history).toMatchObject([{ name: "key", paths: ["data.password"] }]);
    expect(after.healing.history).toEqual(before.healing.history);
    const key = "stuck-deleting ConfigMap/default/held";
    expect(after.firstSeen[key]).toBe(before.firstSeen[key]);
    expect(after.firstSeen[key]).toBeDefined();
  });
});

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { syncRequestOf } from "../../src/commands/sync/request.js";
import { sync } from "../../src/commands/sync/sync.js";
import { syncUnits } from "../../src/commands/sync/sync-units.js";
import { workspace } from "../cli/run.js";
import { commit } from "../serve/running.js";
import { describeArgocd } from "../support/argocd.js";
import { EXCLUSIONS, testGates } from "./argocd-gates.js";
import { configMap } from "./objects.js";

const heal = (options) => syncUnits({ ...syncRequestOf(options), isHealing: true });
const DAY = 86_400_000;
const ALWAYS = { schedule: "* * * * *", duration: "1h", applications: ["*"] };
const GLOBAL_PROJECTS = [{ projectName: "global", labelSelector: { matchLabels: { inherits: "yes" } } }];

const map = (name, value, more = {}) => configMap(undefined, name, { value, ...more });
const migration = (value) => configMap(undefined, "migration", { value }, { "argocd.argoproj.io/hook": "PreSync" });
const outcomes = ({ steps }) => steps.map(({ action, name, outcome }) => `${action} ${name}: ${outcome}`);

describeArgocd(
  "asking Argo CD to sync",
  (argocd, plane) => {
    /** A synced Application, with a source for each folder that the files are in. */
    async function deployed(name, files, spec = {}) {
      const { cwd } = workspace();
      const first = commit(cwd, files);
      const paths = [...new Set(Object.keys(files).map((file) => file.split("/")[0]))];
      const sources = paths.map((path) => ({ repoURL: `file://${cwd}`, path, targetRevision: "main" }));
      await argocd.addApplication(name, { ...(paths.length > 1 ? { sources } : { source: sources[0] }), ...spec });
      expect(await argocd.sync(name)).toMatchObject({ phase: "Succeeded" });
      const url = `/api/v1/namespaces/${name}/configmaps`;
      const options = {
        files: paths.map((path) => join(cwd, path)),
        argocdApp: name,
        kubeconfig: plane.kubeconfig,
        confirm: () => true,
      };
      return {
        cwd,
        first,
        sync: (more = {}) => sync({ ...options, ...more }),
        heal: (more = {}) => heal({ ...options, ...more }),
        async push(changes) {
          const id = commit(cwd, changes);
          await argocd.refresh(name);
          return id;
        },
        edit: (object, data) =>
          plane.request("PATCH", `${url}/${object}?fieldManager=rival`, { data }, "application/merge-patch+json"),
        remove: (object) => plane.request("DELETE", `${url}/${object}`),
        async values(key = "value") {
          const { items } = (await plane.request("GET", url)).body;
          return Object.fromEntries(items.map(({ metadata, data }) => [metadata.name, data[key]]));
        },
      };
    }

    it("deploys a new revision with its hooks, and repairs an edit without them", async () => {
      const ignoreDifferences = [{ kind: "ConfigMap", name: "tuned", jsonPointers: ["/data/value"] }];
      const files = { "app/a.json": map("a", "1"), "app/tuned.json": map("tuned", "1"), "app/m.json": migration("1") };
      const app = await deployed("hooks", files, { ignoreDifferences });
      await app.edit("tuned", { value: "by hand" });
      const second = await app.push({ "app/a.json": map("a", "2"), "app/m.json": migration("2") });

      // A commit that arrives after the plan is not deployed.
      const confirm = () => Boolean(commit(app.cwd, { "app/a.json": map("a", "3") }));
      const { steps } = await app.sync({ confirm });
      expect(steps).toMatchObject([
        { name: "a", outcome: "requested", reason: `it deploys revision ${second.slice(0, 7)}, and runs its hooks` },
      ]);
      expect(await argocd.finished("hooks")).toMatchObject({ phase: "Succeeded" });
      expect(await app.values()).toEqual({ a: "2", migration: "2", tuned: "by hand" });
      expect((await argocd.get("hooks")).status.history.at(-1).revision).toBe(second);

      await argocd.refresh("hooks");
      await argocd.sync("hooks");
      await Promise.all([app.edit("a", { value: "edited" }), app.edit("migration", { value: "has run" })]);
      expect(outcomes(await app.sync())).toEqual(["update a: requested"]);
      await argocd.finished("hooks");
      expect(await app.values()).toMatchObject({ a: "3", migration: "has run" });
    });

    it("asks for no sync that would do more, or other, than the plan", async () => {
      const names = ["a", "b", "old", "older"];
      const files = Object.fromEntries(names.map((name) => [`app/${name}.json`, map(name, "1")]));
      const app = await deployed("scope", files);
      const ref = (name) => ({ apiVersion: "v1", kind: "ConfigMap", namespace: "scope", name });
      const changes = { "app/a.json": map("a", "2"), "app/b.json": map("b", "2") };
      for (const name of ["old", "older"]) rmSync(join(app.cwd, `app/${name}.json`));
      commit(app.cwd, changes);
      expect((await app.sync({ prune: true })).steps.map(({ outcome, reason }) => `${outcome}: ${reason}`)).toEqual([
        ...Array(2).fill(expect.stringMatching(/^left: .*does not have this change/)),
        ...Array(2).fill(expect.stringMatching(/^left: .*still has it/)),
      ]);

      await argocd.refresh("scope");
      expect((await app.sync({ only: [ref("a")] })).steps).toMatchObject([
        {
          outcome: "left",
          reason: expect.stringContaining("also apply ConfigMap scope/b"),
          command: "argocd app sync argocd/scope",
        },
      ]);
      const { steps } = await app.sync({ only: ["a", "b", "old"].map(ref), prune: true });
      expect(steps.map(({ reason }) => reason)).toEqual(
        Array(3).fill(expect.stringContaining("would also delete ConfigMap scope/older")),
      );
      expect((await argocd.get("scope")).status.operationState.syncResult.revision).toBe(app.first);

      expect(outcomes(await app.sync())).toEqual([
        "update a: requested",
        "update b: requested",
        "delete old: left",
        "delete older: left",
      ]);
      await argocd.finished("scope");
      expect(await app.values()).toEqual({ a: "2", b: "2", old: "1", older: "1" });
      await argocd.refresh("scope");
      const pruned = await app.sync({ only: [ref("old")], prune: true, wait: {} });
      expect([outcomes(pruned), pruned.wait.outcome]).toEqual([["delete old: requested"], "healthy"]);
      expect(await app.values()).toEqual({ a: "2", b: "2", older: "1" });
      await argocd.finished("scope");
    });

    it.each([
      ["one-source", "app"],
      ["two-sources", "other"],
    ])("heals %s to the revision that was synced, and deploys no other", async (name, folder) => {
      const files = (value) => ({
        "app/a.json": map("a", value),
        [`${folder}/b.json`]: map("b", value),
        [`${folder}/c.json`]: map("c", value),
      });
      const app = await deployed(name, files("1"));
      await app.push({ ...files("2"), "app/new.json": map("new", "2") });
      await Promise.all([app.edit("b", { value: "edited" }), app.remove("c")]);
      expect(outcomes(await app.heal()).sort()).toEqual([
        "create c: requested",
        "create new: left",
        "update a: left",
        "update b: requested",
      ]);
      await argocd.finished(name);
      expect(await app.values()).toEqual({ a: "1", b: "1", c: "1" });

      await argocd.refresh(name);
      const { steps, wait } = await app.sync({ wait: {} });
      expect(steps.map(({ outcome }) => outcome)).toEqual(Array(4).fill("requested"));
      expect(wait.outcome).toBe("healthy");
      expect(await app.values()).toEqual({ a: "2", b: "2", c: "2", new: "2" });
      await argocd.finished(name);
    });

    it("ends a wait with the cause of a failed sync, and not with that of an earlier one", async () => {
      const app = await deployed("refused", { "app/a.json": map("a", "1") });
      const quotas = "/api/v1/namespaces/refused/resourcequotas";
      await app.push({ "app/b.json": map("b", "1") });
      // The quota comes after the plan, which would have foreseen it.
      async function confirm() {
        const hard = { "count/configmaps": "1" };
        const { body } = await plane.request("POST", quotas, { metadata: { name: "full" }, spec: { hard } });
        await plane.request("PUT", `${quotas}/full/status`, { ...body, status: { hard, used: hard } });
        return true;
      }
      const { wait } = await app.sync({ confirm, wait: {} });
      expect(wait.outcome).toBe("failed");
      expect(wait.objects).toMatchObject([
        { kind: "Application", cannotRecover: true, message: expect.stringMatching(/ConfigMap b: .*exceeded quota/) },
        { name: "b", health: "progressing" },
      ]);

      await plane.request("DELETE", `${quotas}/full`);
      await argocd.refresh("refused");
      expect((await app.sync({ wait: {} })).wait.outcome).toBe("healthy");
    });

    it("makes an Application's first sync, with its Namespace, but not to heal", async () => {
      const { cwd } = workspace();
      commit(cwd, { "app/a.json": map("a", "1") });
      await argocd.addApplication("first", {
        source: { repoURL: `file://${cwd}`, path: "app", directory: { recurse: true } },
        destination: { name: "in-cluster", namespace: "fresh" },
        syncPolicy: { syncOptions: ["CreateNamespace=true"] },
      });
      const options = {
        files: [join(cwd, "app")],
        argocdApp: "first",
        kubeconfig: plane.kubeconfig,
        confirm: () => true,
      };
      expect(outcomes(await heal(options))).toEqual(["create fresh: left", "create a: left"]);
      expect(outcomes(await sync(options))).toEqual(["create fresh: requested", "create a: requested"]);
      await argocd.finished("first");
      expect((await plane.request("GET", "/api/v1/namespaces/fresh/configmaps/a")).status).toBe(200);
    });

    it("never heals through a window, which lets a person pass only with manualSync", async () => {
      await argocd.addProject("global");
      await argocd.addProject("frozen", {}, { inherits: "yes" });
      const app = await deployed("windows", { "app/a.json": map("a", "1") }, { project: "frozen" });
      const deny = (project, more = {}) =>
        argocd.patchProject(project, { spec: { syncWindows: [{ kind: "deny", ...ALWAYS, ...more }] } });
      const denied = [{ outcome: "left", reason: expect.stringContaining("denies syncs now") }];
      await app.edit("a", { value: "edited" });

      // The window begins while the plan waits for its answer.
      expect((await app.sync({ confirm: () => deny("frozen") })).steps).toMatchObject(denied);
      // Argo CD caches a project with all that it inherits, and drops that only when the project itself changes.
      await deny("global", { manualSync: true });
      await deny("frozen", { applications: ["another"] });
      expect((await app.heal()).steps).toMatchObject(denied);
      expect(await app.values()).toEqual({ a: "edited" });
      await argocd.refresh("windows");
      expect(outcomes(await app.sync())).toEqual(["update a: requested"]);
      await argocd.finishedPastWindows("windows");
      expect(await app.values()).toEqual({ a: "1" });
      await argocd.patchProject("global", { spec: { syncWindows: null } });
    });

    it("is held back by a window that our clock misses, and still applies afterwards", async () => {
      await argocd.addProject("late");
      const app = await deployed("delayed", { "app/a.json": map("a", "1") }, { project: "late" });
      const yesterday = new Date(Date.now() - DAY);
      const schedule = `0 0 ${yesterday.getUTCDate()} ${yesterday.getUTCMonth() + 1} *`;
      const window = { kind: "deny", ...ALWAYS, schedule, duration: "72h", manualSync: true };
      await argocd.patchProject("late", { spec: { syncWindows: [window] } });
      await app.edit("a", { value: "edited" });
      await argocd.refresh("delayed");

      vi.setSystemTime(Date.now() + 10 * DAY);
      const report = await app.heal().finally(() => vi.useRealTimers());
      expect(outcomes(report)).toEqual(["update a: requested"]);
      const isBlocked = ({ status }) => status.operationState?.message?.includes("blocked by sync window");
      await argocd.until("delayed", "to be held back", isBlocked);
      expect(await app.values()).toEqual({ a: "edited" });

      await argocd.patchProject("late", { spec: { syncWindows: null } });
      expect(await argocd.finishedPastWindows("delayed")).toMatchObject({ phase: "Succeeded" });
      expect(await app.values()).toEqual({ a: "1" });
    });

    it("asks nothing when the Application, its revision or an object has changed since the plan", async () => {
      const app = await deployed("moving", { "app/a.json": map("a", "1") });
      await app.push({ "app/a.json": map("a", "2") });
      const rivals = {
        "the revision of Application argocd/moving": () => app.push({ "app/a.json": map("a", "3") }),
        "ConfigMap moving/a": () => app.edit("a", { note: "kept" }),
        "the spec of Application argocd/moving": () =>
          argocd.patch("moving", { spec: { syncPolicy: { syncOptions: ["Replace=true"] } } }),
      };
      for (const [what, confirm] of Object.entries(rivals)) {
        const { steps } = await app.sync({ confirm });
        expect(steps).toMatchObject([{ outcome: "failed", reason: `${what} has changed since the plan` }]);
      }
      const unnamed = await app.sync({ argocdApp: undefined, namespace: "moving" });
      expect(unnamed.steps).toMatchObject([{ outcome: "left", reason: expect.stringContaining("replaces whole") }]);
      expect((await argocd.get("moving")).status.operationState.syncResult.revision).toBe(app.first);
    });

    it("leaves an object in which Argo CD would overwrite an ignored field", async () => {
      const app = await deployed("ignoring", { "app/a.json": map("a", "1", { size: "1" }) });
      const rules = { version: 1, ignore: [{ path: "data.size", reason: "Tuned" }] };
      const { cwd } = workspace({ "kubedelta.yaml": JSON.stringify(rules) });
      await app.edit("a", { value: "edited", size: "9" });
      expect((await app.sync({ config: join(cwd, "kubedelta.yaml") })).steps).toMatchObject([
        { outcome: "left", reason: "Argo CD would also change data.size, which a rule ignores" },
      ]);
    });

    testGates(argocd, plane);
  },
  { settings: { "resource.exclusions": JSON.stringify(EXCLUSIONS), globalProjects: JSON.stringify(GLOBAL_PROJECTS) } },
);

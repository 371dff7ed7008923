import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { Journal } from "../../src/serve/heal/journal.js";
import { openState } from "../../src/serve/state/state.js";
import { kubeconfig } from "../cluster/loopback.js";
import { put, scratch } from "./running.js";

const FORBIDDEN = "forbidden: the user lacks permission to get namespaces at the cluster scope";
const NOTHING = { sources: [], timings: {} };
const TIMED = { sources: [], timings: { rule: { since: "2026-01-01T00:00:00Z", graceSeenMs: 5 } } };

function place() {
  const folder = scratch();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const logs = [];
  const log = (level, message, fields) => logs.push({ level, message, ...fields });

  /** Without a uid, the cluster does not show its namespaces. */
  function open({ uid = "one", reason = FORBIDDEN, path = join(folder, "state"), isDefault = false, ...options } = {}) {
    const system = uid ? { state: "found", value: { metadata: { uid } } } : { state: "unreadable", reason };
    return openState({ path: isDefault ? undefined : path }, { get: async () => [system] }, { ...options, log });
  }
  async function leave(content: object, options = {}) {
    const { findings } = await open(options);
    findings.save(() => content);
    await findings.close();
    return findings.path;
  }
  return { folder, logs, log, open, leave, errors: () => logs.filter(({ level }) => level === "error") };
}

it("gives the state back for the same cluster and scope alone, and keeps it while another runs", async () => {
  const { open, leave } = place();
  const scope = { namespaces: ["a", "b"] };
  const file = await leave(TIMED, scope);
  expect(statSync(file).mode & 0o077).toBe(0);
  const others = [{ uid: "two" }, { namespaces: ["a"] }, { sources: ["a"] }, { config: "a" }, { clusterScoped: true }];
  for (const other of [...others, { discovery: {} }, { discovery: { cluster: "production" } }]) {
    expect((await open({ ...scope, ...other })).restored).toBeUndefined();
    await leave(NOTHING, { ...scope, ...other });
  }
  expect((await open({ namespaces: ["b", "a"] })).restored).toEqual({ version: 1, ...TIMED });
});

it("knows a cluster by its address where it may not read kube-system", async () => {
  const { folder, open, leave } = place();
  const at = (port: number) => {
    put(folder, "config", kubeconfig({ server: `https://127.0.0.1:${port}` }, { token: "unused" }));
    return { uid: "", kubeconfig: join(folder, "config") };
  };
  await leave(TIMED, at(1));
  expect((await open(at(2))).restored).toBeUndefined();
  expect((await open(at(1))).restored).toMatchObject(TIMED);
});

it("does not take a cluster for another when kube-system cannot be read for a moment", async () => {
  const { open, logs } = place();
  const failing = { uid: "", reason: "could not get namespaces: the server answered 503" };
  await expect(open(failing)).rejects.toThrow(/kube-system.*503$/);
  expect(await open({ ...failing, isDefault: true })).toBeUndefined();
  expect(logs).toMatchObject([{ level: "warn", reason: expect.stringContaining("503") }]);
});

it.each([
  ["", "it is not JSON"],
  ['{"version":1,"sources":[', "it is not JSON"],
  ["null", "its content is not what kubedelta writes"],
  ['{"version":1,"sources":[],"timings":{"a":{"since":"soon","graceSeenMs":0}}}', "timings.a.since is not what"],
  ['{"version":2}', "a later kubedelta wrote it, in version 2"],
])("reports a file that holds %j, and keeps it", async (content, reason) => {
  const { open, leave, errors } = place();
  const file = await leave(TIMED);
  writeFileSync(file, content);
  await leave(NOTHING);
  expect(errors()).toMatchObject([{ file, reason: expect.stringContaining(reason) }]);
  expect(readFileSync(errors()[0].keptAs, "utf8")).toBe(content);
  expect((await open()).restored).toMatchObject(NOTHING);
});

it("reads a file that an editor has saved", async () => {
  const { open, leave } = place();
  const text = JSON.stringify({ version: 1, ...TIMED }, null, 2).replaceAll("\n", "\r\n");
  writeFileSync(await leave(NOTHING), `\ufeff${text}`);
  expect((await open()).restored).toMatchObject(TIMED);
});

it("refuses a folder that it was given and cannot use, and only warns of the default one", async () => {
  const { folder, open, leave, logs } = place();
  put(folder, "file", "");
  const path = join(folder, "file/state");
  vi.stubEnv("XDG_STATE_HOME", path);
  onTestFinished(() => void vi.unstubAllEnvs());
  const reason = expect.stringMatching(/^cannot create the folder .*file\/state.*: a file is in its way.*--state-dir/);
  await expect(open({ path })).rejects.toMatchObject({ message: reason });
  expect(await open({ isDefault: true })).toBeUndefined();
  expect(logs).toMatchObject([{ level: "warn", reason }]);
  await expect(open({ path: "" })).rejects.toThrow("the name of the folder is empty");

  const file = await leave(TIMED);
  rmSync(file);
  mkdirSync(file);
  await expect(open()).rejects.toThrow(`cannot write ${file}: it is a directory`);
});

it("says once that it cannot save, and saves when it can again, into a new folder if it must", async () => {
  const { folder, open, errors, logs } = place();
  const { findings } = await open();
  rmSync(join(folder, "state"), { recursive: true });
  put(folder, "state", "");
  findings.save(() => TIMED);
  await expect.poll(errors).toMatchObject([{ reason: expect.stringContaining("a file is in its way") }]);
  await findings.close();
  rmSync(join(folder, "state"));
  await findings.close();
  expect([errors().length, logs.at(-1).message]).toEqual([1, "the state is saved again"]);
  expect((await open()).restored).toMatchObject(TIMED);
});

it("replaces the file and never writes into it, and only for a change", async () => {
  const { folder, open } = place();
  const { findings } = await open();
  const inodes = [];
  for (const content of [NOTHING, NOTHING, TIMED]) {
    findings.save(() => content);
    await findings.close();
    inodes.push(statSync(findings.path).ino);
  }
  expect(inodes.map((inode) => inode === inodes[0])).toEqual([true, true, false]);
  expect(readdirSync(join(folder, "state"))).toHaveLength(1);
});

it("hands the history of healing from one replica to the next, and the one that waits writes none", async () => {
  const { open, log } = place();
  const replica = async () => new Journal((await open()).healing, log);
  const entry = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", name, action: "create", changes: [] });
  const [first, second, idle] = [await replica(), await replica(), await replica()];
  first.add({ entry: entry("a"), outcome: "done" }, "shop");
  await first.close();
  second.catchUp();
  second.add({ entry: entry("b"), outcome: "done" }, "shop");
  await second.close();
  for (const journal of [first, idle]) await journal.close();
  first.catchUp();
  for (const { writes } of [first, await replica()]) expect(writes.map(({ name }) => name).sort()).toEqual(["a", "b"]);
});

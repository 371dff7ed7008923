import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { diff } from "../../src/commands/diff/diff.js";
import { unitsOf } from "../../src/commands/options/units.js";
import { NO_CLUSTER } from "../../src/live/open.js";
import { createSourceReader } from "../../src/serve/source-reader.js";
import { scratchFolder } from "../cluster/loopback.js";
import { commit, configMap, put } from "./running.js";

const { folder, write } = scratchFolder();
const configWith = (source: object) => write("kubedelta.yaml", { version: 1, sources: [{ name: "shop", ...source }] });
const live = write("live.json", { apiVersion: "v1", kind: "List", items: [configMap("a", "0")] });

function readerOf(source: object) {
  const mirror = { view: () => ({ source: { close() {} } }) };
  const [unit] = unitsOf({ config: configWith(source) }, NO_CLUSTER);
  const reader = createSourceReader(unit, mirror, () => {}, new AbortController().signal);
  onTestFinished(reader.close);
  return reader;
}

it("keeps one edition of a folder until it changes, and the last good one while it is broken or gone", async () => {
  put(folder, "plain/a.json", configMap("a", "1"));
  const { read } = readerOf({ files: "plain" });
  const { edition } = await read();
  expect((await read()).edition).toBe(edition);
  put(folder, "plain/b.json", "{");
  expect(await read()).toEqual({ edition, fault: expect.stringContaining("b.json") });
  rmSync(join(folder, "plain"), { recursive: true });
  expect(await read()).toEqual({ edition, fault: expect.stringContaining("plain") });
  put(folder, "plain/a.json", configMap("a", "2"));
  expect(await read()).toMatchObject({
    edition: { input: { manifests: [{ object: configMap("a", "2") }] } },
    fault: undefined,
  });
});

it("renders a kustomization at each poll, and withholds the words of a failure", async () => {
  mkdirSync(join(folder, "bin"));
  const kustomize = (script: string) => write("bin/kustomize", `#!/bin/sh\n${script}\n`, 0o755);
  vi.stubEnv("PATH", join(folder, "bin"));
  onTestFinished(() => void vi.unstubAllEnvs());
  kustomize(`echo '${JSON.stringify(configMap("a", "1"))}'`);
  const { read } = readerOf({ kustomize: "overlay" });
  const { edition } = await read();
  expect((await read()).edition).toBe(edition);
  kustomize("echo 'Error: bad object {password: planted}' >&2; exit 1");
  expect(await read()).toEqual({ edition, fault: expect.stringMatching(/kustomize fails\. [^{]*--show-secrets$/) });
  kustomize(`echo '${JSON.stringify(configMap("a", "2"))}'`);
  expect((await read()).edition.input.manifests[0].object.data).toEqual({ value: "2" });
});

it("follows a repository, and keeps two checkouts at most", async () => {
  const remote = join(folder, "moving");
  const { read } = readerOf({ repository: { url: "moving" }, files: "." });
  expect(await read()).toEqual({ edition: undefined, fault: expect.stringContaining("cannot fetch") });
  const files: string[] = [];
  for (const value of ["1", "2", "3"]) {
    const id = commit(remote, { "a.json": configMap("a", value) });
    const { edition } = await read();
    expect(edition.checkout.commit).toBe(id);
    expect((await read()).edition).toBe(edition);
    files.push(edition.unit.sources[0].paths[0]);
  }
  expect(files.map((file) => existsSync(file))).toEqual([false, true, true]);
});

it("lets diff read a commit of a repository, and no file that a link points to", async () => {
  const remote = join(folder, "pinned");
  const first = commit(remote, { "prod/a.json": configMap("a", "1") });
  symlinkSync(write("outside.json", configMap("outside", "1")), join(remote, "prod/link.json"));
  commit(remote, { "prod/a.json": configMap("a", "2") });
  const at = (ref: string) => diff({ config: configWith({ repository: { url: remote, ref }, files: "prod" }), live });
  expect(await at(first)).toMatchObject({
    resources: [{ file: "prod/a.json", changes: [{ after: "1" }] }],
    errors: [],
  });
  expect(await at("main")).toMatchObject({
    resources: [{ changes: [{ after: "2" }] }],
    errors: [{ file: "prod/link.json" }],
  });
  await expect(at("none")).rejects.toThrow(/cannot fetch .*none/);
});

it("does not repeat the password in a repository's URL", async () => {
  const { fault } = await readerOf({ repository: { url: `file://user:planted@${folder}/none` }, files: "." }).read();
  expect(fault).toContain("cannot fetch");
  expect(fault).not.toContain("planted");
});

it.each([
  [{ repository: { url: "x" }, files: "a/../.." }, "not a path inside the repository"],
  [{ repository: { url: "x" }, chart: "/chart", release: "a" }, "not a path inside the repository"],
  [{ repository: { url: "x" }, release: "a" }, "needs files, kustomize or chart"],
  [{ repository: { url: "--help" }, files: "." }, "cannot start with -"],
  [{ repository: { url: "x", ref: "a:b" }, files: "." }, "not the name of a branch"],
  [{ repository: { url: "x", branch: "a" }, files: "." }, "branch"],
])("refuses the source %j", (source, message) => {
  expect(() => unitsOf({ config: configWith(source) }, NO_CLUSTER)).toThrow(message);
});

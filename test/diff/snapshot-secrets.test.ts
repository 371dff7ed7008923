import { afterEach, describe, expect, it, vi } from "vitest";
import { newSnapshotKey } from "../../src/live/snapshot/snapshot-key.js";
import { createSnapshotWriter } from "../../src/live/snapshot/snapshot-writer.js";
import { LAST_APPLIED } from "../../src/object/identity.js";
import { found } from "../../src/object/live-source.js";
import { renderGithub } from "../../src/render/formats/github.js";
import { renderJunit } from "../../src/render/formats/junit.js";
import { renderMarkdown } from "../../src/render/formats/markdown.js";
import { renderSarif } from "../../src/render/formats/sarif.js";
import { diffExitCode } from "../../src/report/diff-report.js";
import { digestRelease } from "../../src/tools/helm/release-digests.js";
import { diffAgainst, parseLines } from "../support/offline.js";

const KEY = "a key that is long enough";
const SECRETS = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true };

const secret = (fields, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", namespace: "shop", ...metadata },
  type: "Opaque",
  ...fields,
});
const LIVE = secret({ data: { password: btoa("hunter2"), again: btoa("hunter2") } });
const withPassword = (password, metadata = {}) => secret({ stringData: { password } }, metadata);

async function saved(objects, snapshotKey = undefined) {
  let text = "";
  const write = async (part) => {
    text += part;
  };
  const info = { name: "prod", serverVersion: "v1.34.3", defaultNamespace: "shop" };
  const digestKey = newSnapshotKey(snapshotKey);
  const writer = createSnapshotWriter(write, info, false, digestKey && { key: digestKey, digestRelease });
  await writer.resource(SECRETS, found(SECRETS));
  await writer.objects(objects);
  await writer.list(SECRETS, "shop", found(objects.length));
  await writer.finish();
  return text;
}

const answerOf = (report) => [report.resources[0].action, diffExitCode(report)];

afterEach(() => vi.unstubAllEnvs());

describe("a snapshot without a key", () => {
  it("leaves a Secret unchecked, which does not fail the run in any format", async () => {
    const report = await diffAgainst(await saved([LIVE]), [withPassword("changed")]);
    expect(answerOf(report)).toEqual(["unchecked", 0]);
    expect(report.resources[0].reasons).toMatchObject([
      { path: "data", message: expect.stringContaining("KUBEDELTA_SNAPSHOT_KEY") },
    ]);
    const sarif = JSON.parse([...renderSarif(report, { version: "1", hash: String })].join("")).runs[0];
    expect([sarif.invocations[0].executionSuccessful, sarif.results[0].level]).toEqual([true, "warning"]);
    expect([...renderJunit(report)].join("")).toMatch(/failures="0" errors="0" skipped="1".*<skipped message=/s);
    expect(renderGithub(report)).toMatch(/^::warning title=kubedelta%3A unchecked::/);
    expect(renderMarkdown(report)).toContain("**1 unchecked for lack of Secret values.");
  });

  it("still fails the run for another object that is unchecked", async () => {
    const other = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "web" } };
    expect(diffExitCode(await diffAgainst(await saved([LIVE]), [withPassword("x"), other]))).toBe(2);
  });

  it("reports a change that is sure, with a note on the values", async () => {
    const report = await diffAgainst(await saved([LIVE]), [withPassword("x", { labels: { tier: "db" } })]);
    expect(answerOf(report)).toEqual(["update", 1]);
    expect(report.resources[0].notes).toContainEqual(expect.objectContaining({ kind: "unknown", path: "data" }));
  });

  it("calls a Secret unchanged when its manifest states no value", async () => {
    expect(answerOf(await diffAgainst(await saved([LIVE]), [secret({})]))).toEqual(["unchanged", 0]);
  });

  it("leaves a withheld annotation unchecked", async () => {
    const annotated = (hash) => secret({}, { annotations: { hash } });
    const report = await diffAgainst(await saved([annotated("1")]), [annotated("2")]);
    expect(report.resources[0]).toMatchObject({
      action: "unchecked",
      reasons: [{ path: "metadata.annotations.hash" }],
    });
  });

  it("keeps a last-applied annotation unreadable, as kubectl refuses it", async () => {
    const live = secret({}, { annotations: { [LAST_APPLIED]: "{" } });
    expect(answerOf(await diffAgainst(await saved([live]), [secret({})]))).toEqual(["rejected", 2]);
  });

  it("stays at version 1, and needs no key to be read", async () => {
    const text = await saved([LIVE]);
    expect(parseLines(text)[0].version).toBe(1);
    vi.stubEnv("KUBEDELTA_SNAPSHOT_KEY", "");
    expect(answerOf(await diffAgainst(text, [withPassword("x")]))).toEqual(["unchecked", 0]);
  });
});

describe("a snapshot with a key", async () => {
  const text = await saved([LIVE], KEY);

  it.each([
    ["hunter2", "unchanged", 0],
    ["hunter3", "update", 1],
    ["", "update", 1],
    ["withheld-by-kubedelta", "update", 1],
  ])("finds the password %j %s", async (password, action, code) => {
    vi.stubEnv("KUBEDELTA_SNAPSHOT_KEY", `${KEY}\n`);
    const report = await diffAgainst(text, [withPassword(password)], { showSecrets: true });
    expect(answerOf(report)).toEqual([action, code]);
    expect(report.resources[0].notes.filter(({ kind }) => kind === "unknown")).toEqual([]);
    for (const change of report.resources[0].changes) expect(change.before).toBe("*** (before)");
  });

  it("sees a changed value of an immutable Secret, and a changed annotation", async () => {
    const frozen = await saved([{ ...LIVE, immutable: true }], KEY);
    expect(answerOf(await diffAgainst(frozen, [withPassword("x")], { snapshotKey: KEY }))).toEqual(["recreate", 1]);
    const annotated = (hash) => secret({}, { annotations: { hash } });
    const hashed = await saved([annotated("1")], KEY);
    expect(answerOf(await diffAgainst(hashed, [annotated("1")], { snapshotKey: KEY }))).toEqual(["unchanged", 0]);
    expect(answerOf(await diffAgainst(hashed, [annotated("2")], { snapshotKey: KEY }))).toEqual(["update", 1]);
  });

  it("holds no value, and no two equal digests for one value", async () => {
    const twin = { ...LIVE, metadata: { name: "twin", namespace: "shop" } };
    const both = (await saved([LIVE, twin], KEY)) + text;
    const digests = parseLines(both).flatMap((line) => Object.values(line.digests?.values ?? {}));
    expect(new Set(digests).size).toBe(6);
    expect(both).not.toMatch(new RegExp(`hunter2|${btoa("hunter2")}|${KEY}`));
  });

  it("names the remedy and fails the run when the key is missing", async () => {
    const report = await diffAgainst(text, [withPassword("hunter2")]);
    expect(answerOf(report)).toEqual(["unchecked", 2]);
    expect(report.resources[0].reasons[0].message).toMatch(/set KUBEDELTA_SNAPSHOT_KEY to the key/);
  });

  it.each([
    ["another key that is long enough", /KUBEDELTA_SNAPSHOT_KEY is not the key that .* was taken with/],
    [" ", /KUBEDELTA_SNAPSHOT_KEY is blank/],
    ["short", /KUBEDELTA_SNAPSHOT_KEY has fewer than 16 characters/],
  ])("refuses the key %j", async (key, message) => {
    vi.stubEnv("KUBEDELTA_SNAPSHOT_KEY", key);
    await expect(diffAgainst(text, [withPassword("hunter2")])).rejects.toThrow(message);
  });
});

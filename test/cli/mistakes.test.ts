import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { notCapturedLines } from "../../src/cli/snapshot.js";
import { workspace } from "./run.js";

const MANIFEST = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: shop}\n";
const SNAPSHOT = readFileSync(new URL("../../examples/cluster.snapshot", import.meta.url), "utf8");

it("does not save a snapshot over its own input, by whatever path", async () => {
  const { cwd, run } = workspace({ "dir/app.yaml": MANIFEST });
  expect(await run("snapshot dir --output-file ./dir/../dir/app.yaml")).toMatchObject({
    code: 2,
    stderr: "error: --output-file would overwrite the manifests in dir/app.yaml\n",
  });
  expect(readFileSync(join(cwd, "dir/app.yaml"), "utf8")).toBe(MANIFEST);
});

it("says once that a snapshot is no manifest", async () => {
  expect(await workspace({ saved: SNAPSHOT }).run("diff saved --live saved")).toMatchObject({
    code: 2,
    stderr: "saved: this is a snapshot, not a manifest. Give it to diff --live\n",
  });
});

it("names --live when a variable left its value empty", async () => {
  expect(await workspace().run("diff - --live=", MANIFEST)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("error: the value of --live is blank\n"),
  });
});

it("shortens a long list of what a snapshot could not capture", () => {
  expect(notCapturedLines(["a", "b"])).toEqual(["Not captured: a", "Not captured: b"]);
  expect(notCapturedLines(Array.from({ length: 80 }, (_, index) => `r${index}`)).slice(9)).toEqual([
    "Not captured: r9",
    'The snapshot lists 70 more reasons, in its lines with "unreadable".',
  ]);
});

it("does not pass a run that was given Helm's --version", async () => {
  const { run } = workspace();
  expect(await run("diff --chart web --version 1.2.3 --release web")).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("give --chart-version"),
  });
  expect(await run("diff --version")).toEqual(await run("--version"));
});

it.each([
  ["-n shop status", "Name a command first, and then its flags"],
  ["plan", "Run plan in a clone of your GitOps repository"],
  ["diff Chart.yaml --live saved", "Give the chart with --chart DIR --release NAME"],
  ["upgrade a b --fail-on braking", "Did you mean breaking?"],
])("says what to do after %s", async (args, advice) => {
  const { code, stderr } = await workspace({ "Chart.yaml": "name: web\n", saved: SNAPSHOT }).run(args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(advice)]);
});

it("says where to get git", async () => {
  const { stderr } = await workspace().shell(`PATH=/nowhere "${process.execPath}" "$CLI" plan`);
  expect(stderr).toContain("git is not on PATH. Install it: https://git-scm.com/downloads\n");
});

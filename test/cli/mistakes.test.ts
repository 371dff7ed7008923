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

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { linesOf, openFile } from "../../src/live/snapshot/file-bytes.js";
import { lineStoreFor } from "../../src/live/snapshot/line-store.js";
import { readSnapshot } from "../../src/live/snapshot/read-snapshot.js";
import { snapshotSource } from "../../src/live/snapshot/snapshot-source.js";
import { createSnapshotWriter } from "../../src/live/snapshot/snapshot-writer.js";
import { refOf } from "../../src/object/identity.js";
import { workspace } from "../cli/run.js";
import { widget } from "../support/widgets.js";

it("reads the objects of a large snapshot back from its file, unless that has changed", async () => {
  const resource = { apiVersion: "example.com/v1", kind: "Widget", plural: "widgets", namespaced: true };
  const objects = Array.from({ length: 250 }, (_, index) => widget(`w${index}`, { text: "é".repeat(index) }));
  let text = "\ufeff";
  const write = async (piece) => {
    text += piece.replaceAll("\n", "\r\n\n").replaceAll("\\u00e9", "é");
  };
  const writer = createSnapshotWriter(write, { name: "test", defaultNamespace: "default" }, false);
  await writer.objects(objects);
  await writer.list(resource, undefined, { state: "found" });
  await writer.finish();
  const path = join(workspace({ snapshot: text }).cwd, "snapshot");

  const store = lineStoreFor(path, 0);
  const source = snapshotSource(await readSnapshot(linesOf(await openFile(path), path), path, store), path, store);
  expect(await source.list(resource)).toEqual({ state: "found", value: objects });
  const answers = await source.get(resource, objects.map(refOf));
  expect(answers.map(({ value }) => value)).toEqual(objects);
  writeFileSync(path, "");
  expect(() => answers[0].value).toThrow("changed while it was read");
  await expect(source.list(resource)).rejects.toThrow("changed while it was read");
  source.close();
});

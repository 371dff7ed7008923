import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { readManifests } from "../../src/manifests/read.js";

const manifest = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;
const names = (input) => input.manifests.map(({ object }) => object.metadata.name);

function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

it("reads manifests from a folder by name, and subfolders only when asked", async () => {
  const folder = folderWith({
    "c.yml": manifest("c"),
    "a.yaml": manifest("a"),
    "b/x.yaml": manifest("b"),
    "d.txt": manifest("d"),
  });
  expect(names(await readManifests([folder]))).toEqual(["a", "c"]);
  expect(names(await readManifests([folder], { recursive: true }))).toEqual(["a", "b", "c"]);
  expect(names(await readManifests([join(folder, "d.txt")]))).toEqual(["d"]);
});

it("reads each encoding that has a byte order mark", async () => {
  const text = `\ufeff${manifest("é")}`;
  const utf16 = () => Buffer.from(text, "utf16le");
  const folder = folderWith({ "8.yaml": text, "le.yaml": utf16(), "be.yaml": utf16().swap16() });
  expect(names(await readManifests([folder]))).toEqual(["é", "é", "é"]);
});

it("names each path that gives nothing, and reads the others", async () => {
  const folder = folderWith({ "a.yaml": manifest("a"), "outer/inner/b.yaml": manifest("b") });
  symlinkSync("nowhere", join(folder, "broken.yaml"));
  const input = await readManifests([join(folder, "missing.yaml"), join(folder, "outer"), folder]);
  expect(names(input)).toEqual(["a"]);
  expect(input.problems).toEqual([
    { file: join(folder, "missing.yaml"), message: "no such file or directory" },
    { file: join(folder, "outer"), message: expect.stringMatching(/no .yaml.*Use -R/) },
    { file: join(folder, "broken.yaml"), message: "no such file or directory" },
  ]);
});

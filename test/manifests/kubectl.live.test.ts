import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { parseManifests } from "../../src/manifests/parse.js";
import { readManifests } from "../../src/manifests/read.js";
import { yamlLines } from "../../src/render/text/yaml-text.js";
import { decodeText } from "../../src/system/text-encoding.js";
import { awkwardJson } from "../render/awkward-json.js";
import { findBinaries } from "../support/binaries.js";
import { readWithKubectl } from "../support/kubectl-read.js";
import { CASES, summarize } from "./kubectl-cases.js";

const thing = (name: string, rest = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Thing",
  metadata: { name },
  ...rest,
});
const objectsOf = (input) => input.manifests.map((manifest) => manifest.object);

describe.skipIf(!findBinaries())("the real kubectl", () => {
  it("reads each case as recorded (`vitest -u` records again)", async () => {
    const readings = Object.fromEntries(Object.keys(CASES).map((name) => [name, ""]));
    const pending = Object.entries(CASES).values();
    const work = async () => {
      for (const [name, text] of pending) {
        const objects = await readWithKubectl(text);
        readings[name] = objects ? summarize(objects) : "refused";
      }
    };
    await Promise.all([work(), work(), work()]);
    await expect(`${JSON.stringify(readings, null, 2)}\n`).toMatchFileSnapshot("../recorded/kubectl-input.json");
  });

  it("decodes bytes as we do", async () => {
    const text = `${yamlLines(thing("a", { v: "é😀" })).join("\r\n")}\r\n`;
    const utf16 = () => Buffer.from(`\ufeff${text}`, "utf16le");
    const invalid = Buffer.concat([Buffer.from(`${text}w: a`), Buffer.from([0xe9, 0x20, 0xe2, 0x82, 0x62])]);
    for (const bytes of [Buffer.from(`\ufeff${text}`), utf16(), utf16().swap16(), invalid]) {
      expect(objectsOf(parseManifests(decodeText(bytes), "f"))).toEqual(await readWithKubectl(bytes));
    }
  });

  it("takes the same files from a folder, in the same order", async () => {
    const folder = mkdtempSync(join(tmpdir(), "kubedelta-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const names = "b.yaml B.yml 10.json 9.yaml .hidden.yaml c.YAML d.txt a/z.yaml a-b.yaml a.yaml e.yaml/f.yml".split(
      " ",
    );
    for (const [index, name] of names.entries()) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), JSON.stringify(thing(`n${index}`)));
    }
    symlinkSync("d.txt", join(folder, "link.yaml"));
    symlinkSync("a", join(folder, "linked-folder"));
    for (const recursive of [false, true]) {
      const expected = await readWithKubectl("", ["-f", folder, `--recursive=${recursive}`]);
      expect(objectsOf(await readManifests([folder], { recursive }))).toEqual(expected);
    }
  });

  it("reads back the YAML that we print", async () => {
    const objects = fc.sample(awkwardJson, { seed: 1, numRuns: 3000 }).map((v, index) => thing(`n${index}`, { v }));
    const read = await readWithKubectl(objects.map((object) => `${yamlLines(object).join("\n")}\n`).join("---\n"));
    expect(read?.map((object) => summarize([object]))).toEqual(objects.map((object) => summarize([object])));
  });
});

import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { loadRulesFor } from "../../../src/engine/load-rules.js";
import { diffAgainst } from "../../support/offline.js";
import { storyCrd, widget } from "./stories.js";

it("loads CEL only for documents with rules", async () => {
  expect(await loadRulesFor([storyCrd(false)])).toBeUndefined();
  expect((await loadRulesFor([storyCrd(false), storyCrd(true)]))?.usesOldSelf("oldSelf")).toBe(true);
});

it("gives diff the rules of a live CRD, and of one in the input", async () => {
  const [crd, object] = [storyCrd(true), widget("a", { small: 10 })];
  for (const report of [await diffAgainst([crd], [object]), await diffAgainst([], [crd, object])]) {
    expect(report.resources.at(-1)?.action).toBe("rejected");
    expect(JSON.stringify(report)).toContain("fails a rule: [small]");
  }
});

it("keeps CEL out of what a command imports at its start", async () => {
  const { metafile } = await build({
    absWorkingDir: fileURLToPath(new URL("../../..", import.meta.url)),
    entryPoints: ["src/index.ts"],
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
    metafile: true,
    write: false,
  });
  const eager = new Set(["src/index.ts"]);
  for (const file of eager) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== "dynamic-import") eager.add(path);
  }
  expect(eager).toContain("src/engine/load-rules.ts");
  expect([...eager].filter((path) => /\/cel(?:\/|$)/.test(path))).toEqual([]);
});

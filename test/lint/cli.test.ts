import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { replaceFile } from "../../src/system/output-file.js";
import { workspace } from "../cli/run.js";

const CLEAN = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n";
const PHANTOM = `${CLEAN}  creationTimestamp: null\n`;
const FOREIGN = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\n";

it("reports, fixes through a link with the mode kept, and then finds nothing", async () => {
  const { cwd, run } = workspace({ "real/a.yaml": PHANTOM });
  const file = join(cwd, "real/a.yaml");
  chmodSync(file, 0o666);
  symlinkSync(file, join(cwd, "a.yaml"));
  const found = await run("lint a.yaml -o json");
  expect(found.code).toBe(1);
  expect(JSON.parse(found.stdout)).toMatchObject({
    schemaVersion: 1,
    findings: [{ rule: "server-metadata", file: "a.yaml", line: 5, path: "metadata.creationTimestamp", fixable: true }],
  });
  expect(readFileSync(file, "utf8")).toBe(PHANTOM);

  expect((await run("lint --fix a.yaml real")).code).toBe(0);
  expect(readFileSync(file, "utf8")).toBe(CLEAN);
  expect(statSync(file).mode & 0o777).toBe(0o666);
  expect(lstatSync(join(cwd, "a.yaml")).isSymbolicLink()).toBe(true);
  expect(readdirSync(join(cwd, "real"))).toEqual(["a.yaml"]);
  expect(await run("lint a.yaml")).toMatchObject({ code: 0, stdout: "No findings in 1 checked object.\n" });
});

it("exits 1 for what a fix leaves, at its new line", async () => {
  const { code, stdout } = await workspace({ "a.yaml": `${PHANTOM}dta: {}\n` }).run("lint --fix a.yaml");
  expect(code).toBe(1);
  expect(stdout).toContain("a.yaml:5: error: dta is not a known field (did you mean data?)");
});

it("names what it could not check", async () => {
  const { run } = workspace({ "a.yaml": FOREIGN });
  expect(await run("lint a.yaml")).toMatchObject({ code: 2, stdout: expect.stringContaining("a.yaml:1: Widget w") });
  expect((await run("lint a.yaml --ignore-missing-schemas")).code).toBe(0);
  expect((await run("lint missing.yaml --ignore-missing-schemas")).code).toBe(2);
});

it.each([
  [`${PHANTOM}dta: {}\n---\n${FOREIGN}---\na: [`, `${CLEAN}dta: {}\n---\n${FOREIGN}---\na: [`],
  ["", ""],
  ["\u0000 not YAML", "\u0000 not YAML"],
])("filters standard input and exits 0: %#", async (input, stdout) => {
  expect(await workspace().run("lint --fix -", input)).toMatchObject({ code: 0, stdout });
});

it("says that a pipe cannot be fixed", async () => {
  const { code, stdout } = await workspace({ "a.yaml": PHANTOM }).shell('"$CLI" lint --fix <(cat a.yaml)');
  expect(code).toBe(1);
  expect(stdout).toContain("only files and standard input can be fixed");
});

it("does not overwrite a file that changed after it was read", async () => {
  const file = join(workspace().cwd, "a.yaml");
  writeFileSync(file, "newer");
  await expect(replaceFile(file, Buffer.from(PHANTOM), Buffer.from(CLEAN))).rejects.toThrow(
    "changed after it was read",
  );
  expect(readFileSync(file, "utf8")).toBe("newer");
});

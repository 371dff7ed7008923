import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { pageNamed, ROOT } from "./pages.js";

/** A copy of examples/, in which its snapshot stands in for the cluster. */
function project() {
  const made = workspace();
  cpSync(join(ROOT, "examples"), made.cwd, { recursive: true });
  return made;
}

const timeless = (text) => text.replace(/\d+ \w+ ago|just now/g, "some time ago");

it("prints what Getting started shows", async () => {
  const { shell } = project();
  const sessions = pageNamed("docs/getting-started.md").blocks.filter(({ language }) => language === "console");
  expect(sessions.length).toBeGreaterThan(0);
  for (const { content } of sessions) {
    const commands = content.match(/(?<=^\$ ).*/gm);
    const shown = content.replace(/^\$ .*\n/gm, "");
    const { stdout, stderr } = await shell(['kubedelta() { node "$CLI" "$@"; }', ...commands].join("\n"));
    expect(stderr).toBe("");
    expect(timeless(stdout)).toBe(timeless(shown));
  }
});

it.each(["README.md", "docs/getting-started.md"])("plans the example as %s shows", async (page) => {
  const { content } = pageNamed(page).blocks.find(({ language }) => language === "text");
  const { code, stdout } = await workspace().shell(`node "${join(ROOT, "scripts/plan-example.js")}"`);
  expect(code).toBe(0);
  expect(stdout).toContain(content.trim());
});

it("runs the library's example", async () => {
  const { cwd, shell } = project();
  const { content } = pageNamed("docs/reference/json-and-library.md").blocks.find(({ language }) => language === "ts");
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/kubedelta"));
  writeFileSync(join(cwd, "example.mjs"), content.replace("diff({", 'diff({ live: "cluster.snapshot",'));
  expect(await shell("node example.mjs")).toEqual({
    code: 0,
    stdout: expect.stringContaining("Deployment web update 1\n"),
    stderr: "",
  });
});

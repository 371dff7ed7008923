import { symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { configMap, enterFolder } from "../helm/support.js";
import { readInput } from "../support/read-input.js";

it("notes a linked subdirectory with manifests, which is read neither with -R nor without", async () => {
  enterFolder(undefined, {
    "app/a.yaml": configMap("a"),
    "app/deep/b.yaml": configMap("b"),
    "shared/c.yaml": configMap("c"),
    "notes/README": "",
  });
  symlinkSync("../shared", "app/shared");
  symlinkSync("../../shared", "app/deep/shared");
  symlinkSync("../notes", "app/notes");
  symlinkSync("../shared/c.yaml", "app/c.yaml");
  const linked = (path) => `${path} holds manifests, but is a link, which not even -R follows`;

  const flat = await readInput({ files: ["app"] });
  expect(flat.omissions).toEqual(["app/deep holds manifests, which only -R reads", linked("app/shared")]);
  const deep = await readInput({ files: ["app"], recursive: true });
  expect(deep.omissions).toEqual([linked("app/deep/shared"), linked("app/shared")]);
});

import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, it } from "vitest";

/** A folder imports only from the rows above it. docs/contributing/architecture.md describes each. */
const ROWS = [
  ["object"],
  ["schema", "report"],
  ["apiserver"],
  ["apply", "upgrade", "status"],
  ["diff", "lint"],
  ["render"],
  ["system"],
  ["yaml"],
  ["manifests"],
  ["live", "config"],
  ["tools"],
  ["engine"],
  ["commands"],
  ["serve", "page", "index.ts"],
  ["cli"],
];
const PURE_ROWS = 6;

const root = new URL("../src/", import.meta.url);
const folderOf = (path: string) => path.split("/")[0];
const rowOf = (path: string) => ROWS.findIndex((row) => row.includes(folderOf(path).replace(/\.js$/, ".ts")));
const sources = readdirSync(root, { recursive: true })
  .map((path) => String(path).replaceAll("\\", "/"))
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => {
    const text = readFileSync(new URL(path, root), "utf8");
    return { path, text, imports: [...text.matchAll(/(?:\bfrom |\bimport\()"([^"]+)"/g)].map(([, target]) => target) };
  });

it("has a row for every folder", () => {
  expect(sources.length).toBeGreaterThan(0);
  expect(sources.filter(({ path }) => rowOf(path) < 0).map(({ path }) => path)).toEqual([]);
});

it("imports only from rows above", () => {
  const upward = sources.flatMap(({ path, imports }) =>
    imports
      .filter((target) => target.startsWith("."))
      .map((target) => posix.join(posix.dirname(path), target))
      .filter((target) => folderOf(target) !== folderOf(path) && rowOf(target) >= rowOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

it("keeps the core free of Node, the clock and the environment", () => {
  const impure =
    /"node:|\bprocess\.\w|\bBuffer\b\.|\bDate\.now\(|new Date\(\)|\bMath\.random\(|\bperformance\.|\bconsole\./;
  expect(
    sources.filter(({ path, text }) => rowOf(path) < PURE_ROWS && impure.test(text)).map(({ path }) => path),
  ).toEqual([]);
});

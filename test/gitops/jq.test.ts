import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, vi } from "vitest";
import { runJq } from "../../src/tools/argocd/jq.js";
import { jqPicker } from "../../src/tools/argocd/model/jq-path.js";
import { scratchFolder } from "../cluster/loopback.js";
import { JQ_FILES, JQ_FLAGS, JQ_OPTIONS } from "./jq-example.js";

const { write } = scratchFolder();
const OBJECT = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace: "shop", name: "keys" },
  data: { password: "hunter2" },
  a: { "b.c": 1, list: [{ name: "x", n: 1 }, { name: "yy", n: 2 }, { n: 3 }] },
};

function pick(expression) {
  const failures = [];
  const picker = jqPicker(expression, runJq, (reason) => failures.push(reason));
  return { places: picker(OBJECT).map((place) => place.join("/")), failures };
}

describe("a jq path", () => {
  it.each([
    ['.a["b.c"], .a."b.c", .a.["b.c"]', ["a/b.c", "a/b.c", "a/b.c"]],
    [".a.list[]?.n", ["a/list/0/n", "a/list/1/n", "a/list/2/n"]],
    [".a.list[-1], .a.list[7]", ["a/list/2"]],
    [".a.list[1:]", ["a/list/1", "a/list/2"]],
    [".a.list[:-1][-1].n", ["a/list/1/n"]],
    [".a.list[1:][].n", ["a/list/1/n", "a/list/2/n"]],
    ['.a.list[] | select(.name == "x")', ["a/list/0"]],
    ['.a.list[] | select(.name != "x" and .n == 2 or .n == 1).n', ["a/list/0/n", "a/list/1/n"]],
    ['.a.list[] | select(.name and (.name | test("^y+$"))) | .name', ["a/list/1/name"]],
    [".a.list[] | select(.name | not)", ["a/list/2"]],
    [".. | select(.n? > 2)", ["a/list/2"]],
    [".missing[]?, .a", ["a"]],
  ])("%s names its places", (expression, places) => {
    expect(pick(expression)).toEqual({ places, failures: [] });
  });

  it.each([".a[", "", "unknown(1)", "(".repeat(9999)])("that does not compile is refused (%#)", (expression) => {
    expect(() => pick(expression)).toThrow(SyntaxError);
  });

  it.each([".a, .missing[]", ".a | keys", ".data.password[]", "error(.data)", "halt", ".a)] | [(1", "input"])(
    "%s fails, and quotes no value",
    (expression) => {
      expect(pick(expression)).toEqual({ places: [], failures: ["it fails on Secret shop/keys"] });
    },
  );

  it("that never ends is stopped once, and the next one works", () => {
    const onFailure = vi.fn();
    const picker = jqPicker(".a, until(false; .)", runJq, onFailure);
    expect([picker(OBJECT), picker({ ...OBJECT })]).toEqual([[], []]);
    expect(onFailure.mock.calls).toEqual([["it takes more than a second"]]);
    expect(pick(".a").places).toEqual(["a"]);
  });

  it("that exhausts the memory ignores nothing, and the next one works", () => {
    expect(pick(".a, select(.kind * 1e8)")).toEqual({ places: [], failures: ["it exhausts jq's memory"] });
    expect(pick(".a").places).toEqual(["a"]);
  });

  it("runs once for an object, however many changes it has", () => {
    const jq = vi.fn(runJq);
    const picker = jqPicker(".a", jq, expect.fail);
    jq.mockClear();
    expect([picker(OBJECT), picker(OBJECT)]).toEqual([[["a"]], [["a"]]]);
    expect(jq).toHaveBeenCalledOnce();
  });

  it("sees an empty environment", () => {
    expect(pick("select(env == {} and $ENV == {}) | .a").places).toEqual(["a"]);
  });
});

describe("jq itself", () => {
  it("has none of our environment", () => {
    expect(process.env.PATH).toBeTruthy();
    const { stdout } = runJq("env", "null");
    expect(JSON.parse(stdout).PATH).not.toBe(process.env.PATH);
  });

  it("has none of our files", () => {
    const folder = dirname(write("data.json", "1"));
    const program = `import "data" as $data {search: ${JSON.stringify(folder)}}; $data`;
    expect(runJq(program, "null")).toMatchObject({ stdout: "", stderr: expect.stringContaining("module not found") });
  });

  it("answers each of many calls", () => {
    for (let n = 0; n < 1000; n++) expect(runJq(". + 1", String(n)).stdout).toBe(String(n + 1));
  });
});

describe("the bundles", () => {
  const dist = (file) => new URL(`../../dist/${file}`, import.meta.url);
  const library = `import { diff } from "${dist("index.js")}";
    console.log(JSON.stringify(await diff(${JSON.stringify(JQ_OPTIONS)})));`;

  it.each([
    ["command", [fileURLToPath(dist("cli.cjs")), "diff", ...JQ_FLAGS, "--output=json"]],
    ["library", ["--input-type=module", "--eval", library]],
  ])("find jq, and end by themselves: %s", (_name, args) => {
    const [cwd] = Object.entries(JQ_FILES).map(([file, text]) => dirname(write(file, text)));
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8", timeout: 60_000 });
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(JSON.parse(stdout)).toMatchObject({
      resources: [{ action: "unchanged", ignored: [{ path: "data.token" }] }],
      warnings: expect.arrayContaining([expect.stringContaining("it takes more than a second")]),
    });
  });
});

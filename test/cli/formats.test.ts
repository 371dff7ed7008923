import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { describe, expect, it } from "vitest";
import { renderMarkdown } from "../../src/render/formats/markdown.js";
import { MANUAL } from "../../src/render/manual.js";
import { reportSchema } from "../../tools/schemas/generate.js";
import { reportOf, resource } from "../render/reports.js";
import { crdOfSpec, object } from "../upgrade/core/support.js";
import { workspace } from "./run.js";

const HOSTILE =
  "</code></details><img src=x>```` | [a](http://example.com) @octocat\u001b[31m\n::error::x ##[error]y {0} ]]>&\n````\n<b>";
const SECRET = "planted-value-7731";
const list = (...items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
const managedFields = [
  {
    manager: HOSTILE,
    operation: "Update",
    apiVersion: "v1",
    fieldsV1: { "f:data": { "f:a": {} }, "f:metadata": { "f:finalizers": {} } },
  },
];
const named = (kind, name, more, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace: "shop", ...metadata },
  ...more,
});
const deleting = { managedFields, deletionTimestamp: "2020-01-01T00:00:00Z", finalizers: [HOSTILE] };
const FILES = {
  "live.json": list(
    named("ConfigMap", "text", { data: { a: "plain" } }, { managedFields }),
    named("Secret", "key", { type: "Opaque", data: { a: btoa(`old-${SECRET}`) } }, deleting),
  ),
  "a, b/app.json": list(
    named("ConfigMap", "text", { data: { a: HOSTILE } }),
    named("Secret", "key", { stringData: { a: SECRET }, [HOSTILE]: SECRET }),
    {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: HOSTILE.replaceAll("/", "") },
    },
  ),
  "old.json": JSON.stringify(
    crdOfSpec(object({ [HOSTILE]: { type: "string" }, b: { type: "string", description: "Plain." } })),
  ),
  "new.json": JSON.stringify(
    crdOfSpec(object({ b: { type: "string", description: `${"word ".repeat(17)}${HOSTILE}` } })),
  ),
};
const COMMANDS = {
  diff: 'diff "a, b" --live live.json --include-objects',
  upgrade: "upgrade old.json new.json",
  status: "status --live live.json",
  lint: 'lint "a, b"',
};
const FORMATS = ["text", "json", "html", "markdown", "sarif", "github", "junit"];

function xmlElements(text) {
  const names = new Set();
  const parser = new SaxesParser();
  parser.on("opentag", ({ name }) => names.add(name));
  parser.write(text).close();
  return [...names];
}

describe.each(Object.entries(COMMANDS))("%s", (_, command) => {
  it("keeps hostile text inert and Secret values out, in every format of a saved report", async () => {
    const { shell } = workspace(FILES);
    const saved = await shell(`"$CLI" ${command} -o json > report.json`);
    expect(saved.code).toBeGreaterThan(0);
    const out = {};
    for (const format of FORMATS) {
      const { code, stdout } = await shell(`"$CLI" render report.json -o ${format}`);
      expect([format, code, stdout.includes("octocat")]).toEqual([format, 0, true]);
      for (const banned of [SECRET, btoa(SECRET), btoa(`old-${SECRET}`), "\u001b"])
        expect(stdout).not.toContain(banned);
      if (format !== "html") expect(stdout).not.toMatch(/##\[|^\s*::error::/m);
      out[format] = stdout;
    }

    const tags = new Set(new MarkdownIt({ html: true, linkify: true }).render(out.markdown).match(/(?<=<)\w+/g));
    expect(["h3", "p", "strong", "details", "summary", "code", "pre", "div"]).toEqual(
      expect.arrayContaining([...tags]),
    );
    expect(out.markdown.replace(/^(`{3,})\w+\n.*?\n\1$|<code>.*?<\/code>/gms, "")).not.toContain("@");
    expect(["testsuites", "testsuite", "testcase", "failure", "error", "system-out"]).toEqual(
      expect.arrayContaining(xmlElements(out.junit)),
    );
    for (const line of out.github.trimEnd().split("\n"))
      expect(line).toMatch(
        /^(?:::\w+ (?:file=a%2C b\/app.json,|file=new.json,)?(?:line=\d+,)?title=kubedelta%3A [a-z-]+::|kubedelta \w+: )/,
      );

    const [{ tool, results }] = JSON.parse(out.sarif).runs;
    for (const { ruleId, ruleIndex, message } of results) {
      expect([tool.driver.rules[ruleIndex].id, MANUAL.has(ruleId)]).toEqual([ruleId, true]);
      expect(message.text).not.toMatch(/\]\(|(?<!\{)\{0\}/);
    }
    expect(new Set(results.map(({ partialFingerprints }) => partialFingerprints["kubedelta/v1"])).size).toBe(
      results.length,
    );
    const direct = await shell(`"$CLI" ${command} -o sarif`);
    expect([direct.code, JSON.parse(direct.stdout).runs[0].results]).toEqual([saved.code, results]);
  });
});

it("locates a SARIF result, with a fingerprint that stays when its line moves", async () => {
  const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: text, namespace: shop}\ndata:\n  a: other\n";
  const resultIn = async (text) =>
    JSON.parse(
      (
        await workspace({ ...FILES, "my app.yaml": text }).shell(
          '"$CLI" diff "./my app.yaml" --live live.json -o sarif',
        )
      ).stdout,
    ).runs[0].results[0];
  const [first, moved] = [await resultIn(manifest), await resultIn(`# A comment\n${manifest}`)];
  expect(moved.locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "my%20app.yaml" },
    region: { startLine: 6 },
  });
  expect(moved.partialFingerprints).toEqual(first.partialFingerprints);
});

it("fits a comment, keeps the worst, and says what it left out", () => {
  const change = { op: "change", before: "x".repeat(200), after: "y\n".repeat(9000) };
  const updates = Array.from({ length: 3000 }, (_, index) =>
    resource(`object-${index}`, "update", { changes: [{ ...change, path: `data.a${index}` }] }),
  );
  const refused = resource("last", "rejected", {
    reasons: [{ cause: "invalid", path: "", message: "it is refused" }],
  });
  const comment = renderMarkdown(reportOf([...updates, refused]));
  const shown = comment.match(/<summary>/g).length;

  expect(comment.length).toBeLessThan(65_536);
  expect(comment).toMatch(/3,000 to update, 1 rejected.*?it is refused.*?object-0/s);
  expect(comment).toContain(`Left out to fit a comment:** ${(3001 - shown).toLocaleString("en")} update`);
});

it.each([
  ["", "is empty"],
  ['{\n"command": "diff",', "report.json:2: the report is cut off"],
  ['{"kind": "List"}', "is not a report"],
  ['{"schemaVersion": 2}', "upgrade it"],
  [JSON.stringify(reportOf([resource("web", "fine")])), "damaged at /resources/0/action"],
])("refuses to render %j", async (text, message) => {
  expect(await workspace({ "report.json": text }).run("render report.json")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

it("publishes the schema of today's reports: `npm run schemas` writes it", () => {
  expect(JSON.parse(read("schemas/report.schema.json"))).toEqual(JSON.parse(JSON.stringify(reportSchema())));
});

it("explains a rule", async () => {
  const { run } = workspace();
  expect((await run("explain required-added")).stdout).toMatch(
    /^required-added \(upgrade, breaking\)\n\n.*required.*\n\nManifests/,
  );
  expect(await run("explain version-skwe")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean version-skew?"),
  });
});

it.each([
  ["up", "upgrade"],
  ["diff --appl", "--applier --applyset"],
  ["diff -o mark", "markdown"],
  ["diff --applier = h", "helm"],
  ["explain stuck", "stuck-deleting"],
  ["plan --fail-on da", "danger data-loss"],
  ["upgrade --fail-on a", "affected"],
  ["help pl", "plan"],
  ["diff manif", ""],
])("completes %j in bash", async (line, words) => {
  const script = `source <("$CLI" completion bash); COMP_WORDS=(kubedelta ${line}); COMP_CWORD=${line.split(" ").length}; _kubedelta; echo "\${COMPREPLY[*]}"`;
  expect((await workspace().shell(script)).stdout).toBe(`${words}\n`);
});

it("runs as a GitHub action", async () => {
  const { shell } = workspace({ ...FILES, "my app.yaml": JSON.stringify(named("ConfigMap", "new", {})) });
  const script = fileURLToPath(new URL("../../scripts/action.sh", import.meta.url));
  const step = (args, failOn) =>
    shell(
      `RUNNER_TEMP=. GITHUB_OUTPUT=out GITHUB_STEP_SUMMARY=summary KUBEDELTA_FAIL_ON=${failOn} KUBEDELTA_ARGS='${args}' bash "${script}"`,
    );

  expect(await step('diff "my app.yaml" --live live.json', 2)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("::notice file=my app.yaml"),
  });
  expect((await shell('cat summary; source <(grep reports out); ls "$reports"')).stdout).toMatch(
    /1 to create.*report.html\nreport.json\nreport.md\nreport.sarif\nreport.xml\n$/s,
  );
  expect((await step('diff "my app.yaml" --live live.json', 1)).code).toBe(1);
  expect((await step("diff --no-such-flag", 2)).code).toBe(2);
});

import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { workspace } from "../cli/run.js";
import { widget, widgetCrd } from "../support/widgets.js";

const json = JSON.stringify;
const list = (...items) => json({ apiVersion: "v1", kind: "List", items });
const MAP = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "default" } };
const HEAD = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n";
const ANYTHING = widgetCrd({}, { spec: { "x-kubernetes-preserve-unknown-fields": true } });
const nested = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
const nestedWidget = (depth) => json(widget("a", "@")).replace('"@"', nested(depth));
const SNAPSHOT_HEADER = json({
  ...{ format: "kubedelta-snapshot", version: 1, capturedAt: "2030-01-01T00:00:00Z", context: "test" },
  ...{ defaultNamespace: "default", secretValues: "included" },
});

/** The script's `kd` has a small heap. The time is no measure of speed: it only turns a hang into a failure. */
async function capped(script: string, files = {}) {
  const { shell } = workspace({ "map.json": json(MAP), "live.json": list(ANYTHING), ...files });
  const result = await shell(`kd() { timeout 60 node --max-old-space-size=200 "$CLI" "$@"; }; ${script}`);
  expect(result.stderr).not.toMatch(/^\s+at |is a bug|FATAL/m);
  return { ...result, said: (result.stdout + result.stderr).slice(0, 5000) };
}

async function expectRefusal(script: string, message: RegExp, files = {}) {
  expect(await capped(script, files)).toMatchObject({ code: 2, said: expect.stringMatching(message) });
}

describe("size", () => {
  it.each([
    ["diff huge --live live.json", /huge: it is larger than 500 MiB/],
    ["diff map.json --live huge", /huge is too large/],
    ["render huge", /huge: it is larger than 500 MiB/],
    ["diff map.json --live live.json --config huge", /huge: it is larger than 16 MiB/],
    ["upgrade live.json live.json --approvals /dev/zero", /zero: it is larger than 16 MiB/],
    ["lint --fix - < /dev/zero", /larger than 500 MiB/],
  ])("%s is refused", (args, message) => expectRefusal(`truncate -s 3G huge; kd ${args}`, message));

  it("a snapshot's line cannot go on for ever", () =>
    expectRefusal("truncate -s 3G s; kd status --live s", /s:2: .*longer than 64 MiB/, { s: `${SNAPSHOT_HEADER}\n` }));

  it("a Helm record that unpacks to 2 GiB leaves its release unchecked", async () => {
    const bomb = Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(8 << 20, " "))));
    const labels = { owner: "helm", name: "web", status: "deployed" };
    const metadata = { name: "sh.helm.release.v1.web.v1", namespace: "default", labels };
    const record = { ...MAP, kind: "Secret", metadata, data: { release: btoa(bomb.toString("base64")) } };
    await expectRefusal("kd diff --release web --live live.json", /record .* more than 64 MiB/, {
      "live.json": list(record),
    });
  });
});

describe("nesting", () => {
  const TOO_DEEP = /nested more than \d+ levels/;

  it("just within the limit is compared and shown in every format", async () => {
    const files = {
      "deep.json": nestedWidget(498).replace(":1}", ":2}"),
      "live.json": `${json(ANYTHING)}\n${nestedWidget(498)}`,
    };
    const formats = "for o in text unified html markdown; do kd render report -o $o > /dev/null || exit; done";
    const script = `kd diff deep.json --live live.json --include-objects -o json > report; ${formats}; kd render report`;
    expect(await capped(script, files)).toMatchObject({ code: 0, stdout: expect.stringContaining("1 to update") });
  });

  it.each([
    ["JSON", nestedWidget(100_000)],
    ["YAML", `${HEAD}spec: ${"[".repeat(100_000)}`],
  ])("of %s is refused", (_, text) => expectRefusal("kd diff deep --live live.json", TOO_DEEP, { deep: text }));

  it("of a saved report is refused", () =>
    expectRefusal(
      `kd diff a.json --live live.json --include-objects -o json | sed -f deepen > report; kd render report -o html`,
      TOO_DEEP,
      { "a.json": json(widget("a", { a: "@" })), deepen: `s/"@"/${nested(100_000)}/` },
    ));

  it("of a live object leaves that object unchecked, and no other", async () => {
    const kind = { apiVersion: "example.com/v1", kind: "Widget" };
    const crds = { apiVersion: ANYTHING.apiVersion, kind: ANYTHING.kind };
    const records = [
      json({ type: "resource", ...kind, state: "found", plural: "widgets", namespaced: true }),
      json({ type: "resource", ...crds, state: "found", plural: "customresourcedefinitions", namespaced: false }),
      json({ type: "list", ...kind, state: "found" }),
      ...[json(ANYTHING), nestedWidget(9000)].map((object) => `{"type":"object","object":${object}}`),
    ];
    const files = {
      s: [SNAPSHOT_HEADER, ...records, json({ type: "end", records: records.length })].join("\n"),
      "app.json": list(widget("a", { b: 1 }), widget("b", { b: 1 })),
      "new.json": json(widgetCrd({ b: { type: "integer" } })),
    };
    const { stdout } = await capped("kd diff app.json --live s -o json --include-objects", files);
    expect(JSON.parse(stdout).resources).toMatchObject([
      { action: "unchecked", reasons: [{ message: expect.stringMatching(TOO_DEEP) }] },
      { action: "create" },
    ]);
    await expectRefusal("kd upgrade new.json --live s --fail-on affected", TOO_DEEP, files);
  });
});

describe("aliases", () => {
  const tower = (floors, ground = "[]") =>
    Array.from({ length: floors }, (_, n) => `  k${n}: &k${n} ${n ? `[${Array(10).fill(`*k${n - 1}`)}]` : ground}\n`);
  const bomb = (...args) => `${HEAD}spec:\n${tower(...args).join("")}`;

  it.each([
    ["a billion values", bomb(10)],
    ["a million small mappings", bomb(7, "{a: {}}")],
    ["a long key", bomb(5, `{${"k".repeat(1000).repeat(100)}: 1}`)],
    [
      "many documents, each within the limit",
      Array(2000)
        .fill(bomb(5, "x".repeat(500)))
        .join("---\n"),
    ],
  ])("that expand to %s are refused", (_, text) =>
    expectRefusal("kd diff bomb.yaml --live live.json > /dev/null", /aliases expand/, { "bomb.yaml": text }),
  );

  it("that are used heavily in every document are read", async () => {
    const text = Array.from({ length: 500 }, (_, n) => bomb(3, "x".repeat(200)).replace("name: a", `name: a${n}`));
    const { stdout } = await capped("kd diff many.yaml --live live.json | tail -n 3", {
      "many.yaml": text.join("---\n"),
    });
    expect(stdout).toContain("500 to create");
  });
});

describe("cost", () => {
  const text = (more) => widgetCrd({ text: { type: "string", ...more } });
  const rule = (rule) => ({ "x-kubernetes-validations": [{ rule }] });
  const entryOf = async (crd, spec) => {
    const files = { "live.json": list(crd), "a.json": json(widget("a", spec)) };
    return JSON.parse((await capped("kd diff a.json --server-side --live live.json -o json", files)).stdout)
      .resources[0];
  };
  /** No automaton is small for these, and no cache of states helps. */
  const COSTLY = "[ab]*a[ab]{999}[ab]{999}[ab]{999}[ab]{999}[cd]";
  const NOISE = Array.from({ length: 30_000 }, (_, n) => (Math.imul(n, 2654435761) >>> 0).toString(2))
    .join("")
    .replace(/./g, (bit) => "ab"[bit]);

  it("a pattern that would backtrack for ever is decided", async () => {
    const { action } = await entryOf(text({ pattern: "^(a+)+$" }), { text: `${"a".repeat(10_000)}!` });
    expect(action).toBe("rejected");
  });

  it("a large pattern on a long text is unchecked", async () => {
    expect(await entryOf(text({ pattern: COSTLY }), { text: NOISE })).toMatchObject({
      action: "unchecked",
      reasons: [{ message: expect.stringMatching(/takes too long/) }],
    });
  });

  it.each([
    ["nested loops", "self.split('').all(a, self.split('').all(b, self.split('').all(c, a + b != c)))", 2000],
    ["the size of a long text in a loop", "self.split('').all(a, self.size() > 0)", 100_000],
    ["a string that doubles", `[self]${".map(s, s + s)".repeat(40)}[0].size() > 0`, 100],
    ["a list that doubles", `[[self]]${".map(s, s + s)".repeat(40)}[0].size() > 0`, 100],
    ["a comparison of lists that double in depth", `[[self]]${".map(s, [s, s])".repeat(40)}.all(s, s == s)`, 100],
    ["a large pattern", `self.matches('${COSTLY}')`, NOISE.length],
    ["a large pattern in a loop", `self.split('').all(c, !self.matches('${COSTLY}'))`, 2000],
  ])("a rule with %s is unknown", async (_, source, length) => {
    const { action, notes } = await entryOf(text(rule(source)), { text: NOISE.slice(0, length) });
    expect({ action, kinds: notes.map(({ kind }) => kind) }).toEqual({ action: "create", kinds: ["unknown"] });
  });

  it.each([
    ["size(self.items) > 0 && size(self.names) > 0", []],
    ["self.items.exists(b, true)", ["unknown"]],
    ["self.names == self.names", ["unknown"]],
  ])("a loop around %s ends on large collections", async (body, kinds) => {
    const items = Array.from({ length: 50_000 }, (_, n) => n);
    const properties = {
      items: { type: "array", items: { type: "integer" } },
      names: { type: "object", additionalProperties: { type: "integer" } },
    };
    const crd = widgetCrd({ large: { type: "object", properties, ...rule(`self.items.all(a, ${body})`) } });
    const { notes } = await entryOf(crd, {
      large: { items, names: Object.fromEntries(items.map((n) => [`n${n}`, n])) },
    });
    expect(notes.map(({ kind }) => kind)).toEqual(kinds);
  });

  it("an upgrade whose witness would be too costly to match is undecided", async () => {
    const files = {
      "old.json": json(text({ pattern: `^a*$|^${"b{999}".repeat(4)}$` })),
      "new.json": json(text({ pattern: `^a*$|^${"b{999}".repeat(4)}$`, maxLength: 500_000 })),
    };
    const { stdout } = await capped("kd upgrade old.json new.json -o json", files);
    expect(JSON.parse(stdout).crds[0].findings).toMatchObject([{ verdict: "caution", proof: "undecided" }]);
  });

  it("an upgrade between patterns with huge automata is undecided", async () => {
    const files = {
      "old.json": json(text({ pattern: "^[ab]*a[ab]{40}$" })),
      "new.json": json(text({ pattern: "^(a|b)*a(a|b){39}[ab]$" })),
    };
    const { stdout } = await capped("kd upgrade old.json new.json -o json", files);
    expect(JSON.parse(stdout).crds[0].findings).toMatchObject([{ proof: "undecided" }]);
  });
});

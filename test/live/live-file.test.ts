import { execFileSync } from "node:child_process";
import { lstatSync, mkdtempSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openLiveSource } from "../../src/live/open.js";
import { createSnapshotWriter } from "../../src/live/snapshot/snapshot-writer.js";
import { ABSENT, found, unreadable } from "../../src/object/live-source.js";
import { openOutput } from "../../src/system/output-file.js";
import { scratchFolder } from "../cluster/loopback.js";

const { folder, write } = scratchFolder();
const open = (content) => openLiveSource({ live: write("live", content), kubeconfig: join(folder, "never-read") });
const MAPS = { apiVersion: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true };
const WIDGETS = { apiVersion: "example.com/v1", kind: "Widget", plural: "widgets", namespaced: true };
const objectOf = ({ apiVersion, kind }, namespace, name, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { namespace, name },
  ...rest,
});
const listOf = (...items) => ({ apiVersion: "v1", kind: "List", items });
const get = async (source, resource, namespace, name) => (await source.get(resource, [{ namespace, name }]))[0];
const ENCODINGS = {
  "UTF-8": (text) => text,
  "UTF-8 with a BOM and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "UTF-16LE with CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};
function fifo(name) {
  execFileSync("mkfifo", [join(folder, name)]);
  return join(folder, name);
}

describe("a plain list", () => {
  const map = objectOf(MAPS, "shop", "a", { data: { text: "é" } });

  it.each(Object.keys(ENCODINGS))("is taken as complete, in %s", async (encoding) => {
    const source = await open(ENCODINGS[encoding](JSON.stringify(listOf(map), null, 2)));
    expect(await get(source, MAPS, "shop", "a")).toEqual(found(map));
    expect(await get(source, MAPS, "other", "a")).toEqual(ABSENT);
    expect([await source.list(MAPS), await source.list(MAPS, "other")]).toEqual([found([map]), found([])]);
  });

  it("knows the built-in kinds, those of its CRDs, and those of its objects", async () => {
    const versions = [
      { name: "v1", served: true },
      { name: "v2", served: true },
      { name: "v0", served: false },
    ];
    const spec = { group: "example.com", scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions };
    const crd = objectOf(
      { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" },
      undefined,
      "widgets.example.com",
      { spec },
    );
    const [widget, policy] = [objectOf(WIDGETS, "shop", "w"), { apiVersion: "example.com/v1", kind: "Policy" }];
    const budget = objectOf({ apiVersion: "policy/v1", kind: "PodDisruptionBudget" }, "shop", "b");
    const source = await open(listOf(crd, widget, budget, objectOf(policy, undefined, "p")));
    expect([await source.resource(MAPS), await source.resource(WIDGETS)]).toEqual([found(MAPS), found(WIDGETS)]);
    expect(await source.resource(policy)).toEqual(found({ ...policy, plural: "policies", namespaced: false }));
    for (const kind of [
      { ...WIDGETS, apiVersion: "example.com/v0" },
      { ...WIDGETS, kind: "Gadget" },
      { ...budget, apiVersion: "policy/v1beta1" },
    ]) {
      expect(await source.resource(kind)).toEqual(ABSENT);
    }
    expect(await get(source, { ...WIDGETS, apiVersion: "example.com/v2" }, "shop", "w")).toEqual(found(widget));
  });

  it("notices that managedFields were left out", async () => {
    const managed = { ...map, metadata: { ...map.metadata, managedFields: [] } };
    const stripped = async (list) => (await open(list)).info.managedFieldsStripped;
    expect([await stripped(listOf(map)), await stripped(listOf(managed)), await stripped(listOf())]).toEqual([
      true,
      false,
      false,
    ]);
  });

  it.each([
    ["", /live is empty/],
    ["apiVersion: v1\nkind: List\nitems:\n- {a: [\n", /live:\d: /],
    ["apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n", /live:4: .*name/],
    ["apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n", /live:1: ConfigMap a has no namespace/],
  ])("is refused when faulty: %j", async (text, message) => {
    await expect(open(text)).rejects.toThrow(message);
  });

  it("must be a file", async () => {
    await expect(openLiveSource({ live: folder })).rejects.toThrow("it is a directory");
    await expect(openLiveSource({ live: join(folder, "none") })).rejects.toThrow("no such file");
  });

  it("can come from a FIFO", async () => {
    const live = fifo("list.fifo");
    const [source] = await Promise.all([openLiveSource({ live }), writeFile(live, JSON.stringify(listOf(map)))]);
    expect(await get(source, MAPS, "shop", "a")).toEqual(found(map));
  });
});

describe("a snapshot", async () => {
  // Its line spans several reads of the file.
  const big = objectOf(MAPS, "shop", "big", {
    data: { text: `é😀\u2028${"x".repeat(3 << 20)}` },
    count: 2n ** 63n - 1n,
  });
  const widgetAt = (version) => objectOf({ ...WIDGETS, apiVersion: `example.com/${version}` }, "shop", "w");
  let text = "";
  const info = { name: "prod", serverVersion: "v1.34.3", defaultNamespace: "shop" };
  const writer = createSnapshotWriter(
    async (part) => {
      text += part;
    },
    info,
    false,
  );
  await writer.resource(MAPS, found(MAPS));
  await writer.resource({ ...WIDGETS, kind: "Gadget" }, ABSENT);
  await writer.objects([big, big, widgetAt("v2")]);
  await writer.list(MAPS, "shop", found(1));
  await writer.list(MAPS, undefined, unreadable("forbidden: list"));
  const names = ["w", "gone", "hidden"].map((name) => ({ namespace: "shop", name }));
  await writer.gets(WIDGETS, names, [found(widgetAt("v1")), ABSENT, unreadable("forbidden: get")]);
  await writer.openApi("example.com/v1", found({ openapi: "3.0.0" }));
  const summary = await writer.finish();
  const lines = text.trimEnd().split("\n");
  const notCaptured = (reason) => unreadable(expect.stringMatching(new RegExp(`^not captured in .*live: .*${reason}`)));

  it("is ASCII, and counts each object once", () => {
    expect(Buffer.byteLength(text)).toBe(text.length);
    expect(summary).toEqual({ objects: 2, notCaptured: ["forbidden: get", "forbidden: list"] });
  });

  it.each(Object.keys(ENCODINGS))("gives back what was recorded, in %s", async (encoding) => {
    const source = await open(ENCODINGS[encoding](text));
    expect(source.info).toMatchObject({
      type: "snapshot",
      serverVersion: "v1.34.3",
      defaultNamespace: "shop",
      secretValuesWithheld: true,
    });
    expect(await source.list(MAPS, "shop")).toEqual(found([big]));
    expect(await source.get(WIDGETS, names)).toEqual([found(widgetAt("v1")), ABSENT, notCaptured("forbidden: get")]);
    expect([await source.resource(MAPS), await source.resource({ ...WIDGETS, kind: "Gadget" })]).toEqual([
      found(MAPS),
      ABSENT,
    ]);
    expect(await source.openApi("example.com/v1")).toEqual(found({ openapi: "3.0.0" }));
  });

  it("calls absent only what it looked for", async () => {
    const source = await open(text);
    expect(await get(source, MAPS, "shop", "other")).toEqual(ABSENT);
    expect(await get(source, MAPS, "elsewhere", "big")).toEqual(notCaptured("forbidden: list"));
    const unasked = [
      get(source, WIDGETS, "shop", "other"),
      source.list(WIDGETS, "shop"),
      source.resource(WIDGETS),
      source.openApi("apps/v1"),
    ];
    expect(await Promise.all(unasked)).toEqual(Array(4).fill(notCaptured("did not look")));
  });

  it("prefers the version asked for, and falls back on another", async () => {
    const source = await open(text);
    const at = (version) => get(source, { ...WIDGETS, apiVersion: `example.com/${version}` }, "shop", "w");
    expect([await at("v1"), await at("v2"), await at("v3")]).toEqual(["v1", "v2", "v2"].map(widgetAt).map(found));
  });

  it.each([
    ["cut between lines", lines.slice(0, -1).join("\n"), /cut off/],
    [
      "cut inside a line",
      text.slice(0, 5000),
      /live:4: the snapshot is damaged or cut off: this line is not a record$/,
    ],
    ["cut inside the header", text.slice(0, 40), /live:1: .*not its header/],
    ["short of a line", lines.toSpliced(3, 1).join("\n"), /has 9 records, but had 10/],
    ["followed by another", text + text, /after the end/],
    ["of a later version", text.replace('"version":1', '"version":3'), /format version 3.*upgrade/],
    ["given a record of the wrong shape", text.replace('"plural":"configmaps"', '"plural":1'), /live:2: /],
  ])("is refused when %s", async (_, content, message) => {
    await expect(open(content)).rejects.toThrow(message);
  });
});

describe("the output file", () => {
  const place = () => join(mkdtempSync(join(folder, "out-")), "file");
  const siblings = (file) => readdirSync(join(file, "..")).map((name) => join(file, "..", name));

  it("leaves the earlier file alone until it is committed", async () => {
    const file = place();
    writeFileSync(file, "old");
    const output = openOutput(file, false);
    await output.write("new");
    output.close();
    expect([siblings(file), readFileSync(file, "utf8")]).toEqual([[file], "old"]);
  });

  it("is owner-only from its first byte, even in place of a readable file behind a link", async () => {
    const [file, link] = [place(), place()];
    writeFileSync(file, "old", { mode: 0o644 });
    symlinkSync(file, link);
    const output = openOutput(link, true);
    expect(statSync(siblings(file).find((path) => path !== file)).mode & 0o777).toBe(0o600);
    await output.write("new");
    await output.commit();
    output.close();
    expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([
      "new",
      0o600,
      true,
    ]);
  });

  it("is refused where it cannot be private, or cannot be written", () => {
    expect(() => openOutput(fifo("out.fifo"), true)).toThrow("nobody else can read");
    expect(() => openOutput(join(folder, "none", "file"), false)).toThrow("its directory does not exist");
    expect(() => openOutput(folder, false)).toThrow("it is a directory");
  });
});

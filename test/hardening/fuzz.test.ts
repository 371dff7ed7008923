import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { InvalidArgumentError } from "commander";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseRule } from "../../src/apiserver/cel/parse.js";
import { membersOf, NO_FIELDS, singleton, union } from "../../src/apiserver/merge/field-set.js";
import { encodeFields } from "../../src/apiserver/merge/fields-v1.js";
import { ownersOf } from "../../src/apiserver/merge/owners.js";
import { parseDuration } from "../../src/cli/flags.js";
import { readSavedReport } from "../../src/commands/render/saved-report.js";
import { loadPolicy } from "../../src/commands/upgrade/policy.js";
import { configuredIgnoreRules } from "../../src/config/ignore-rules.js";
import { configuredSources } from "../../src/config/sources.js";
import { diff, KubedeltaError, lint, status, upgrade } from "../../src/index.js";
import { objectsSource } from "../../src/live/snapshot/list-source.js";
import { parseManifests } from "../../src/manifests/parse.js";
import { formatPath, parsePath } from "../../src/object/path.js";
import { formatQuantity, parseQuantity } from "../../src/object/quantity.js";
import { matchesSelector, parseSelector, selectorFromSpec } from "../../src/object/selector.js";
import { renderDiffText } from "../../src/render/diff/text.js";
import { renderMarkdown } from "../../src/render/formats/markdown.js";
import { runJq } from "../../src/tools/argocd/jq.js";
import { jqPicker } from "../../src/tools/argocd/model/jq-path.js";
import { readRelease } from "../../src/tools/helm/release-record.js";
import { scratchFolder } from "../cluster/loopback.js";
import { damaged, garbled, JSON_VALUE, textOf } from "./damage.js";

const SEED = Number(process.env.KUBEDELTA_TEST_SEED ?? 1);
const SCALE = Number(process.env.KUBEDELTA_FUZZ_SCALE ?? 1);
const { write } = scratchFolder();
const example = (name) => new URL(`../../examples/${name}`, import.meta.url).pathname;
const [MANIFESTS, SNAPSHOT] = ["manifests", "cluster.snapshot"].map(example);
const json = JSON.stringify;

/** `read` returns, or throws an `Own`. Some input must get through, or the inputs test nothing but the first check. */
async function fuzz(inputs, read, { Own = KubedeltaError, runs = 1000 } = {}) {
  let accepted = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await read(input);
      accepted++;
    } catch (error) {
      if (!(error instanceof Own)) throw error;
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: runs * SCALE, includeErrorInReport: true });
  expect(accepted).toBeGreaterThan(0);
}

describe("a parser of short texts returns, or throws its own error", () => {
  it("quantities, whose printed form is stable", () =>
    fuzz(fc.oneof(textOf("0 1 5 999 1024 . + - e E e999 e-99999999999 n m k M Ki Ei"), JSON_VALUE), (value) => {
      const quantity = parseQuantity(value);
      if (!quantity) return;
      const printed = formatQuantity(quantity);
      const reread = parseQuantity(printed);
      expect(formatQuantity(reread)).toBe(printed);
      // The server has no suffix beyond E, and loses the magnitude of such an amount.
      const hasSuffix = quantity.notation === "exponent" || quantity.nanos % (10n ** 21n * 10n ** 9n) !== 0n;
      if (hasSuffix) expect(reread.nanos).toBe(quantity.nanos);
    }));

  it("paths, which print as they are read", () =>
    fuzz(
      textOf('a . .b [ ] [0] [*] " \\ = , [a= [__proto__= "x" 1e999 -0 null 99999999999999999999999'),
      (text) => expect(formatPath(parsePath(formatPath(parsePath(text))))).toBe(formatPath(parsePath(text))),
      { Own: SyntaxError, runs: 2000 },
    ));

  it("selectors", async () => {
    await fuzz(textOf("a a.b/c = == != ! , ( ) in notin > < 1"), (text) => matchesSelector(parseSelector(text), {}));
    const spec = { matchLabels: { a: "b" }, matchExpressions: [{ key: "a", operator: "In", values: ["b"] }] };
    await fuzz(fc.tuple(damaged(spec), damaged({ a: "b" })), ([selector, labels]) =>
      matchesSelector(selectorFromSpec(selector), labels),
    );
  });

  it("jq paths", () =>
    fuzz(
      fc.tuple(textOf('. .a .a [] [ ] 0 -1 ? | , select( ( ) == != "a" " \\ and or not contains( .. null'), JSON_VALUE),
      ([text, value]) => jqPicker(text, runJq, () => {})({ a: value }),
      { Own: SyntaxError, runs: 2000 },
    ));

  it("durations", () =>
    fuzz(
      textOf(`0 1 30 . - ms s m h us ns e9 ${"9".repeat(400)}`),
      (text) => expect(parseDuration(text)).toSatisfy((ms) => Number.isInteger(ms) && ms >= 0 && ms < 2 ** 31),
      { Own: InvalidArgumentError },
    ));

  it("CEL rules", () =>
    fuzz(textOf("self . .a .? ( ) [ ] { } , : ? ! - + && == 1 1u 0x 1e999 ' 'a' b' \\ \\u has( .all(x,"), parseRule));

  it("FieldsV1, which is written as it is read", () => {
    const fields = { "f:spec": { ".": {}, 'k:{"a":"\\u003c","b":1.0}': { "f:a": {} }, 'v:"a"': {}, "i:0": {} } };
    const read = (fieldsV1) => ownersOf({ metadata: { managedFields: [{ fieldsV1 }] } })[0].fields;
    const tokens = fc.dictionary(textOf('k: v: f: i: { } "a" : , \\ 1.5 1e999 [ ]'), JSON_VALUE);
    return fuzz(fc.oneof(damaged(fields), tokens), (value) => {
      const members = [...membersOf(read(value))];
      const rebuilt = members.map(singleton).reduce(union, NO_FIELDS);
      expect(new Set(membersOf(read(encodeFields(rebuilt))))).toEqual(new Set(members));
    });
  });
});

describe("a reader of files returns, or throws its own error", () => {
  const either = (value) => fc.oneof({ weight: 3, arbitrary: damaged(value).map(json) }, garbled(json(value, null, 1)));
  const isNoBug = (report) => expect(json(report)).not.toContain("kubedelta failed on it");

  it("manifests as text", () =>
    fuzz(garbled(readFileSync(`${MANIFESTS}/web.yaml`, "utf8")), (text) => {
      for (const { lineOf } of parseManifests(text, "a.yaml").manifests) lineOf(["spec", "template"]);
    }));

  it("manifests as objects", () => {
    const read = (name) => parseManifests(readFileSync(`${MANIFESTS}/${name}.yaml`, "utf8"), name).manifests;
    const objects = ["web", "dns", "collector"].flatMap(read).map(({ object }) => object);
    const crd = objects.find(({ kind }) => kind === "CustomResourceDefinition");
    return fuzz(
      damaged(objects),
      async (items) => {
        const files = [write("app.json", { apiVersion: "v1", kind: "List", items })];
        isNoBug(await diff({ files, live: SNAPSHOT }));
        await lint({ files });
        await upgrade({ old: write("old.json", crd), new: files[0], objects: files });
      },
      { runs: 60 },
    );
  });

  it("kubedelta.yaml", () => {
    const sources = [
      { name: "a", kustomize: "a", argocdApp: "a" },
      { name: "b", chart: "./b", release: "b", values: ["b.yaml"], serverSide: true },
    ];
    const ignore = [{ kind: "Deployment", name: "web-*", path: "spec.ports[port=1]", reason: "why" }];
    const config = { version: 1, sources, ignore, upgrade: { rules: { "enum-added": "safe" } } };
    const readers = [configuredSources, configuredIgnoreRules, (config) => loadPolicy({ config })];
    return fuzz(fc.tuple(either(config), fc.constantFrom(...readers)), ([text, read]) => read(write("c.yaml", text)), {
      runs: 300,
    });
  });

  it("approvals", () => {
    const entry = { fingerprint: "9a7b4585dfd4aff0", crd: "a.b", rule: "enum-added", at: "v1 spec", reason: "why" };
    const read = (text) => loadPolicy({ approvals: write("approvals.yaml", text) }).apply([]);
    return fuzz(either({ version: 1, approvals: [entry] }), read, { runs: 200 });
  });

  it("Helm's release records", () => {
    const manifest = "---\n# Source: web/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
    const body = { name: "web", manifest, config: { a: 1 }, apply_method: "ssa" };
    const labels = { owner: "helm", status: "deployed" };
    const metadata = { name: "sh.helm.release.v1.web.v1", namespace: "default", labels };
    const packed = either(body).map((text) => gzipSync(text).toString("base64"));
    const read = (release) => {
      const source = objectsSource([{ object: { apiVersion: "v1", kind: "ConfigMap", metadata, data: { release } } }]);
      return readRelease(source, { name: "web", namespace: "default" });
    };
    return fuzz(fc.oneof(packed, packed.chain(garbled), JSON_VALUE), read, { runs: 200 });
  });

  it("snapshots", () => {
    const text = readFileSync(SNAPSHOT, "utf8");
    const records = damaged(text.trimEnd().split("\n").map(JSON.parse)).map((lines) => lines.map((line) => json(line)));
    const read = async (content) => {
      const live = write("snapshot", content);
      renderMarkdown(await diff({ files: [MANIFESTS], live }));
      renderMarkdown(await status({ live }));
    };
    return fuzz(fc.oneof({ weight: 4, arbitrary: records.map((lines) => lines.join("\n")) }, garbled(text)), read, {
      runs: 60,
    });
  });

  it("saved reports", async () => {
    const report = JSON.parse(json(await diff({ files: [MANIFESTS], live: SNAPSHOT })));
    const read = async (text) => {
      const saved = await readSavedReport(write("report.json", text));
      return [renderMarkdown(saved), ...renderDiffText(saved, { explain: true })];
    };
    await fuzz(either(report), read, { runs: 100 });
  });
});

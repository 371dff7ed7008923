import { expect, it } from "vitest";
import { ImpactTally } from "../../../src/upgrade/impact/impact-tally.js";
import { objectJudge } from "../../../src/upgrade/impact/judge-object.js";
import { widget, widgetCrd } from "../../support/widgets.js";

const SIZE = { size: { type: "integer" } };
const effectsOf = ({ harms }) => [...new Set(harms.map(({ effect }) => effect))];
const byWebhook = (crd) => ({ ...crd, spec: { ...crd.spec, conversion: { strategy: "Webhook" } } });

it("counts every object, and names a frozen one that comes after thousands of others", () => {
  const tally = new ImpactTally();
  const add = (name, effect) =>
    tally.add({ object: widget(name, {}) }, { harms: [{ effect, path: [], reason: effect }], doubts: [] });
  for (let index = 0; index < 12_000; index++) add(`w${index}`, "changed");
  add("last", "frozen");
  add("last", "changed");
  const { affected, ...counts } = tally.impact;
  expect(counts).toMatchObject({ affectedCount: 12_001, effectCounts: { frozen: 1, changed: 12_001 } });
  expect([affected.length, affected[0]]).toMatchObject([5000, { name: "last", effects: ["frozen", "changed"] }]);
});

it("tells a manifest that relies on a default from one that states the value", () => {
  const defaulted = (value) => widgetCrd({ size: { type: "integer", default: value } });
  for (const after of [defaulted(2), widgetCrd(SIZE)]) {
    const { manifest } = objectJudge(defaulted(1), after);
    expect([{}, { size: 1 }].map((spec) => effectsOf(manifest(widget("a", spec))))).toEqual([["changed"], []]);
  }
});

it("judges a stored object at the version that its manager writes", () => {
  const [before, after] = [0, 1].map(() => structuredClone(widgetCrd(SIZE, { versions: ["v1", "v2"] })));
  after.spec.versions[1].schema = widgetCrd({ size: { type: "integer", maximum: 1 } }).spec.versions[0].schema;
  const writtenAt = (version) => {
    const object = widget("a", { size: 2 });
    object.metadata.managedFields = [{ manager: "m", apiVersion: `example.com/${version}` }];
    return effectsOf(objectJudge(before, after).stored(object));
  };
  expect(["v1", "v2"].map(writtenAt)).toEqual([[], ["not-restorable"]]);
});

it("does not guess what a conversion webhook will make of an object", () => {
  const { stored } = objectJudge(widgetCrd(SIZE), byWebhook(widgetCrd({}, { versions: ["v2"] })));
  expect(stored(widget("a", { size: 1 }))).toEqual({ harms: [], doubts: [expect.stringContaining("webhook")] });
});

it("finds that a removed CRD takes its objects with it", () => {
  const { stored, manifest } = objectJudge(widgetCrd(SIZE), undefined);
  expect([stored, manifest].map((judge) => effectsOf(judge(widget("a", {}))))).toEqual([
    ["loses-data"],
    ["version-gone"],
  ]);
});

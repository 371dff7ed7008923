import { expect, it } from "vitest";
import { write } from "../../src/apiserver/write.js";
import { builtinType } from "../../src/schema/builtin/index.js";
import { refusalsOf, surroundingsOf } from "./kinds/model.js";

it("lets an object that is being deleted lose a finalizer, but not gain one", () => {
  const metadata = { name: "a", namespace: "shop", deletionTimestamp: "2026-01-01T00:00:00Z" };
  const holding = (...finalizers) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { ...metadata, finalizers } });
  const live = holding("example.com/a", "example.com/b");
  const request = { type: builtinType(live), live, clusterView: surroundingsOf() };
  const update = (object) => refusalsOf(write({ ...request, object }, { merged: false, strict: true }));

  expect(update(holding("example.com/a"))).toEqual([]);
  expect(update(holding("example.com/a", "example.com/c"))).toEqual(["forbidden metadata.finalizers"]);
});

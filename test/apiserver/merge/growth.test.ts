import { expect, it } from "vitest";
import { singleton, union, unionOf } from "../../../src/apiserver/merge/field-set.js";
import { keyedPath, pathOfTokens, tokensOfPath } from "../../../src/apiserver/merge/keyed-path.js";
import { mergeTypeOf } from "../../../src/apiserver/merge/merge-type.js";
import { ownersAtOrBelow } from "../../../src/apiserver/merge/owners.js";
import { applyStrategicPatch } from "../../../src/apiserver/patch/strategic-apply.js";
import { threeWayStrategicPatch } from "../../../src/apiserver/patch/strategic-plan.js";
import { followPath } from "../../../src/object/path.js";
import { builtinType } from "../../../src/schema/builtin/index.js";

const POD = builtinType({ apiVersion: "v1", kind: "Pod" });
const listOf = (size, make) => Array.from({ length: size }, (_, index) => make(index));

/** How often `work` reads the name of any container, in the Pods that it makes. */
function readsOfNames(size, work) {
  let reads = 0;
  const container = (index, image) => ({
    get name() {
      reads++;
      return `c${index}`;
    },
    image,
  });
  work((image) => ({ spec: { containers: listOf(size, (index) => container(index, image)) } }), size);
  return reads;
}

function nameEachItem(podWith, size) {
  const pod = podWith("a");
  const type = mergeTypeOf(POD);
  for (let index = 0; index < size; index++) {
    const path = keyedPath(pod, ["spec", "containers", index, "image"], type);
    expect(path[2]).toEqual({ name: `c${index}` });
    expect(pathOfTokens(pod, tokensOfPath(pod, path, type), type)).toEqual(path);
    expect(followPath(pod, path).walked[2]).toBe(index);
  }
}

function patchEachItem(podWith, size) {
  const live = podWith("a");
  const { patch } = threeWayStrategicPatch({ previous: live, desired: podWith("b"), live }, POD.schema);
  const { containers } = applyStrategicPatch(live, patch, POD.schema).spec;
  expect(containers).toEqual(listOf(size, (index) => ({ name: `c${index}`, image: "b" })));
}

it.each([nameEachItem, patchEachItem])("reads ten times as many keys for ten times the items: %o", (work) => {
  expect(readsOfNames(500, work)).toBeLessThanOrEqual(12 * readsOfNames(50, work));
});

it("names an item of a long list by its index when another has its key", () => {
  const pod = { spec: { containers: listOf(40, (index) => ({ name: `c${index % 39}` })) } };
  const stepOf = (index) => keyedPath(pod, ["spec", "containers", index], mergeTypeOf(POD))[2];
  expect([0, 1, 39].map(stepOf)).toEqual([0, { name: "c1" }, 39]);
});

it("finds the owners of a field among many, in their order", () => {
  const owners = listOf(40, (index) => ({ manager: index, fields: singleton(["f:data", `f:k${index % 20}`]) }));
  const managersAt = (...tokens) => ownersAtOrBelow(owners, tokens).map(({ manager }) => manager);
  expect(managersAt("f:data", "f:k3")).toEqual([3, 23]);
  expect(managersAt("f:data")).toHaveLength(40);
  expect(managersAt("f:data", "f:k3", "f:deeper")).toEqual([]);
});

it("joins many sets as it joins two", () => {
  const sets = [["f:a"], ["f:a", "f:b"], ["f:c", "f:d"], ["f:c", "f:e"]].map(singleton);
  expect(unionOf(sets)).toEqual(sets.reduce(union));
});

import { describe, expect, it } from "vitest";
import { compare, crdOfSpec, object } from "../core/support.js";
import { UPDATES, UPDATES_OF_COSTLY } from "./admission-stories.js";

const refusals = ([before, after], serverVersion?: string) =>
  compare(before, after, serverVersion).findings.filter(
    ({ rule }) => rule.endsWith("refused") && rule.startsWith("crd"),
  );
const told = (crds, serverVersion?: string) =>
  refusals(crds, serverVersion).map(({ rule, verdict, proof }) => `${rule} ${verdict} ${proof}`);
const adding = (schema, rule: string) =>
  [schema, { ...schema, "x-kubernetes-validations": [{ rule }] }].map((a) => crdOfSpec(object({ a })));
const REFUSED = "crd-refused breaking structural";
const UNDECIDED = "crd-maybe-refused caution undecided";

describe("without a cluster", () => {
  it.each(UPDATES)("%s", (_, crds, expected) => {
    expect(refusals(crds).map(({ message }) => message)).toEqual(expected ? [expect.stringMatching(expected)] : []);
  });

  it("takes the old CRD to fit, so a change that raises no cost gains no finding", () => {
    const sameVersions = UPDATES_OF_COSTLY.filter(([, [, after]]) => after.spec.versions.length === 1);
    expect(sameVersions.map(([, crds]) => told(crds))).toEqual([[], [], []]);
  });

  it("checks a CRD that is new", () => {
    expect(told([undefined, UPDATES[0][1][1]])).toEqual([REFUSED]);
  });
});

describe("the release", () => {
  it("decides a cost that only later releases bound", () => {
    const crds = adding({ "x-kubernetes-int-or-string": true, maxLength: 9 }, "self.contains(self)");
    expect(["v1.33.0", "v1.34.0", undefined].map((release) => told(crds, release))).toEqual([[REFUSED], [], []]);
  });

  it("leaves undecided what only some releases refuse, unless it is known", () => {
    const crds = adding(
      { type: "array", maxItems: 20, items: { type: "string" } },
      "self.filter(x, true)[0].contains(self[0])",
    );
    expect(["v1.32.0", "v1.34.0", undefined].map((release) => told(crds, release))).toEqual([
      [],
      [REFUSED],
      [UNDECIDED],
    ]);
  });

  it("leaves the cost undecided where it is not modelled", () => {
    expect(["v1.30.0", "v1.35.0"].map((release) => told(UPDATES[0][1], release))).toEqual([[UNDECIDED], [UNDECIDED]]);
  });
});

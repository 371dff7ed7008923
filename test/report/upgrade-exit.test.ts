import { expect, it } from "vitest";
import { upgradeExitCode } from "../../src/report/upgrade-exit.js";

const BREAK = { verdict: "breaking", proof: "witness" };
const UNDECIDED = { verdict: "caution", proof: "undecided" };
const APPROVED = { ...BREAK, approval: { reason: "accepted" } };
const CLEAR = { affectedCount: 0, lostVersions: [], unchecked: [] };
const HIT = { ...CLEAR, affectedCount: 1 };

it.each([
  ["a break that hits no object", { findings: [BREAK] }, [1, 1, 1, 0, 0]],
  ["a break that hits one", { findings: [BREAK], impact: HIT }, [1, 1, 1, 1, 0]],
  ["an approved break that hits one", { findings: [APPROVED], impact: HIT }, [0, 0, 0, 0, 0]],
  ["a hit beside an open doubt", { findings: [APPROVED, UNDECIDED], impact: HIT }, [0, 1, 1, 1, 0]],
  ["a lost version", { findings: [BREAK], impact: { ...CLEAR, lostVersions: ["v1"] } }, [1, 1, 1, 1, 0]],
  ["unchecked objects", { findings: [], impact: { ...CLEAR, unchecked: ["forbidden"] } }, [0, 0, 0, 2, 0]],
  ["an unchecked CRD", { findings: [], change: "unchecked" }, [2, 2, 2, 2, 0]],
])("exits for %s, by breaking, undecided, caution, affected and none", (_, crd, codes) => {
  const report = { errors: [], crds: [{ change: "changed", impact: CLEAR, ...crd }] };
  const lists = [["breaking"], ["undecided"], ["caution"], ["affected"], []];
  expect(lists.map((failOn) => upgradeExitCode(report, failOn))).toEqual(codes);
});

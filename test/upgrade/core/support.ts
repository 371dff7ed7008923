import { createHash } from "node:crypto";
import { loadRulesFor } from "../../../src/engine/load-rules.js";
import { compareCrds } from "../../../src/upgrade/compare-crds.js";
import { crdWith } from "../../differential/random-crd.js";

export const rules = await loadRulesFor([{ "x-kubernetes-validations": [{ rule: "true" }] }]);

export function compare(before, after, serverVersion = undefined) {
  return compareCrds(before, after, {
    rules,
    serverVersion,
    hash: (text) => createHash("sha256").update(text).digest("hex"),
  });
}

export const object = (properties, more = {}) => ({ type: "object", properties, ...more });

export function crdOfSpec(spec, versionFields = {}, group = "example.com") {
  return crdWith(group, object({ spec, status: object({ phase: { type: "string" } }) }), versionFields);
}

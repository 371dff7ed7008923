import { expect, test } from "vitest";
import { decodeBuiltin } from "../../../src/apiserver/builtin/decode.js";
import { formatPath } from "../../../src/object/path.js";
import { builtinTypeCovering } from "../../../src/schema/builtin/covering.js";
import { builtinType } from "../../../src/schema/builtin/index.js";

const type = builtinType({ apiVersion: "v1", kind: "Service" });
const stored = decodeBuiltin({ spec: { ports: [{ port: 80 }, { port: 443 }] } }, type).object;
const newer = (spec, secondPort = {}) => ({
  ...stored,
  spec: { ...stored.spec, ports: [stored.spec.ports[0], { ...stored.spec.ports[1], ...secondPort }], ...spec },
});

test("a type that declares all of the object is returned itself", () => {
  expect(builtinTypeCovering(type, stored)).toBe(type);
});

test("extra fields survive decoding, wherever they are", () => {
  const live = newer(JSON.parse('{"mesh": {"on": false}, "__proto__": 1, "peers": null}'), { weight: 2 });
  const outcome = decodeBuiltin(live, builtinTypeCovering(type, live));
  expect(outcome.object).toBe(live);
  expect(outcome.refusals).toEqual([]);
  expect(decodeBuiltin(live, type).refusals).toHaveLength(4);
});

test("what the facts cannot tell about an extra field is unknown, and other fields stay undeclared", () => {
  const covering = builtinTypeCovering(type, newer({ mesh: {} }, { weight: 2 }));
  const { effects, refusals } = decodeBuiltin(newer({ mesh: { on: true }, other: 1 }, { weight: 0 }), covering);
  expect(effects.map(({ kind, path }) => `${kind} ${formatPath(path)}`)).toEqual([
    "unknown spec.ports[1].weight",
    "unknown spec.mesh",
  ]);
  expect(refusals).toMatchObject([{ cause: "unknown-field", path: ["spec", "other"] }]);
});

test("objects with the same extra fields share a type", () => {
  expect(builtinTypeCovering(type, newer({}, { weight: 1 }))).toBe(builtinTypeCovering(type, newer({}, { weight: 2 })));
});

test("a newer keyword is covered inside the unions of a CRD's schema", () => {
  const crd = builtinType({ apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" });
  const openAPIV3Schema = { items: { "x-kubernetes-newer": true } };
  const live = { spec: { versions: [{ schema: { openAPIV3Schema } }] } };
  const { object } = decodeBuiltin(live, builtinTypeCovering(crd, live));
  expect(object.spec.versions[0].schema.openAPIV3Schema).toBe(openAPIV3Schema);
});

import { describe, expect, test } from "vitest";
import { decodeBuiltin, decodeObjectMeta } from "../../../src/apiserver/builtin/decode.js";
import { stringifyJson } from "../../../src/object/json-text.js";
import { formatPath } from "../../../src/object/path.js";
import { builtinKinds, builtinType } from "../../../src/schema/builtin/index.js";
import { randomObjects } from "./random-objects.js";

const types = builtinKinds().map(builtinType);
const sentence = ({ kind, cause, path, reason }) => `${kind ?? cause}: ${formatPath(path)} ${reason}`;

function decode(kind, body) {
  const type = types.find((each) => each.kind === kind);
  const { object, effects, refusals } = decodeBuiltin(body, type);
  return { object, said: [...effects, ...refusals].map(sentence) };
}

const pod = (spec) => decode("Pod", { spec });
const schemaIn = (openAPIV3Schema) => {
  const { object, said } = decode("CustomResourceDefinition", {
    spec: { versions: [{ schema: { openAPIV3Schema } }] },
  });
  return { schema: object.spec.versions[0].schema.openAPIV3Schema, said };
};

describe("zero values", () => {
  test("are dropped or kept field by field", () => {
    const { object, said } = pod({ hostNetwork: false, automountServiceAccountToken: false, tolerations: [] });
    expect(object.spec).toMatchObject({ automountServiceAccountToken: false });
    expect(Object.keys(object.spec)).not.toContain("hostNetwork");
    expect(said).toEqual([
      "normalized: spec.hostNetwork is false, which the server does not store",
      "normalized: spec.tolerations is empty, which the server does not store",
    ]);
  });

  test("lose to a default where Go cannot tell them from absence", () => {
    const { object, said } = pod({ containers: [{ livenessProbe: { periodSeconds: 0 } }] });
    expect(object.spec.containers[0].livenessProbe.periodSeconds).toBe(10);
    expect(said).toEqual([
      "ineffective: spec.containers[0].livenessProbe.periodSeconds is 0, which the server replaces with 10",
    ]);
  });

  test("stand in for null in lists and maps", () => {
    const { object } = pod({ containers: [{ args: [null], resources: { requests: { cpu: null } } }] });
    expect(object.spec.containers[0]).toMatchObject({ args: [""], resources: { requests: { cpu: "0" } } });
  });

  test("come back as null in a list that Go always writes", () => {
    expect(decode("Role", { rules: [] }).object.rules).toBeNull();
    expect(decode("Role", { rules: null }).said).toEqual([]);
  });
});

describe("spellings", () => {
  test("quantities are rounded in lists of resources only", () => {
    const { object, said } = pod({ overhead: { cpu: "1500u" }, volumes: [{ emptyDir: { sizeLimit: "1500u" } }] });
    expect([object.spec.overhead.cpu, object.spec.volumes[0].emptyDir.sizeLimit]).toEqual(["2m", "1500u"]);
    expect(said).toEqual(['normalized: spec.overhead.cpu is stored as "2m"']);
  });

  test("times are stored in UTC", () => {
    const { object } = decode("Lease", { spec: { renewTime: "2020-01-01T00:30:00.000001+02:00" } });
    expect(object.spec.renewTime).toBe("2019-12-31T22:30:00.000001Z");
  });

  test("64-bit integers stay exact", () => {
    expect(pod({ activeDeadlineSeconds: 2n ** 63n - 1n }).object.spec.activeDeadlineSeconds).toBe(2n ** 63n - 1n);
  });
});

describe("refusals", () => {
  test.each([
    [{ priority: 2 ** 31 }, "spec.priority must be an integer of at most 32 bits"],
    [{ activeDeadlineSeconds: 1.5 }, "spec.activeDeadlineSeconds must be an integer of at most 64 bits"],
    [{ nodeSelector: { ssd: true } }, "spec.nodeSelector.ssd must be a string"],
    [{ containers: {} }, "spec.containers must be a list"],
    [{ overhead: { memory: "1GB" } }, "spec.overhead.memory must be a quantity such as 500m or 1Gi"],
  ])("%j", (spec, message) => {
    expect(pod(spec).said).toEqual([`invalid: ${message}`]);
  });

  test("an unknown field is dropped, and names are case-sensitive", () => {
    const { object, said } = pod({ HostNetwork: true });
    expect(stringifyJson(object)).not.toMatch(/hostNetwork/i);
    expect(said).toEqual(["unknown-field: spec.HostNetwork is not a known field (did you mean hostNetwork?)"]);
  });

  test("no reason quotes a Secret's value", () => {
    const data = { respelt: "aHVudGVy\nMg==", broken: "hunter2!" };
    const { object, said } = decode("Secret", { data, stringData: { number: 8675309, text: "hunter2" } });
    expect(object.data).toMatchObject({ respelt: "aHVudGVyMg==", text: "aHVudGVyMg==" });
    expect(said).toHaveLength(4);
    expect(said.join()).not.toMatch(/hunter|aHVu|8675309/);
  });
});

describe("the schema in a CRD", () => {
  test("loses empty keywords, but not empty defaults", () => {
    const { schema } = schemaIn({ nullable: false, required: [], default: [], items: { description: "", example: 0 } });
    expect(schema).toEqual({ default: [], items: { example: 0 } });
  });

  test("hides a typo under `items` from strict validation", () => {
    expect(schemaIn({ items: { tpye: "string" } }).said).toEqual([expect.stringMatching(/^ineffective: .*mean type/)]);
    expect(schemaIn({ tpye: "string" }).said).toEqual([expect.stringMatching(/^unknown-field: /)]);
  });
});

describe("overruled values", () => {
  test.each([
    ["Pod", { spec: { serviceAccount: "old", serviceAccountName: "new" } }, "spec.serviceAccount"],
    ["Pod", { spec: { terminationGracePeriodSeconds: -5 } }, "spec.terminationGracePeriodSeconds"],
    ["Service", { spec: { sessionAffinityConfig: { clientIP: {} } } }, "spec.sessionAffinityConfig"],
    ["Node", { spec: { podCIDR: "10.0.0.0/24", podCIDRs: ["10.0.1.0/24"] } }, "spec.podCIDRs"],
  ])("%s %j", (kind, body, path) => {
    expect(decode(kind, body).said).toEqual([expect.stringContaining(`ineffective: ${path} `)]);
  });
});

describe("metadata", () => {
  const managedFields = [{ unknown: null }];

  test("an object's managedFields are not looked at", () => {
    const { object, said } = decode("ConfigMap", { metadata: { managedFields, labels: {} } });
    expect(object.metadata).toEqual({ managedFields });
    expect(said).toHaveLength(1);
  });

  test("is decoded on its own, under the path given", () => {
    const stated = { managedFields, creationTimestamp: null, label: {} };
    const { object, effects, refusals } = decodeObjectMeta(stated, ["spec", "metadata"]);
    expect(object).toEqual({ managedFields });
    expect([...effects, ...refusals].map(sentence)).toEqual([
      "normalized: spec.metadata.creationTimestamp is null, which the server does not store",
      "unknown-field: spec.metadata.label is not a known field (did you mean labels?)",
    ]);
    expect(decodeObjectMeta("x", ["metadata"])).toMatchObject({ object: {}, refusals: [{ value: "x" }] });
  });
});

test.each(types)("decoding a $apiVersion $kind leaves its input alone, and its output is final", (type) => {
  const random = randomObjects(7);
  for (let round = 0; round < 30; round++) {
    const sent = random.object(type);
    const text = stringifyJson(sent);
    const { object } = decodeBuiltin(sent, type);
    expect(stringifyJson(sent)).toBe(text);
    expect(decodeBuiltin(object, type).object).toBe(object);
  }
});

import { crdOfSpec, object } from "./support.js";

/** Expressions, each with the first release that takes it in a new rule, or `never`. */
export const EXPRESSIONS = [
  ["self.ports.all(p, has(p.port) && p.?name.hasValue())", "1.31"],
  ["self.labels.anything == 'a' && self.labels.all(key, key != '')", "1.31"],
  ["self.a__dash__b == 'a' && self.__namespace__ == 'a'", "1.31"],
  ["self.pod.kind == 'Pod' && self.pod.metadata.name != ''", "1.31"],
  ["self.ports.all(self, self.port > 0)", "1.31"],
  ["self.?ports.optMap(ports, size(ports)).hasValue()", "1.31"],
  ["self.ports.map(p, {'n': p.port}).all(p, p.n > 0)", "1.31"],
  ["format.dns1123Label().validate('a').hasValue()", "1.32"],
  ["self.ports.all(i, p, p.port > i)", "1.33"],
  ["[1].transformList(i, v, v) == [1]", "1.33"],
  ["[1].first().hasValue()", "1.33"],
  ["optional.unwrap([optional.of(1)]) == [1]", "1.33"],
  ["isSemver('1.0.0')", "1.34"],
  ["[1].sortBy(x, x) == [1]", "1.35"],
  ["[1].distinct() == [1]", "1.35"],
  ["has(self.prots)", "never"],
  ["self.ports.all(p, p.prot > 0)", "never"],
  ["self.ports == oldSelf.prots", "never"],
  ["self.pod.spec.size() > 0", "never"],
];

const TEXT = { type: "string", maxLength: 9 };
const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
const FIELDS = {
  ports: { type: "array", maxItems: 9, items: object({ name: TEXT, port: { type: "integer" } }) },
  labels: { type: "object", maxProperties: 9, additionalProperties: TEXT },
  pod: { type: "object", "x-kubernetes-embedded-resource": true, ...PRESERVE },
  "a-b": TEXT,
  namespace: TEXT,
};

/** An upgrade that hurts no object, whatever the rule says: it stands on a new field. */
export function addingRule(rule: string) {
  const size = { type: "integer" };
  const added = object(FIELDS, { "x-kubernetes-validations": [{ rule }] });
  return { before: crdOfSpec(object({ size })), after: crdOfSpec(object({ size, added })) };
}

import { dump } from "js-yaml";
import type { JsonObject } from "../src/object/json.js";

const CRDS = 10;
const SECTIONS = 45;
const FIELDS = 24;
const WORDS =
  "the target is scraped with these labels when a secret in its namespace holds the key for each endpoint".split(" ");

/** One release of an operator's CRDs. The second rewords about half of the descriptions and bounds one field in each CRD. */
export function generatedRelease(release: 0 | 1): string {
  return Array.from({ length: CRDS }, (_, index) => dump(crd(index, release), { noRefs: true })).join("---\n");
}

function crd(index: number, release: number): JsonObject {
  const sections = Array.from({ length: SECTIONS }, (_, section) => {
    const fields = Array.from({ length: FIELDS }, (_, at) => [`field${at}`, field(section * FIELDS + at, release)]);
    const items = { type: "object", properties: Object.fromEntries(fields) };
    return [`section${section}`, { type: "array", items }];
  });
  const port = { type: "integer", ...(release > 0 && { maximum: 65_535 }) };
  const spec = { type: "object", properties: { ...Object.fromEntries(sections), port } };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `monitors.group${index}.example.com` },
    spec: {
      group: `group${index}.example.com`,
      scope: "Namespaced",
      names: { kind: "Monitor", plural: "monitors" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}

/** Texts repeat within a CRD, as those of embedded types do. */
function field(position: number, release: number): JsonObject {
  const text = position % 400;
  const words = Array.from({ length: 20 + (text % 24) }, (_, at) => WORDS[(text + at * at) % WORDS.length]);
  const opening = release > 0 && text % 2 === 0 ? `setting${text} defines how` : `Setting${text}:`;
  return { description: `${opening} ${words.join(" ")}.`, type: text % 3 === 0 ? "integer" : "string" };
}

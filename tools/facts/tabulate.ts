import { canonicalJson } from "../../src/object/json-text.js";
import type { FactsTable, FieldFacts, Row } from "../../src/schema/builtin/table.js";
import type { ProbedSite } from "./probe.js";

/** Gives each field the facts that hold at most of its sites, and each kind an override wherever it differs. */
export function tabulate(table: FactsTable, sites: readonly ProbedSite[]): FactsTable {
  const { kinds, types } = structuredClone(table);
  for (const [typeName, { fields = {} }] of Object.entries(types)) {
    const uses = sites.filter(({ schema }) => schema.typeName === typeName);
    for (const [name, field] of Object.entries(fields)) {
      const probed = uses.filter(({ facts }) => facts[name]);
      const usual = commonest(probed.map(({ facts }) => facts[name])) ?? impliedFacts(field);
      fields[name] = { ...field, facts: usual };
      for (const { type, names, facts } of probed) {
        if (canonicalJson(facts[name]) === canonicalJson(usual)) continue;
        const kind = kinds[`${type.apiVersion}/${type.kind}`];
        kind.overrides = { ...kind.overrides, [[...names, name].join(".")]: facts[name] };
      }
    }
  }
  return { ...table, kinds, types };
}

function commonest(all: readonly FieldFacts[]): FieldFacts | undefined {
  const texts = all.map(canonicalJson);
  const counts = texts.map((text) => texts.filter((other) => other === text).length);
  return all[counts.indexOf(Math.max(...counts))];
}

/** For the few fields that no probe reaches: a root's type and metadata, and the status of admission policies. */
function impliedFacts(field: Row): FieldFacts {
  const isScalar = field.default !== undefined && typeof field.default !== "object";
  return { absent: field.default, keepsZero: isScalar || undefined };
}

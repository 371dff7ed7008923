// Matches hasXValidations in k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel.

import { weaklyMemoized } from "../object/memoized.js";
import type { Schema } from "./schema.js";

/** Whether a custom kind's schema has a CEL rule at or below this node. */
export function hasRules(schema: Schema): boolean {
  if (schema.rules?.length) return true;
  // Most nodes are leaves, which are not worth remembering.
  return (schema.properties ?? schema.items ?? schema.additionalProperties) !== undefined && hasRulesBelow(schema);
}

const hasRulesBelow: (schema: Schema) => boolean = weaklyMemoized((schema) => {
  const children = [schema.items, schema.additionalProperties, ...(schema.properties?.values() ?? [])];
  return children.some((child) => typeof child === "object" && hasRules(child));
});

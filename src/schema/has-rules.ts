// Matches hasXValidations in k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel.

import { weaklyMemoized } from "../object/memoized.js";
import type { Schema } from "./schema.js";

/** Whether a custom kind's schema has a CEL rule at or below this node. */
export const hasRules: (schema: Schema) => boolean = weaklyMemoized((schema) => {
  const children = [schema.items, schema.additionalProperties, ...(schema.properties?.values() ?? [])];
  return Boolean(schema.rules?.length) || children.some((child) => typeof child === "object" && hasRules(child));
});

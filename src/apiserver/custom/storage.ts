// Matches unstructuredSchemaCoercer.apply and unstructuredDefaulter.Default in
// k8s.io/apiextensions-apiserver/pkg/apiserver.

import type { JsonObject } from "../../object/json.js";
import type { ResourceType, Schema } from "../../schema/schema.js";
import type { Effect, Outcome } from "../outcome.js";
import { applyDefaults } from "./defaults.js";
import { prune } from "./prune.js";

/**
 * A custom resource as it reads back from storage. The storage version's schema prunes it and supplies the defaults,
 * and then the schema of the version that is read prunes it again. A conversion webhook is taken to lose nothing.
 */
export function readBack(object: JsonObject, { schema, versioning }: ResourceType): Outcome {
  const storage = versioning?.conversion === "None" ? versioning.storageSchema : undefined;
  if (!storage) return store(object, schema, "the schema");
  const stored = store(object, storage, "the storage version's schema");
  return { ...stored, object: prune(stored.object, schema).object };
}

/** Here an undeclared field is dropped, whatever the field validation. */
function store(object: JsonObject, schema: Schema, which: string): Outcome {
  const { object: pruned, effects, refusals } = prune(object, schema);
  const reason = `is not declared in ${which}, so the server drops it`;
  const lost = refusals
    .filter(({ cause }) => cause === "unknown-field")
    .map(({ path }): Effect => ({ kind: "ineffective", step: "prune", path, reason }));
  return { object: applyDefaults(pruned, schema), effects: [...effects, ...lost], refusals: [] };
}

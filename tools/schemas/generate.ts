import { fileURLToPath } from "node:url";
import { createGenerator } from "ts-json-schema-generator";
import * as z from "zod/mini";
import { configSchema } from "../../src/config/schema.js";

/** The JSON Schema of all reports, from their types. Later releases add fields, so it allows others. */
export function reportSchema(): object {
  const path = fileURLToPath(new URL("../../src/report/report.ts", import.meta.url));
  const schema = createGenerator({ path, skipTypeCheck: true, additionalProperties: true }).createSchema("Report");
  const definitions = { ...schema.definitions, Json: { description: "Any JSON value. An integer may have 64 bits." } };
  return { ...schema, title: "A report of kubedelta, with schemaVersion 1", definitions };
}

/** The JSON Schema of kubedelta.yaml, from the schema that validates it. */
export function configJsonSchema(): object {
  const { $schema, ...schema } = z.toJSONSchema(configSchema(), { target: "draft-7", io: "input" });
  return { $schema, title: "kubedelta.yaml", ...schema };
}

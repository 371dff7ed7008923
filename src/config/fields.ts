// The schemas of this folder are built by functions, so that a run without a file to read builds none.
import * as z from "zod/mini";
import { hint } from "../object/suggest.js";

/** A mapping with no other keys than these. */
export function mapping<Shape extends z.core.$ZodLooseShape>(shape: Shape, noun = "key") {
  const error: z.core.$ZodErrorMap = (issue) => {
    if (issue.code !== "unrecognized_keys") return undefined;
    const [key = ""] = issue.keys;
    return `unknown ${noun} "${key}"${hint(key, Object.keys(shape))}`;
  };
  return z.strictObject(shape, { error });
}

/** A string that is not blank. */
export function text() {
  return z.string().check(z.regex(/\S/));
}

/** A key that may be left out or have no value, which mean the same. */
export function optional<Schema extends z.ZodMiniType>(schema: Schema) {
  return z.pipe(
    z.nullish(schema),
    z.transform((value) => value ?? undefined),
  );
}

/** As `optional`, and the empty string means the same too. */
export function optionalOrEmpty() {
  return z.pipe(
    z.nullish(z.string().check(z.regex(/^$|\S/))),
    z.transform((value) => value || undefined),
  );
}

/** A list of strings, or one alone. */
export function texts() {
  return z.pipe(
    z.union([text(), z.array(text())]),
    z.transform((value) => [value].flat()),
  );
}

/** The description goes into the JSON Schema, for editors. */
export function described<Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

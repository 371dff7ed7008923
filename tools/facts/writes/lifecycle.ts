import type { KindFacts } from "../../../src/apiserver/kinds/table.js";
import { type JsonObject, jsonEqual, withValue } from "../../../src/object/json.js";
import type { BuiltinSchema } from "../../../src/schema/builtin/table.js";
import type { ControlPlane } from "../../../test/support/control-plane.js";
import { valueAt } from "../sites.js";
import { fieldsOf, graft, isLeaf, otherValue } from "./fields.js";
import { dryRun } from "./server.js";

/** From the loosest syntax to the strictest, each with a name that the next one refuses. */
const NAMES = [
  ["pathSegment", "A:b"],
  ["annotationKey", "A.b"],
  ["dnsSubdomain", "a.b"],
  ["dnsLabel", "1a"],
  ["serviceName", "a"],
] as const;

/** The loosest syntax that any sample may be named in. Undefined for a kind whose name follows from its spec. */
export async function probeName(plane: ControlPlane, samples: readonly JsonObject[]): Promise<KindFacts["name"]> {
  const accepts = async (name: string) => {
    const copies = samples.map((sample) => withValue(sample, ["metadata", "name"], name));
    return (await Promise.all(copies.map((copy) => dryRun(plane, "POST", copy)))).some(({ stored }) => stored);
  };
  for (const [syntax, name] of NAMES) {
    if (!(await accepts(name))) continue;
    if (await accepts("a".repeat(64))) return { syntax };
    let maxLength = 63;
    while (!(await accepts("a".repeat(maxLength)))) maxLength--;
    return { syntax, maxLength };
  }
  return undefined;
}

export async function probeFinalizers(plane: ControlPlane, sample: JsonObject): Promise<true | undefined> {
  const { causes } = await dryRun(plane, "POST", withValue(sample, ["metadata", "finalizers"], ["probe"]));
  return causes ? true : undefined;
}

/** Undefined where the kind has no status, or a create keeps the one that it is given. */
export async function probeInitialStatus(plane: ControlPlane, samples: readonly JsonObject[], root: BuiltinSchema) {
  const schema = root.properties.get("status");
  if (!schema) return undefined;
  const { steps, schema: leaf } = fieldsOf(schema, () => false).find((field) => isLeaf(field.schema));
  const probes = samples.map((sample) => graft(sample, ["status", ...steps], otherValue(leaf)));
  const answers = await Promise.all(probes.map((probe) => dryRun(plane, "POST", probe)));
  const statuses = answers.map(({ stored }) => stored?.status);
  if (statuses.some((status) => !status || jsonEqual(valueAt(status, steps), otherValue(leaf)))) return undefined;
  // A list, such as a CRD's stored versions, follows from the spec.
  const isConstant = ([name, value]) =>
    !Array.isArray(value) &&
    !/:\d\dZ$/.test(JSON.stringify(value).slice(0, -1)) &&
    statuses.every((status) => jsonEqual(status[name], value));
  return Object.fromEntries(Object.entries(statuses[0]).filter(isConstant));
}

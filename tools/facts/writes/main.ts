import { writeFileSync } from "node:fs";
import type { FieldTable, KindFacts, WriteFacts } from "../../../src/apiserver/kinds/table.js";
import type { JsonObject } from "../../../src/object/json.js";
import { builtinKinds, builtinType } from "../../../src/schema/builtin/index.js";
import { type ControlPlane, startControlPlane } from "../../../test/support/control-plane.js";
import { instantiate, loadSamples } from "../../../test/support/samples/index.js";
import { fieldsOf, POD_SPEC, patternOf, type SchemaField } from "./fields.js";
import { EVERY_GATE, type Planes, probeGated } from "./gated.js";
import { probeImmutable } from "./immutable.js";
import { probeFinalizers, probeInitialStatus, probeName } from "./lifecycle.js";
import { probeRules } from "./rules.js";
import { create } from "./server.js";

const OUTPUT = new URL("../../../src/apiserver/kinds/write-facts.generated.json", import.meta.url);
const NAMESPACE = "write-facts";

/** What may change in these depends on the state of the live object, which their own modules model. */
const STATEFUL_IMMUTABILITY =
  /^(?:Pod|Job|Service|ServiceCIDR|PersistentVolumeClaim|ResourceQuota|Node|CSINode|CustomResourceDefinition)$/;

/** Probes a default server, beside a second one with every feature gate on, and rewrites the committed table. */
export async function generateWriteFacts(plane: ControlPlane): Promise<void> {
  const planes = { standard: plane, everyGate: await startControlPlane({ flags: EVERY_GATE }) };
  try {
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: NAMESPACE } };
    await Promise.all(Object.values(planes).map((each) => create(each, namespace)));
    const samples = loadSamples().map((sample) => instantiate(sample, 1, NAMESPACE));
    const podSpec = await probePodSpec(planes, samples);
    const kinds: Record<string, KindFacts> = {};
    for (const { apiVersion, kind } of builtinKinds()) {
      const own = samples.filter((sample) => sample.apiVersion === apiVersion && sample.kind === kind);
      if (own.length === 0) throw new Error(`test/support/samples has no ${kind} at ${apiVersion}`);
      kinds[`${apiVersion}/${kind}`] = await probeKind(planes, own);
    }
    const { major, minor } = (await plane.request("GET", "/version")).body;
    const facts: WriteFacts = {
      formatVersion: 1,
      kubernetes: `${major}.${Number.parseInt(minor, 10)}`,
      podSpec,
      kinds,
    };
    writeFileSync(OUTPUT, `${format(facts)}\n`);
  } finally {
    await planes.everyGate.stop();
  }
}

async function probeKind(planes: Planes, samples: readonly JsonObject[]): Promise<KindFacts> {
  const { schema, kind } = builtinType(samples[0]);
  const isGeneric = ({ steps }: SchemaField) => ["apiVersion", "kind", "metadata", "status"].includes(steps[0]);
  const all = fieldsOf(schema, (field) => isGeneric(field) || field.schema.typeName === POD_SPEC);
  const fields = all.filter((field) => !isGeneric(field));
  const podSpec = fields.find((field) => field.schema.typeName === POD_SPEC);
  const name = await probeName(planes.standard, samples);
  const qualifiesFinalizers = await probeFinalizers(planes.standard, samples[0]);
  const initialStatus = await probeInitialStatus(planes.standard, samples, schema);
  const { gated, rules } = await probeFields(planes, samples, fields);
  const immutable = STATEFUL_IMMUTABILITY.test(kind)
    ? []
    : await probeImmutable(planes.standard, samples, withPodSpecLeaf(fields));
  return {
    name,
    qualifiesFinalizers,
    initialStatus,
    podSpec: podSpec && patternOf(podSpec.steps),
    immutable,
    gated,
    rules,
  };
}

/** One field stands for the whole pod spec, which a kind leaves either free or frozen. */
function withPodSpecLeaf(fields: readonly SchemaField[]): SchemaField[] {
  return fields.flatMap((field) => {
    if (field.schema.typeName !== POD_SPEC) return [field];
    const schema = field.schema.properties.get("schedulerName");
    return [field, { steps: [...field.steps, "schedulerName"], schema, parent: field.schema }];
  });
}

/** Pod specs are probed inside PodTemplates, which no admission plugin edits. */
async function probePodSpec(planes: Planes, samples: readonly JsonObject[]): Promise<FieldTable> {
  const kind = { apiVersion: "v1", kind: "PodTemplate" };
  const templates = samples
    .filter((sample) => sample.kind === "Pod")
    .map(({ metadata, spec }) => ({ ...kind, metadata, template: { spec } }));
  const schema = builtinType(kind).schema.properties.get("template").properties.get("spec");
  const fields = fieldsOf(schema, ({ steps }) => steps.includes("ephemeralContainers"), ["template", "spec"]);
  const { gated, rules } = await probeFields(planes, templates, fields);
  const relative = (pattern: string) => pattern.slice("template.spec.".length);
  return {
    gated: gated.map(relative),
    rules: Object.fromEntries(Object.entries(rules).map(([pattern, rule]) => [relative(pattern), rule])),
  };
}

async function probeFields(planes: Planes, samples: readonly JsonObject[], fields: readonly SchemaField[]) {
  const [gated, rules] = await Promise.all([
    probeGated(planes, samples, fields),
    probeRules(planes.standard, samples, fields),
  ]);
  return { gated, rules };
}

/** One line for each fact, so that a new release gives a diff that can be read. */
function format(table: object, key = "", margin = ""): string {
  const isBlock = (name: string, value: unknown) =>
    key === "kinds" || name === "kinds" || name === "rules" || (name === "podSpec" && typeof value === "object");
  const isEmpty = (name: string, value: unknown) =>
    value === undefined || (/^(?:immutable|gated|rules)$/.test(name) && Object.keys(value).length === 0);
  const rows = Object.entries(table)
    .filter(([name, value]) => key === "rules" || !isEmpty(name, value))
    .map(([name, value]) => {
      const text = key !== "rules" && isBlock(name, value) ? format(value, name, `${margin} `) : JSON.stringify(value);
      return `${margin}${JSON.stringify(name)}:${text}`;
    });
  return `{\n${rows.join(",\n")}}`;
}

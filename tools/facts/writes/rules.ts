import { SYNTAXES, type SyntaxName } from "../../../src/apiserver/kinds/syntax.js";
import type { FieldRule } from "../../../src/apiserver/kinds/table.js";
import type { Json, JsonObject } from "../../../src/object/json.js";
import { formatPath } from "../../../src/object/path.js";
import { QUANTITY } from "../../../src/schema/builtin/table.js";
import type { ControlPlane } from "../../../test/support/control-plane.js";
import { valueAt } from "../sites.js";
import { graft, otherValue, patternOf, type SchemaField, type Site, sitesOf } from "./fields.js";
import { type Cause, dryRun } from "./server.js";

/** The server's complaints about a value at each site of a field; undefined unless it complains at all of them. */
type Complaints = (value: Json, shown: string) => Promise<string[] | undefined>;

const NONSENSE = "Not valid!";

const BOUND_MESSAGE = /greater|between|range|positive|negative|less than|at least/;

const SYNTAX_MESSAGES: [SyntaxName, RegExp][] = [
  ["dnsLabel", /RFC 1123 label/],
  ["serviceName", /DNS-1035 label/],
  ["dnsSubdomain", /RFC 1123 subdomain/],
  ["qualifiedName", /name part must consist/],
  ["annotationKey", /name part must consist/],
  ["labelValue", /a valid label must/],
  ["configKey", /a valid config key/],
  ["portName", /only alpha-numeric characters \(a-z, 0-9\)/],
  ["address", /valid IP address/],
  ["cidr", /valid CIDR/],
];

/** Some fields name a syntax in their message, yet allow a wildcard, upper case, a final dot or padding as well. */
const NEAR_MISSES = [
  "Up",
  "Up.io/a",
  "*",
  "*.a.b",
  "a.b.",
  ".",
  "a-",
  "a_b",
  "a.b",
  "a/b",
  "/a",
  "80",
  "None",
  " 10.0.0.0/8",
];

/** What validation demands of each field, kept only where it holds at every site that the samples offer. */
export async function probeRules(plane: ControlPlane, samples: readonly JsonObject[], fields: readonly SchemaField[]) {
  const rules: Record<string, FieldRule> = {};
  for (const field of fields) {
    const rule = await probeRule(plane, samples, field);
    if (Object.values(rule).some((part) => part !== undefined)) rules[patternOf(field.steps)] = rule;
  }
  return rules;
}

async function probeRule(plane: ControlPlane, samples: readonly JsonObject[], field: SchemaField): Promise<FieldRule> {
  const { apiVersion, kind, metadata } = samples[0];
  const { sites: near, hasParent } = sitesOf(samples, field.steps);
  // Beside a sample's other fields a new branch of a union goes unvalidated, so it is tried in an empty object.
  const sites: Site[] = hasParent ? near : [{ object: { apiVersion, kind, metadata }, position: field.steps }];
  const everywhere = (value: Json | undefined, counts: (cause: Cause) => boolean) =>
    complaintsAt(plane, sites, value, counts);
  const complaints: Complaints = (value, shown) => everywhere(value, ({ message }) => message.includes(shown));

  const rule = { ...(await probeValue(field, complaints)) };
  // A field that must name something else refuses every near miss, whatever its syntax.
  const inUse = near.map(({ object, position }) => valueAt(object, position));
  const breaksSyntax = (value: Json | undefined) => typeof value === "string" && !SYNTAXES[rule.syntax].accepts(value);
  if (rule.syntax && inUse.some(breaksSyntax)) rule.syntax = undefined;
  if (rule.oneOf || rule.syntax) {
    const unindexed = (path: string) => path.replaceAll(/\[\d+\]/g, "");
    const isHere = ({ field: path, message }: Cause) =>
      unindexed(path) === unindexed(formatPath(field.steps)) && message.includes('value: ""');
    if (await everywhere("", isHere)) rule.refusesBlank = true;
  }
  if (!field.parent.required?.includes(field.steps.at(-1))) return rule;

  const counts = (cause: Cause) => hasParent || cause.field === formatPath(field.steps);
  const blanks = field.schema.type === "string" ? [undefined, ""] : [undefined];
  const aboutBlanks = await Promise.all(blanks.map((blank) => everywhere(blank, counts)));
  if (aboutBlanks.every(Boolean)) rule.required = true;
  const isMissing = (cause: Cause) => cause.reason === "FieldValueRequired" && counts(cause);
  if (rule.min === 0 && field.schema.type === "integer" && (await everywhere(0, isMissing))) rule.min = 1;
  return rule;
}

/** The messages of the causes that count. Undefined unless there is one at each site. */
async function complaintsAt(
  plane: ControlPlane,
  sites: readonly Site[],
  value: Json | undefined,
  counts: (cause: Cause) => boolean,
): Promise<string[] | undefined> {
  const messages: string[] = [];
  for (const { object, position } of sites) {
    const { causes = [] } = await dryRun(plane, "POST", graft(object, position, value));
    if (!causes.some(counts)) return undefined;
    messages.push(...causes.filter(counts).map(({ message }) => message));
  }
  return messages;
}

async function probeValue({ schema }: SchemaField, complaints: Complaints): Promise<FieldRule> {
  const aboutText = (text: string) => complaints(text, `"${text}"`);
  if (schema.additionalProperties) {
    const value = otherValue(schema.additionalProperties);
    return { keySyntax: await probeSyntax((key) => complaints({ [key]: value }, `"${key}"`)) };
  }
  if (schema.typeName === QUANTITY) return (await aboutText("-7")) ? { min: 0 } : {};
  if (schema.intOrString) return { ...(await probeBounds(complaints)), syntax: await probeSyntax(aboutText) };
  if (schema.type === "integer") return probeBounds(complaints);
  if (schema.type !== "string" || schema.format) return {};

  const messages = await aboutText(NONSENSE);
  if (!messages) return {};
  const listed = messages.flatMap((message) => JSON.parse(`[${/supported values: (".*")$/.exec(message)?.[1] ?? ""}]`));
  const oneOf = [...new Set([...listed, ...(schema.enum ?? [])])].filter(Boolean).sort();
  if (oneOf.length === 0) return { syntax: await probeSyntax(aboutText) };
  // Some lists hold a template, or leave out open-ended members such as `metadata.labels['a']`, or the wildcard.
  if (oneOf.some((value) => /^(?:metadata|limits)\.|\{/.test(value))) return {};
  return { oneOf: oneOf.includes("*") || (await aboutText("*")) ? oneOf : ["*", ...oneOf] };
}

async function probeSyntax(about: (text: string) => Promise<string[] | undefined>): Promise<SyntaxName | undefined> {
  const messages = (await about(NONSENSE)) ?? [];
  for (const [name, wording] of SYNTAX_MESSAGES) {
    if (!messages.some((message) => wording.test(message))) continue;
    const misses = [...NEAR_MISSES, "a".repeat(64), "a".repeat(254)].filter((text) => !SYNTAXES[name].accepts(text));
    if ((await Promise.all(misses.map(about))).every(Boolean)) return name;
  }
  return undefined;
}

async function probeBounds(complaints: Complaints): Promise<FieldRule> {
  const about = async (value: number) => {
    const messages = await complaints(value, `value: ${value}:`);
    return messages?.find((message) => BOUND_MESSAGE.test(message));
  };
  const message = await about(-7);
  if (!message) return {};
  const limit = /(?:between|range) \d+(?: and |-)(\d+)/.exec(message)?.[1];
  // The limit on a file mode is given in octal.
  const max = limit === undefined ? undefined : Number.parseInt(limit, limit.startsWith("0") ? 8 : 10);
  const zero = await about(0);
  const refusesZero = zero !== undefined && zero.split(":").at(-1) === message.split(":").at(-1);
  return { min: refusesZero ? 1 : 0, max: max !== undefined && (await about(max + 1)) ? max : undefined };
}

import { describeRef, groupOf, objectKey, refOf } from "../../object/identity.js";
import { jsonEqual } from "../../object/json.js";
import type { Manifest } from "../../object/manifest.js";
import { builtinKinds } from "../../schema/builtin/index.js";
import type { TemplateCode } from "./chart-files.js";

const LOOKUP = /(?<![\w.$"-])lookup\s+[("$.]/;
const REVISION = /\.Release\.Revision\b/;
const CLOCK = /(?<![\w.$"-])(?:now|ago)(?![\w"-])/;
const RANDOM =
  /\b(?:rand[A-Z]\w+|uuidv4|shuffle|gen(?:CA|PrivateKey|(?:Self)?SignedCert)\w*|htpasswd|bcrypt|encryptAES)\b/;
const API_QUESTION = /APIVersions\.Has\s+"([^"/]+\/[^"]+)"/g;
const LOOKUP_CAVEAT = "The chart calls lookup, which finds nothing here but reads the cluster in an upgrade";
const NEVER_LOOKS_UP = "The chart calls lookup, which finds nothing, neither here nor when it is deployed";
const MOST_NAMED = 3;

/** Where `helm template` may not render what an upgrade would. */
export function caveatsOf(
  code: readonly TemplateCode[],
  { isUpgrade, apis }: { readonly isUpgrade: boolean; readonly apis: ReadonlySet<string> },
): string[] {
  const usersOf = (pattern: RegExp): string[] =>
    code.filter((template) => pattern.test(template.code)).map(({ file }) => file);
  return [
    ...caveat(
      isUpgrade ? usersOf(REVISION) : [],
      "The chart reads .Release.Revision, which is 1 here but higher in an upgrade",
    ),
    ...caveat(usersOf(CLOCK), "The chart reads the clock, so an upgrade will render other values"),
    ...caveat(
      apis.size > 0 ? unservedBuiltins(code, apis) : [],
      "The chart asks for APIs that the cluster does not serve, but that helm template may report",
    ),
  ];
}

/** `whyOff` is a clause. `code` is undefined for a chart that was not searched. */
export function lookupCaveats(
  chart: string,
  code: readonly TemplateCode[] | undefined,
  whyOff: string | undefined,
): string[] {
  if (whyOff === undefined) return [];
  if (!code) return [`${chart} was not searched for lookup, which finds nothing here as ${whyOff}.`];
  const users = code.filter((template) => LOOKUP.test(template.code)).map(({ file }) => file);
  return caveat(users, `The chart calls lookup, which finds nothing here as ${whyOff}`);
}

/** With `tpl`, a value may call it. */
export function mayLookUp(code: readonly TemplateCode[] | undefined): boolean {
  return code?.some((template) => /\b(?:lookup|tpl)\b/.test(template.code)) ?? true;
}

/** Helm adds every group version that it was built with to those that it is given. */
function unservedBuiltins(code: readonly TemplateCode[], apis: ReadonlySet<string>): string[] {
  const groups = new Set(["extensions", ...builtinKinds().map(({ apiVersion }) => groupOf(apiVersion))]);
  const asked = code.flatMap((template) => [...template.code.matchAll(/APIVersions\.Has\s+"([^"/]+\/[^"/]+)"/g)]);
  return [...new Set(asked.map(([, api = ""]) => api))].filter((api) => groups.has(groupOf(api)) && !apis.has(api));
}

/** Where a render without a cluster may differ from one with it. `apis` are those that the chart was told of. */
export function offlineCaveatsOf(
  code: readonly TemplateCode[],
  apis: readonly string[],
  neverLooksUp: boolean,
): string[] {
  const lookups = code.filter((template) => LOOKUP.test(template.code)).map(({ file }) => file);
  const asked = code.flatMap((template) => [...template.code.matchAll(API_QUESTION)].map(([, api = ""]) => api));
  const builtin = new Set(["extensions", ...builtinKinds().map(({ apiVersion }) => groupOf(apiVersion))]);
  const isCustom = (api: string): boolean => !builtin.has(api.replace(/\/.*/, "")) && !api.startsWith("v1/");
  const absent = [...new Set(asked)].filter((api) => isCustom(api) && !apis.includes(api));
  return [
    ...caveat([...new Set(lookups)], neverLooksUp ? NEVER_LOOKS_UP : LOOKUP_CAVEAT),
    ...caveat(absent, "The chart asks for APIs that are taken to be absent, though the cluster may serve them"),
  ];
}

export function callsLookup(code: readonly TemplateCode[]): boolean {
  return code.some((template) => LOOKUP.test(template.code));
}

/** Wider than `callsLookup`, for where a miss costs more than a false alarm. */
export function namesLookup(code: readonly TemplateCode[]): boolean {
  return code.some((template) => /\blookup\b/.test(template.code));
}

export function readsClock(code: readonly TemplateCode[]): boolean {
  return code.some((template) => CLOCK.test(template.code));
}

export function mayBeRandom(code: readonly TemplateCode[] | undefined): boolean {
  return code?.some((template) => RANDOM.test(template.code)) ?? true;
}

/** Each line of code that calls a random function, once. */
export function randomCallsIn(code: readonly TemplateCode[]): string[] {
  const lines = code.flatMap((template) => template.code.split("\n")).filter((line) => RANDOM.test(line));
  const calls = lines.map((line) => line.replace(/^-\s|\s-$/g, "").trim());
  return [...new Set(calls)].sort();
}

/** Names the objects in which two renders of the same chart differ. */
export function randomCaveats(first: readonly Manifest[], second: readonly Manifest[]): string[] {
  const again = new Map(second.map(({ object }) => [objectKey(refOf(object)), object]));
  const unsteady = first
    .filter(({ object, helmRole }) => helmRole !== "hook" && !jsonEqual(object, again.get(objectKey(refOf(object)))))
    .map(({ object }) => describeRef(refOf(object)));
  return unsteady.length > 0
    ? [`The chart makes random values, which differ with every render: ${listed(unsteady)}.`]
    : [];
}

/** Marks the hooks that a second render of the same chart names otherwise. */
export function withRandomNamesMarked(first: readonly Manifest[], second: readonly Manifest[]): Manifest[] {
  const again = new Set(second.map(({ object }) => objectKey(refOf(object))));
  return first.map((manifest) => {
    const isRenamed = manifest.helmRole === "hook" && !again.has(objectKey(refOf(manifest.object)));
    return isRenamed ? { ...manifest, hasRandomName: true } : manifest;
  });
}

function caveat(names: readonly string[], what: string): string[] {
  return names.length > 0 ? [`${what}: ${listed(names)}.`] : [];
}

function listed(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

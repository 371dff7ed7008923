import { groupOf, type KindRef, kindKey } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import type { Path } from "../object/path.js";
import { hasNoStatus } from "../status/health/builtin.js";
import {
  EXPRESSION_NAMES,
  type HealthExpression,
  parseHealthExpression,
  verdictOfExpressions,
} from "../status/health/expressions.js";
import type { HealthChecks } from "../status/health/health.js";
import type { Verdict } from "../status/health/verdict.js";
import { readConfigFile } from "./config-file.js";
import { type HealthCheckEntry, healthChecksSchema } from "./schema.js";
import type { SettingsFile } from "./settings-file.js";

const SECTION = "healthCheckExprs";
const ANY_KIND = "*";

/** Reads the `healthCheckExprs` of kubedelta.yaml. As in Flux, an entry holds for every version of its kind. */
export function configuredHealthChecks(path: string | undefined): HealthChecks {
  const checks = new Map<string, (object: JsonObject) => Verdict>();
  const file = readConfigFile(path);
  if (!file) return checks;
  for (const [index, entry] of (file.parse([SECTION], healthChecksSchema()) ?? []).entries()) {
    const at = [SECTION, index];
    const kind = { apiVersion: entry.apiVersion, kind: entry.kind ?? ANY_KIND };
    const mistake = whyNotFor(kind, checks);
    if (mistake) throw file.error(at, mistake);
    const expressions = expressionsOf(entry, file, at);
    checks.set(kindKey(kind), (object) => verdictOfExpressions(expressions, object));
  }
  const get = (key: string) => checks.get(key) ?? checks.get(key.replace(/^[^.]*/, ANY_KIND));
  return { get, has: (key) => get(key) !== undefined };
}

function whyNotFor(kind: KindRef, earlier: HealthChecks): string | undefined {
  if (!/^(?:v1|[^/]+\/[^/]+)$/.test(kind.apiVersion))
    return `apiVersion must be a group and a version, such as example.com/v1, not "${kind.apiVersion}"`;
  if (kind.kind === ANY_KIND && !groupOf(kind.apiVersion).includes("."))
    return `${kind.apiVersion} is built in, so the entry needs a kind`;
  if (earlier.has(kindKey(kind))) return `${kindKey(kind)} already has an entry, which holds for all its versions`;
  return hasNoStatus(kind) ? `${kindKey(kind)} has no status, so only its metadata is read` : undefined;
}

function expressionsOf(entry: HealthCheckEntry, file: SettingsFile, at: Path): HealthExpression[] {
  return EXPRESSION_NAMES.flatMap((name) => {
    const text = entry[name];
    if (text === undefined) return [];
    const expr = parseHealthExpression(text);
    if (typeof expr === "string") throw file.error([...at, name], `"${name}" cannot be run, since ${expr}`);
    return { name, expr, place: file.placeOf([...at, name]) };
  });
}

import { groupBy } from "../object/collections.js";
import { canonicalJson } from "../object/json-text.js";
import type { Location } from "../object/manifest.js";
import { formatPath, type Path, type Step } from "../object/path.js";
import { type UpgradeFinding, VERDICTS } from "../report/upgrade-report.js";
import type { Schema } from "../schema/schema.js";
import { RULES, type RuleId } from "./catalog.js";
import type { Claim } from "./claim.js";
import { type Crd, versionNamed } from "./decode-crd.js";
import { isDescription, topicsTouched, weightOf } from "./descriptions/touches.js";
import type { Settled } from "./settle.js";

export interface FindingOptions {
  /** Hexadecimal SHA-256. */
  readonly hash: (text: string) => string;
  /** The file and line of a path in the new CRD's manifest. */
  readonly locate?: ((path: Path) => Location | undefined) | undefined;
}

type Place = UpgradeFinding["places"][number];

const FINGERPRINT_DIGITS = 16;
const UNDECIDED =
  "Neither an object that it hurts nor a proof that there is none was found. Check your objects against the new CRD.";

export function findingOf(
  { rule, verdict, proof, claims, witness }: Settled,
  name: string,
  after: Crd | undefined,
  { hash, locate }: FindingOptions,
): UpgradeFinding {
  const claim = claims[0] as Claim;
  const byKey = new Map<string, Place>();
  for (const { version = "", path = [] } of claims) {
    const place = { version, path: formatPath(path) };
    byKey.set(`${version} ${place.path}`, place);
  }
  const places = [...byKey.values()];
  const { version, path } = places[0] as Place;
  const covered = [name, rule, [...byKey.keys()].sort(), claim.before ?? null, claim.after ?? null];
  const advice = proof === "undecided" && !claim.isUndecided ? UNDECIDED : RULES[rule].advice;
  return {
    rule,
    verdict,
    version,
    path,
    message: claim.message,
    ...(advice && { advice }),
    fingerprint: hash(canonicalJson(covered)).slice(0, FINGERPRINT_DIGITS),
    proof,
    ...(witness && { witness }),
    places,
    ...(claim.before !== undefined && { before: claim.before }),
    ...(claim.after !== undefined && { after: claim.after }),
    ...(verdict !== "safe" && pointersFor(rule, claim, after, locate)),
  };
}

/** What guides a reviewer: the file and line, and the topics of an edited description. */
function pointersFor(
  rule: RuleId,
  claim: Claim,
  after: Crd | undefined,
  locate: FindingOptions["locate"],
): Pick<UpgradeFinding, "file" | "line" | "touches"> | undefined {
  if (!isDescription({ rule })) return after && locate?.(sourceOf(claim, after));
  const touches = topicsTouched(String(claim.before ?? ""), String(claim.after ?? ""));
  const location = after && locate?.([...sourceOf(claim, after), "description"]);
  return { touches, ...location };
}

function sourceOf({ source, version = "", path = [] }: Claim, crd: Crd): Path {
  const entry = versionNamed(crd, version);
  if (source) return source;
  if (!entry) return [];
  const steps: Step[] = ["spec", "versions", entry.index, "schema", "openAPIV3Schema"];
  let schema: Schema | boolean | undefined = entry.type.schema;
  for (const step of path) {
    if (typeof schema !== "object") break;
    if (typeof step === "string") {
      steps.push("properties", step);
      schema = schema.properties?.get(step);
    } else {
      const key: "items" | "additionalProperties" = schema.items ? "items" : "additionalProperties";
      steps.push(key);
      schema = schema[key];
    }
  }
  return steps;
}

/** The worst verdict first. Descriptions follow the other cautions, with likely changes of meaning on top. */
export function byImportance(findings: readonly UpgradeFinding[]): UpgradeFinding[] {
  const rank = (finding: UpgradeFinding): number => VERDICTS.indexOf(finding.verdict) * 100 + rankInVerdict(finding);
  return [...groupBy(findings, rank)].sort(([a], [b]) => b - a).flatMap(([, same]) => same);
}

function rankInVerdict({ touches, proof }: UpgradeFinding): number {
  if (touches) return weightOf(touches);
  return proof === "undecided" ? 60 : 50;
}

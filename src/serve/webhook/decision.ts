import { inert } from "../../render/text/inert.js";
import type { CrdUpgrade, UpgradeFinding } from "../../report/upgrade-report.js";

export const OUTCOMES = ["unchanged", "safe", "approved", "caution", "breaking", "denied", "unchecked"] as const;

export interface Decision {
  readonly outcome: (typeof OUTCOMES)[number];
  readonly warnings: readonly string[];
  /** Why the update is denied. */
  readonly denial?: string;
  /** Why it is `unchecked`. */
  readonly reason?: string;
  /** The fingerprints of the unapproved breaking findings. */
  readonly unapproved?: readonly string[];
}

/** The API server may cut a longer warning. */
const WARNING_LENGTH = 256;
const FINDING_LENGTH = 160;
const WARNED_FINDINGS = 5;
const DESCRIBED_IN_DENIAL = 3;
const FINGERPRINTS_IN_DENIAL = 20;
const SEE_ALL = "`kubedelta upgrade` lists them";

export function notChecked(name: string, reason: string): Decision {
  return { outcome: "unchecked", reason, warnings: [warning(`${name} was not checked: ${reason}`)] };
}

/** `crd` has the configured verdicts and its approvals. */
export function decide({ name, change, findings }: CrdUpgrade, enforce: boolean): Decision {
  const notable = findings.filter(({ verdict }) => verdict !== "safe");
  const open = notable.filter(({ approval }) => !approval);
  if (notable.length === 0) return { outcome: change === "unchanged" ? "unchanged" : "safe", warnings: [] };
  if (open.length === 0) return { outcome: "approved", warnings: [] };
  const breaking = open.filter(({ verdict }) => verdict === "breaking");
  if (breaking.length === 0) return { outcome: "caution", warnings: warningsFor(name, open) };
  const unapproved = breaking.map(({ fingerprint }) => fingerprint);
  if (enforce) return { outcome: "denied", unapproved, warnings: [], denial: denial(breaking) };
  return { outcome: "breaking", unapproved, warnings: warningsFor(name, open) };
}

function warningsFor(name: string, findings: readonly UpgradeFinding[]): string[] {
  const warnings = findings
    .slice(0, WARNED_FINDINGS)
    .map((finding) => warning(`${finding.verdict} in ${clip(name, 60)}: ${describe(finding)}`));
  const rest = findings.slice(WARNED_FINDINGS);
  const restBreaking = rest.filter(({ verdict }) => verdict === "breaking").length;
  if (rest.length > 0) warnings.push(warning(`${rest.length} more in ${name}, ${restBreaking} breaking: ${SEE_ALL}`));
  return warnings;
}

export function warning(text: string): string {
  return clip(`kubedelta: ${text}`, WARNING_LENGTH);
}

function denial(breaking: readonly UpgradeFinding[]): string {
  const one = breaking.length === 1;
  const parts = breaking.slice(0, DESCRIBED_IN_DENIAL).map(describe);
  const bare = breaking.slice(DESCRIBED_IN_DENIAL, FINGERPRINTS_IN_DENIAL).map(({ fingerprint }) => fingerprint);
  if (bare.length > 0) parts.push(`also [${bare.join(" ")}]`);
  if (breaking.length > FINGERPRINTS_IN_DENIAL)
    parts.push(`and ${breaking.length - FINGERPRINTS_IN_DENIAL} more: ${SEE_ALL}`);
  const count = one ? "1 breaking change is" : `${breaking.length} breaking changes are`;
  return `${count} not approved: ${parts.join("; ")}. To approve, add ${one ? "the" : "each"} [fingerprint] to the webhook's approvals file.`;
}

function describe({ version, path, places, message, fingerprint }: UpgradeFinding): string {
  const others = places.length > 1 ? `(+${places.length - 1})` : "";
  const place = clip([version, path, others].filter(Boolean).join(" "), FINDING_LENGTH / 2);
  return `${clip(place ? `${place}: ${message}` : message, FINDING_LENGTH)} [${fingerprint}]`;
}

/** The API server drops a warning that holds a control character. */
function clip(text: string, length: number): string {
  const characters = [...inert(text.slice(0, 2 * length + 2))];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

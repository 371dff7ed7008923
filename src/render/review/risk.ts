import { describeRef } from "../../object/identity.js";
import type { Consequence } from "../../report/consequence.js";
import type { Change, ResourceDiff } from "../../report/diff-report.js";
import type { Placement } from "../../report/plan-report.js";
import type { Named } from "./names.js";

/** The strongest reason to look at an object. The riskiest first. */
const RISKS = [
  "refusal",
  "danger",
  "deletion",
  "recreate",
  "unchecked",
  "selector",
  "caution",
  "drift",
  "workload",
  "update",
  "create",
  "definition",
  "none",
] as const;
export type Risk = (typeof RISKS)[number];

const BY_ACTION: Readonly<Record<ResourceDiff["action"], Risk>> = {
  rejected: "refusal",
  delete: "deletion",
  recreate: "recreate",
  unchecked: "unchecked",
  update: "update",
  create: "create",
  unchanged: "none",
};
const BY_VERDICT = { breaking: "danger", caution: "definition", safe: "definition" } as const;
const BY_SEVERITY = { danger: "danger", caution: "caution", info: "none" } as const;
const SELECTOR = /(?:^|\.)\w*[sS]elector(?:$|[.[])/;
const POD_SPEC = /^spec\.(?:template\.spec|jobTemplate|replicas|image)\b/;

export function compareRisks(a: Risk, b: Risk): number {
  return RISKS.indexOf(a) - RISKS.indexOf(b);
}

/** Such an object is always named, and each of its values is shown. */
export function isRisky(risk: Risk): boolean {
  return compareRisks(risk, "selector") <= 0;
}

/** An object bears the risk of each consequence that it causes, and of each danger that it suffers. */
export function riskJudge(consequences: readonly Consequence[] = []): (resource: ResourceDiff & Placement) => Risk {
  const borne = new Map<string, Risk>();
  for (const consequence of consequences) {
    const { cluster, causes, severity } = consequence;
    const objects = severity === "danger" ? [consequence, ...causes] : causes;
    for (const object of objects) {
      const key = keyOf({ ...object, cluster });
      borne.set(key, worst([borne.get(key) ?? "none", BY_SEVERITY[severity]]));
    }
  }
  return (resource) => worst([borne.get(keyOf(resource)) ?? "none", ...ownRisks(resource)]);
}

export function keyOf(object: Named): string {
  return JSON.stringify([object.cluster, describeRef(object)]);
}

function worst(risks: readonly Risk[]): Risk {
  return RISKS.find((risk) => risks.includes(risk)) ?? "none";
}

function ownRisks({ action, changes, upgrade, origin }: ResourceDiff): Risk[] {
  const risks: Risk[] = [];
  if (origin === "drift" || changes.some(isDrift)) risks.push("drift");
  if (upgrade && action === "update") return [...risks, BY_VERDICT[upgrade.verdict]];
  if (changes.some(({ path }) => SELECTOR.test(path))) risks.push("selector");
  if (changes.some(({ path }) => POD_SPEC.test(path))) risks.push("workload");
  return [...risks, BY_ACTION[action]];
}

export function isDrift({ drift, origin, moved }: Change): boolean {
  return drift !== undefined || origin === "drift" || moved === "cluster";
}

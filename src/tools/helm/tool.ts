import { annotationOf, refOf } from "../../object/identity.js";
import type { Manifest } from "../../object/manifest.js";
import type { Commands } from "../../status/rule.js";
import { withoutCredentials } from "../../system/url-logins.js";
import type { Tool } from "../tool.js";
import { chartOf, type Unit } from "../unit.js";
import { releaseOf, whyHook, whyKept } from "./model/release.js";

export const helm: Tool = {
  name: "helm",
  fieldManager: { names: /^helm$/, failsOnConflict: true, ownClient: true },
  recognises: (live) => annotationOf(live, "meta.helm.sh/release-name") !== undefined,
  ownerOf(live) {
    const release = releaseOf(live);
    return release && `${release.namespace}/${release.name}`;
  },
  async open(context) {
    const { openHelm } = await import("./read.js");
    return openHelm(context);
  },
  offline: () => ({ whyHook, spares: whyKept, warnOfChange: warnOfChangedCrd }),
  sync: {
    whyLeft: (ownerName, unit, commands, flags = []) => ({
      reason: "Helm keeps it, and its release record would not know of the write",
      command: upgradeCommand(ownerName, unit, commands, flags),
    }),
  },
};

function warnOfChangedCrd({ helmRole, object }: Manifest): string | undefined {
  if (helmRole !== "crd") return undefined;
  return `Helm never upgrades crds/, so an installed release does not get the change to ${refOf(object).name}.`;
}

/** `ownerName` is `NAME` or `NAMESPACE/NAME`. No value of `--set` is shown, as it may be secret. */
function upgradeCommand(
  ownerName: string | undefined,
  unit: Unit,
  commands: Commands,
  flags: readonly string[],
): string {
  // The plan is of the release that the flags name, even where an object still belongs to another.
  const named = unit.owner.tool === "helm" ? unit.owner.name : undefined;
  const [shown = "RELEASE", shownNamespace] = ownerName?.split("/").reverse() ?? [];
  const name = named ?? shown;
  const isOwn = name === shown && !unit.owner.helm?.takeOwnership;
  const namespace = (isOwn ? shownNamespace : undefined) ?? unit.namespace;
  const { chart = "CHART", version, values = [], set = [], setString = [], valuesPolicy } = chartOf(unit) ?? {};
  const words = ["upgrade", "--install", name, withoutCredentials(chart)];
  if (namespace) words.push("-n", namespace);
  if (version) words.push("--version", version);
  for (const file of values) words.push("--values", withoutCredentials(file));
  if (set.length > 0) words.push("--set", "…");
  if (setString.length > 0) words.push("--set-string", "…");
  if (valuesPolicy) words.push(`--${valuesPolicy}-values`);
  return commands.helm(...words, ...flags);
}

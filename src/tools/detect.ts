import { type ApplyFlags, type ChosenApplier, CLIENT_SIDE_MANAGER, SERVER_SIDE_MANAGER } from "../apply/applier.js";
import type { DeployedBy } from "../diff/deployers.js";
import type { Subject } from "../diff/live-state.js";
import { groupBy } from "../object/collections.js";
import type { JsonObject } from "../object/json.js";
import { isKnownDeployer } from "../object/managers.js";
import type { ToolName } from "../report/diff-report.js";
import { type DeployingManager, deployingManagerOf } from "./field-manager.js";
import { TOOLS, toolOfManager } from "./registry.js";
import type { Owner } from "./unit.js";

/** Who deploys each object. Without a tool in `owner`, kubectl's own flags mean kubectl. */
export function detectDeployers(subjects: readonly Subject[], { tool, apply }: Owner): Map<Subject, DeployedBy> {
  if (apply.serverSide !== undefined) {
    const byFlags = { tool: tool ?? "kubectl", detected: kubectlApplier(apply.serverSide, apply, "flags") };
    return new Map(subjects.map((subject) => [subject, byFlags]));
  }
  const seen = subjects.map((subject) => {
    const live = subject.live.state === "found" ? subject.live.value : undefined;
    const manager = live && deployingManagerOf(live, subject.manifest.object, apply);
    return { subject, manager, shownTool: toolOf(manager, live) };
  });
  const common = mostCommon(seen.flatMap(({ manager }) => manager ?? []));
  const usualTool = toolOf(common, undefined) ?? seen.find(({ shownTool }) => shownTool)?.shownTool ?? "kubectl";
  const deployers = new Map<Subject, DeployedBy>();
  for (const { subject, manager, shownTool } of seen) {
    const detected = chooseApplier(apply, manager, common);
    if (tool) deployers.set(subject, { tool, detected: { ...detected, chosenBy: "flags" } });
    else deployers.set(subject, { tool: shownTool ?? usualTool, detected });
  }
  return deployers;
}

/** By the deploying manager, or where there is none, by the marks that tools leave. */
function toolOf(deploying: DeployingManager | undefined, live: JsonObject | undefined): ToolName | undefined {
  if (deploying) return toolOfManager(deploying.manager)?.name ?? "kubectl";
  return live && TOOLS.find((tool) => tool.recognises(live))?.name;
}

function mostCommon(managers: readonly DeployingManager[]): DeployingManager | undefined {
  const groups = groupBy(managers, ({ mode, manager }) => `${mode} ${manager}`);
  const [largest] = [...groups.values()].sort((a, b) => b.length - a.length);
  return largest?.[0];
}

/** The object's own manager first, then the input's most common one, then plain `kubectl apply`. */
function chooseApplier(
  flags: ApplyFlags,
  own: DeployingManager | undefined,
  common: DeployingManager | undefined,
): ChosenApplier {
  const detected = own ?? common;
  if (detected) return detectedApplier(detected, flags, own ? "object" : "majority");
  if (flags.forceConflicts) return kubectlApplier(true, flags, "flags");
  if (flags.fieldManager === undefined) return kubectlApplier(false, flags, "default");
  return detectedApplier({ mode: "client-side", manager: flags.fieldManager }, flags, "flags");
}

function kubectlApplier(serverSide: boolean, flags: ApplyFlags, chosenBy: ChosenApplier["chosenBy"]): ChosenApplier {
  return {
    mode: serverSide ? "server-side" : "client-side",
    manager: flags.fieldManager ?? (serverSide ? SERVER_SIDE_MANAGER : CLIENT_SIDE_MANAGER),
    forceConflicts: flags.forceConflicts === true,
    migrates: true,
    chosenBy,
  };
}

function detectedApplier(
  { mode, manager }: DeployingManager,
  { forceConflicts }: ApplyFlags,
  chosenBy: ChosenApplier["chosenBy"],
): ChosenApplier {
  const traits = toolOfManager(manager)?.fieldManager;
  // The deployers that are known only by name, such as Terraform, all have a client of their own.
  const hasOwnClient = traits ? traits.ownClient === true : isKnownDeployer(manager);
  const forces = forceConflicts ?? !traits?.failsOnConflict;
  return { mode, manager, forceConflicts: mode === "server-side" && forces, migrates: !hasOwnClient, chosenBy };
}

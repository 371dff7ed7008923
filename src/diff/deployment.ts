import { type ApplyFlags, type ChosenApplier, chooseApplier, deployerOf, mostCommon } from "../apply/choose.js";
import type { Rollout } from "../apply/rollout.js";
import { toolOf } from "../apply/tools.js";
import type { ToolName } from "../report/diff-report.js";
import type { Subject } from "./live-state.js";

/** Who deploys one object. */
export interface Deployment {
  readonly tool: ToolName;
  readonly detected: ChosenApplier;
}

export interface Deployments {
  readonly bySubject: ReadonlyMap<Subject, Deployment>;
  /** A tool without one applies as kubectl does. */
  readonly rollouts: ReadonlyMap<ToolName, Rollout>;
}

/** `named` is the tool that the flags name. Without it, kubectl's own flags mean kubectl. */
export function detectDeployments(
  subjects: readonly Subject[],
  flags: ApplyFlags,
  named: ToolName | undefined,
): Map<Subject, Deployment> {
  const detects = flags.serverSide === undefined;
  const lives = subjects.map(({ live }) => (detects && live.state === "found" ? live.value : undefined));
  const deployers = lives.map((live, index) => live && deployerOf(live, subjects[index]?.manifest.object ?? {}, flags));
  const common = mostCommon(deployers);
  const tools = lives.map((live, index) => toolOf(deployers[index], live));
  const usual = toolOf(common, undefined) ?? tools.find(Boolean) ?? "kubectl";
  return new Map(
    subjects.map((subject, index) => {
      const detected = chooseApplier(flags, deployers[index], common);
      return [
        subject,
        named
          ? { tool: named, detected: { ...detected, chosenBy: "flags" } }
          : { tool: tools[index] ?? usual, detected },
      ];
    }),
  );
}

import { type Command, Option } from "commander";
import { FAIL_ON, type FailOn, upgradeExitCode } from "../report/upgrade-exit.js";
import type { UpgradeReport } from "../report/upgrade-report.js";
import { stopInlining } from "../system/optimizer.js";
import { FailOnOption } from "./fail-on.js";
import {
  addConnectionFlags,
  addOutputFlags,
  addRenderFlags,
  append,
  appendList,
  type ConnectionFlags,
  connectionOptions,
  type RenderFlags,
  renderedSource,
  switchOption,
} from "./flags.js";
import { isReviewFormat, REVIEW_FORMATS, type ReviewFormat, renderAs } from "./formats.js";
import { sayWhereApproved } from "./gate-flags.js";
import { maxAgeOption } from "./max-age.js";
import { type ColorChoice, readsKeyboard, renderOptions, withProgress, writeWithProblems } from "./terminal.js";

interface UpgradeFlags extends ConnectionFlags, RenderFlags {
  readonly namespace?: string;
  readonly recursive?: boolean;
  readonly live?: string;
  readonly maxAge?: number;
  readonly objects?: readonly string[];
  readonly impact?: boolean;
  readonly failOn?: readonly FailOn[];
  readonly config?: string;
  readonly crdifyConfig?: string;
  readonly approvals?: string;
  readonly approve?: readonly string[];
  readonly reason?: string;
  readonly output: "text" | ReviewFormat;
  readonly color: ColorChoice;
  readonly all?: boolean;
  readonly witnesses?: string;
}

const MORE_HELP = `
OLD and NEW are each a file, a directory, - for standard input, git://REF?path=PATH
or kube://CRD-NAME. Without OLD, NEW is compared with the cluster or --live.
-k or --chart takes the place of NEW.

Examples:
  kubedelta upgrade v1.2/crds.yaml v1.3/crds.yaml
  kubedelta upgrade 'git://main?path=config/crd' config/crd --objects deploy/
  kubedelta upgrade --chart ./chart --release op -n ops --fail-on affected
  kubedelta upgrade old/ new/ --approve description-changed --reason "Wording only"

Exit codes:
  0  nothing that --fail-on names
  1  an unapproved finding that it names
  2  something that it names could not be checked, or the run failed`;

export function addUpgradeCommand(program: Command): void {
  const command = program
    .command("upgrade")
    .summary("judge a CRD upgrade, and prove each break")
    .description("Says whether new CRDs are safe, need a look, or break objects that worked. It only reads.")
    .usage("[options] [OLD] NEW")
    .argument("[SOURCE...]")
    .addHelpText("after", MORE_HELP)
    .action(runUpgrade)
    .optionsGroup("Input:")
    .option("-R, --recursive", "read the directories OLD and NEW recursively")
    .option("--objects <PATH>", "check the manifests in a file or directory tree; repeatable", append)
    .addOption(switchOption("--impact [false]", "check the cluster's objects (default: whenever it is used)"));
  addRenderFlags(command).option("-n, --namespace <NAME>", "the namespace of the Helm release");
  addConnectionFlags(command)
    .option("--live <FILE>", "use a snapshot or `kubectl get` output instead of a cluster")
    .addOption(maxAgeOption())
    .optionsGroup("Policy:")
    .addOption(new FailOnOption("any of breaking (default), caution, undecided, affected; or none", FAIL_ON))
    .option("--approve <FINGERPRINT|RULE>", "record an approval of present findings; repeatable", appendList)
    .option("--reason <TEXT>", "why they are approved")
    .option("--approvals <FILE>", "the approvals (default: kubedelta-approvals.yaml)")
    .option("--config <FILE>", "verdicts per rule (default: kubedelta.yaml)")
    .option("--crdify-config <FILE>", "take verdicts from a configuration of crdify");
  addOutputFlags(command, ["text", ...REVIEW_FORMATS])
    .option("--all", "show every finding, place and object in the text, and whole witnesses")
    .addOption(new Option("--verbose", "the same as --all").implies({ all: true }))
    .option("--witnesses <DIR>", "write each witness as YAML, to try with kubectl");
}

async function runUpgrade(sources: readonly string[], flags: UpgradeFlags, command: Command): Promise<void> {
  const rendered = renderedSource(flags);
  const newSource = rendered ?? sources.at(-1);
  if (rendered && sources.length > 1) command.error("error: -k and --chart take the place of NEW, so name only OLD");
  if (newSource === undefined) command.error("error: no CRDs given. Name OLD and NEW, or NEW alone for the cluster");
  if (sources.length > 2)
    command.error(`error: expected OLD and NEW, but got ${sources.length} sources. Name a directory for many files`);
  const { upgrade } = await import("../commands/upgrade/upgrade.js");
  const { recursive, live, objects, impact, config, crdifyConfig, approvals, approve, reason, witnesses } = flags;
  // Checking objects can take long enough for inlining to pay.
  if (sources.length === 2 && !objects && !impact && !live) await stopInlining();
  const report = await withProgress(!readsKeyboard([...sources, ...(objects ?? [])]), (onProgress) =>
    upgrade({
      ...connectionOptions(flags),
      ...{ recursive, live, objects, impact, config, crdifyConfig, approvals, approve, reason, witnesses, onProgress },
      maxAgeMs: flags.maxAge,
      old: sources.at(rendered ? -1 : -2),
      new: newSource,
    }),
  );
  process.exitCode = upgradeExitCode(report, flags.failOn);
  await writeWithProblems(await render(report, flags), report.errors);
  sayWhereApproved(flags);
  if (flags.failOn?.includes("affected") && report.objectSources.length === 0 && process.exitCode === 2)
    process.stderr.write("error: --fail-on affected has no objects to check. Add --impact, --live or --objects\n");
}

async function render(report: UpgradeReport, { output, color, all }: UpgradeFlags): Promise<Iterable<string>> {
  if (isReviewFormat(output)) return renderAs(report, output);
  const { renderUpgradeText } = await import("../render/upgrade/text.js");
  return renderUpgradeText(report, { ...renderOptions(color), all });
}

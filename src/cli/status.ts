import type { Command } from "commander";
import { renderWaitResult } from "../render/status/wait-text.js";
import { type StatusReport, statusExitCode } from "../report/status-report.js";
import { addConnectionFlags, addOutputFlags, type ConnectionFlags, connectionOptions, parseDuration } from "./flags.js";
import { isReviewFormat, REVIEW_FORMATS, type ReviewFormat, renderAs } from "./formats.js";
import { maxAgeOption } from "./max-age.js";
import { ask, type ColorChoice, renderOptions, withProgress, writeOutput } from "./terminal.js";
import { waitOptions } from "./wait.js";

interface StatusFlags extends ConnectionFlags {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly live?: string;
  readonly maxAge?: number;
  readonly now?: string;
  readonly grace?: number;
  readonly health?: boolean;
  readonly wait?: boolean;
  readonly config?: string;
  readonly repair?: boolean;
  readonly yes?: boolean;
  readonly backup?: string;
  readonly timeout?: number;
  readonly output: "text" | ReviewFormat;
  readonly color: ColorChoice;
}

const MORE_HELP = `
Examples:
  kubedelta status -A
  kubedelta status -n shop --health
  kubedelta status deployment/web -n shop --wait --timeout 10m
  kubedelta status opentelemetrycollector/edge -n observability
  kubedelta status --live cluster.snapshot -o json
  kubedelta status opentelemetrycollector/edge -n observability --repair

Exit codes:
  0  no finding, or each was repaired and its controller resumed
  1  a finding, of any severity, or --wait failed or timed out
  2  something could not be checked or written, or the run failed or was interrupted`;

export function addStatusCommand(program: Command): void {
  const command = program
    .command("status")
    .summary("find status that lies and scaling that is stuck")
    .description("Holds each status against the objects behind it, and names the likely cause. Only --repair writes.")
    .argument("[KIND[/NAME]]", "what to check (default: every kind)")
    .argument("[NAME]", "the same as KIND/NAME")
    .usage("[options] [KIND[/NAME]]")
    .addHelpText("after", MORE_HELP)
    .action(runStatus)
    .optionsGroup("Scope:")
    .option("-n, --namespace <NAME>", "the namespace (default: the context's, or all that --live holds)")
    .option("-A, --all-namespaces", "every namespace, and cluster-scoped objects")
    .option("--grace <TIME>", "how long a disagreement may last (default: 5m)", parseDuration)
    .option(
      "--now <TIME>",
      "the instant to judge at, in RFC 3339 (default: the present, or when the snapshot was taken)",
    )
    .optionsGroup("Health:")
    .option("--health", "also say of each object whether it is healthy, and why")
    .option("--wait", "first wait until all is healthy, or something cannot recover")
    .option(
      "--timeout <TIME>",
      "how long to --wait (default: 5m), or to watch after --repair (default: 1m)",
      parseDuration,
    )
    .option("--config <FILE>", "the health of your own kinds, in CEL (default: kubedelta.yaml)")
    .optionsGroup("Repair:")
    .option("--repair", "plan to overwrite status fields that are provably wrong, and ask")
    .option("-y, --yes", "do not ask")
    .option("--backup <FILE>", "where to save the previous status (default: a new file here)");
  addConnectionFlags(command)
    .option("--live <FILE>", "check a snapshot or `kubectl get` output instead of a cluster")
    .addOption(maxAgeOption());
  addOutputFlags(command, ["text", ...REVIEW_FORMATS]);
}

async function runStatus(
  kind: string | undefined,
  name: string | undefined,
  flags: StatusFlags,
  command: Command,
): Promise<void> {
  const stray = (["yes", "backup"] as const).find((flag) => flags[flag] !== undefined);
  if (stray && !flags.repair) command.error(`error: --${stray} only works with --repair`);
  if (flags.timeout !== undefined && !flags.repair && !flags.wait)
    command.error("error: --timeout only works with --repair or --wait");
  const [{ status }, text, repairText] = await Promise.all([
    import("../commands/status/status.js"),
    import("../render/status/text.js"),
    import("../render/status/repair-text.js"),
  ]);
  const style = renderOptions(flags.color);
  let shown = false;
  const interruption = new AbortController();
  // The first signal ends the wait, and the report says what held it up. A second one ends the process as usual.
  if (flags.wait) for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort());

  async function confirm(report: StatusReport, pause: () => void): Promise<boolean> {
    pause();
    shown = true;
    const plan = repairText.renderRepairPlan(report.repairs ?? [], flags.output === "text" ? style : {});
    if (flags.output === "text") await writeOutput([...text.renderStatusText(report, style), plan]);
    else if (!flags.yes) process.stderr.write(plan);
    return flags.yes === true || ask("Write this?");
  }

  const report = await withProgress(flags.live !== "-", (onProgress, pause) =>
    status({
      ...connectionOptions(flags),
      target: name === undefined ? kind : `${kind}/${name}`,
      namespace: flags.namespace,
      allNamespaces: flags.allNamespaces,
      live: flags.live,
      maxAgeMs: flags.maxAge,
      now: flags.now,
      graceMs: flags.grace,
      // The formats for review show health, and not the wait.
      health: flags.health || (flags.wait && flags.output !== "text"),
      wait: flags.wait ? waitOptions(flags.timeout, pause) : undefined,
      signal: interruption.signal,
      config: flags.config,
      repair: flags.repair
        ? { confirm: (planned) => confirm(planned, pause), backupFile: flags.backup, timeoutMs: flags.timeout }
        : undefined,
      onProgress,
    }),
  );
  process.exitCode = statusExitCode(report);
  if (report.wait && flags.output !== "text") process.stderr.write(renderWaitResult(report.wait));
  if (isReviewFormat(flags.output)) return writeOutput(await renderAs(report, flags.output));
  if (!shown) await writeOutput(text.renderStatusText(report, style));
  if (report.wait) await writeOutput([renderWaitResult(report.wait)]);
  if (flags.repair) await writeOutput([repairText.renderRepairOutcomes(report, style)]);
}

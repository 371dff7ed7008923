import type { Command, Option } from "commander";
import type { ApprovalOptions } from "../commands/options/approvals.js";
import { CONSEQUENCE_RULES } from "../consequences/rules/index.js";
import { inert } from "../render/text/inert.js";
import { type DiffReport, diffExitCode } from "../report/diff-report.js";
import { FAIL_ON_WORDS, failOnExitCode } from "../report/fail-on.js";
import { type PlanReport, planExitCode } from "../report/plan-report.js";
import { DEFAULT_APPROVALS } from "../upgrade/policy/approvals.js";
import { FailOnOption } from "./fail-on.js";
import { appendList } from "./flags.js";

/** What decides whether a diff or a plan passes. */
export interface GateFlags extends ApprovalOptions {
  readonly failOn?: readonly string[];
  readonly exitZero?: boolean;
}

export function failOnOption(): Option {
  const help = "exit with 1 only for these severities, rules or actions, such as danger,recreate; or none";
  return new FailOnOption(help, [...FAIL_ON_WORDS, ...CONSEQUENCE_RULES.map(({ id }) => id)]);
}

export function addGateFlags(command: Command): Command {
  return command
    .optionsGroup("Policy:")
    .addOption(failOnOption())
    .option("--exit-zero", "exit with 0 instead of 1 when something would change")
    .option("--approve <FINGERPRINT|RULE>", "approve present consequences or CRD breaks; repeatable", appendList)
    .option("--reason <TEXT>", "why they are approved")
    .option("--approvals <FILE>", "the approvals (default: kubedelta-approvals.yaml)");
}

export function approvalOptions({ approvals, approve, reason }: ApprovalOptions): ApprovalOptions {
  return { approvals, approve, reason };
}

export function exitCodeUnder(report: DiffReport | PlanReport, { failOn, exitZero }: GateFlags): number {
  const plain = report.command === "plan" ? planExitCode(report) : diffExitCode(report);
  const code = failOn ? failOnExitCode(report, failOn) : plain;
  return code === 1 && exitZero ? 0 : code;
}

export function sayWhereApproved({ approve, approvals = DEFAULT_APPROVALS }: ApprovalOptions): void {
  if (approve?.length) process.stderr.write(`The approvals are in ${inert(approvals)}.\n`);
}

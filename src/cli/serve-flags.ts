import { type Command, InvalidArgumentError } from "commander";
import { KubedeltaError } from "../object/errors.js";
import type { HealOptions } from "../serve/heal/heal.js";
import type { WebhookOptions } from "../serve/webhook/webhook.js";

/** The flags of `serve` that make it act: healing and the webhook. */
export interface ActingFlags {
  readonly config?: string;
  readonly namespace?: readonly string[];
  readonly source?: readonly string[];
  readonly approvals?: string;
  readonly heal?: boolean;
  readonly healRate?: number;
  readonly lease?: string;
  readonly webhookCert?: string;
  readonly webhookKey?: string;
  readonly webhookListen?: string;
  readonly webhookOnly?: boolean;
  readonly enforce?: boolean;
}

export function addActingFlags(command: Command): Command {
  return command
    .optionsGroup("Healing:")
    .option("--heal", "run sync on what differs, taking back the fields that the source states")
    .option("--heal-rate <COUNT>", "the most objects to write in a minute (default: 30)", parseCount)
    .option("--lease <NAME>", "the Lease that lets one replica write, or NAMESPACE/NAME (default: one per scope)")
    .optionsGroup("CRD webhook:")
    .option("--webhook-cert <FILE>", "serve the webhook, with this certificate in PEM")
    .option("--webhook-key <FILE>", "the certificate's key")
    .option("--webhook-listen <ADDRESS>", "as for --listen (default: 127.0.0.1:8443)")
    .option("--webhook-only", "watch nothing, so that the webhook needs no credentials")
    .option("--enforce", "deny unapproved breaking changes, instead of warning")
    .option("--approvals <FILE>", "approved CRD changes, for --heal too (default: kubedelta-approvals.yaml)");
}

export function healOptions({ heal, healRate, lease, config, approvals }: ActingFlags): HealOptions | undefined {
  if (heal) return { perMinute: healRate, lease, config, approvals };
  refuse(healRate, "--heal-rate needs --heal");
  refuse(lease, "--lease needs --heal");
  return undefined;
}

export function webhookOptions(flags: ActingFlags): WebhookOptions | undefined {
  const { webhookCert: certFile, webhookKey: keyFile, webhookListen, webhookOnly, enforce, config, approvals } = flags;
  if (webhookOnly)
    refuse(flags.heal ?? flags.namespace ?? flags.source, "--webhook-only does not go with --heal, -n or --source");
  if (certFile !== undefined && keyFile !== undefined)
    return { certFile, keyFile, listen: webhookListen, enforce, config, approvals };
  refuse(certFile ?? keyFile, "--webhook-cert and --webhook-key go together");
  const needs = "needs the webhook: give --webhook-cert and --webhook-key";
  refuse(enforce, `--enforce ${needs}`);
  refuse(webhookListen, `--webhook-listen ${needs}`);
  refuse(webhookOnly, `--webhook-only ${needs}`);
  if (!flags.heal) refuse(approvals, "--approvals needs --heal or the webhook");
  return undefined;
}

function refuse(given: unknown, message: string): void {
  if (given !== undefined) throw new KubedeltaError(message);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("Use a whole number from 1 to 999999.");
  return Number(text);
}

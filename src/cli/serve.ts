import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import {
  addConnectionFlags,
  append,
  type ConnectionFlags,
  connectionOptions,
  parseDuration,
  parseNameOrBoolean,
} from "./flags.js";
import { type ActingFlags, addActingFlags, healOptions, webhookOptions } from "./serve-flags.js";
import { VERSION } from "./version.js";

interface ServeFlags extends ConnectionFlags, ActingFlags {
  readonly discover?: boolean | string;
  readonly clusterScoped?: boolean;
  readonly health?: boolean;
  readonly grace?: number;
  readonly poll?: number;
  readonly stateDir?: string;
  readonly listen?: string;
  readonly tokenFile?: string;
  readonly allowHost?: readonly string[];
}

const MORE_HELP = `
Examples:
  kubedelta serve
  kubedelta serve --discover=production
  kubedelta serve -n shop -n billing --source shop
  kubedelta serve --listen :8080 --token-file token --allow-host kubedelta.example.com

Exit codes:
  0  it was stopped by SIGTERM or SIGINT
  2  it could not start, or failed`;

/** A renderer or a credential plugin that hangs must not keep the process alive. */
const SHUTDOWN_MS = 10_000;

export function addServeCommand(program: Command): void {
  const command = program
    .command("serve")
    .summary("keep diff and status current, with a live page and metrics")
    .description("Watches the cluster and the sources of kubedelta.yaml, and serves what diff and status would say.")
    .addHelpText("after", MORE_HELP)
    .action(runServe)
    .optionsGroup("Scope:")
    .option("--config <FILE>", "the sources and ignore rules (default: kubedelta.yaml)")
    .option("--source <NAME>", "only this source of the configuration; repeatable", append)
    .option(
      "--discover [CLUSTER]",
      "also watch the owners that plan finds; CLUSTER says which cluster this is",
      parseNameOrBoolean,
    )
    .option("-n, --namespace <NAME>", "only this namespace; repeatable (default: the whole cluster)", append)
    .option("--cluster-scoped", "with -n, also the objects that are in no namespace")
    .option("--health", "also give each object a verdict on its health, which takes more memory")
    .option("--grace <TIME>", "how long a status may disagree (default: 5m)", parseDuration)
    .option("--poll <TIME>", "how often to look at the sources (default: 30s)", parseDuration)
    .option("--state-dir <DIR>", "for what outlasts a restart (default: ~/.local/state/kubedelta/serve)")
    .optionsGroup("HTTP:")
    .option("--listen <ADDRESS>", "PORT, IP:PORT, or :PORT for every interface (default: 127.0.0.1:8080)")
    .option("--token-file <FILE>", "the token to demand; needed beyond loopback (default: $KUBEDELTA_TOKEN)")
    .option("--allow-host <NAME>", "a name that the Host header may hold; repeatable", append);
  addConnectionFlags(addActingFlags(command));
}

async function runServe(flags: ServeFlags): Promise<void> {
  const { serve } = await import("../serve/serve.js");
  const { startFrontThread } = await import("../serve/front/on-thread.js");
  const { jsonLog } = await import("../serve/log.js");
  // Left alone, V8 lets garbage grow to three times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=30");
  const log = jsonLog((line) => process.stderr.write(line));
  const token = process.env.KUBEDELTA_TOKEN;
  // git, helm and credential plugins have no business with it.
  delete process.env.KUBEDELTA_TOKEN;
  const signalled = new Promise<string>((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => resolve(signal));
  }).then((signal) => {
    log("info", "stopping", { signal });
    setTimeout(() => {
      log("warn", "not all work has ended in time, so the process ends without it", { seconds: SHUTDOWN_MS / 1000 });
      process.exit();
    }, SHUTDOWN_MS).unref();
  });
  const serving = await serve({
    ...connectionOptions(flags),
    config: flags.config,
    sources: flags.source,
    discover: flags.discover,
    namespaces: flags.namespace,
    clusterScoped: flags.clusterScoped,
    health: flags.health,
    graceMs: flags.grace,
    pollMs: flags.poll,
    stateFolder: { path: flags.stateDir },
    listen: flags.listen,
    tokenFile: flags.tokenFile,
    token,
    allowedHosts: flags.allowHost,
    heal: healOptions(flags),
    webhook: webhookOptions(flags),
    webhookOnly: flags.webhookOnly,
    // A process that watches nothing has no work for a request to wait for.
    startFront: flags.webhookOnly ? undefined : startFrontThread,
    version: VERSION,
    log,
  });
  await signalled;
  await serving.close();
}

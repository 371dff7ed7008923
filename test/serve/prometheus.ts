import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findTool } from "../support/binaries.js";
import { freePorts } from "../support/control-plane.js";
import { put } from "./running.js";

export const RULES = readFileSync(new URL("../../deploy/alerts.yaml", import.meta.url), "utf8");

/** Runs the real Prometheus with the shipped rules, none of which waits. It begins to scrape after 5 s. */
export async function startPrometheus(folder: string, target: string, token: string) {
  put(folder, "alerts.yaml", RULES.replace(/\bfor: \d+[mh]$/gm, "for: 0s"));
  put(folder, "prometheus.yaml", {
    global: { scrape_interval: "1s", evaluation_interval: "100ms" },
    rule_files: ["alerts.yaml"],
    scrape_configs: [
      { job_name: "kubedelta", authorization: { credentials: token }, static_configs: [{ targets: [target] }] },
    ],
  });
  const [port] = await freePorts(1);
  const flags = ["--config.file=prometheus.yaml", `--web.listen-address=127.0.0.1:${port}`, "--log.level=error"];
  const child = spawn(join(findTool("prometheus"), "prometheus"), flags, { cwd: folder, stdio: ["ignore", 2, 2] });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const ask = async (path: string) => (await (await fetch(`http://127.0.0.1:${port}/api/v1/${path}`)).json()).data;

  return {
    /** The summaries of the firing alerts, by their names without `Kubedelta`. */
    async firing() {
      const summaries: Record<string, string[]> = {};
      for (const { labels, annotations, state } of (await ask("alerts")).alerts) {
        const name = labels.alertname.replace("Kubedelta", "");
        if (state === "firing") summaries[name] = [...(summaries[name] ?? []), annotations.summary].sort();
      }
      return summaries;
    },
    rules: async () => (await ask("rules")).groups.flatMap(({ rules }) => rules),
    series: async (query: string) => (await ask(`query?${new URLSearchParams({ query })}`)).result,
    async stop() {
      kill();
      process.off("exit", kill);
      await exited;
    },
  };
}

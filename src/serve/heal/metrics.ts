import { Counter, Gauge, type Registry } from "prom-client";
import { HOLDS, type Hold, OUTCOMES } from "./history.js";

/** Read at each scrape. */
export interface HealState {
  leads(): boolean;
  /** For each object that has drifted, why healing is held back. */
  holds(): readonly (Hold | "rate-limit" | undefined)[];
}

export function healMetrics(registry: Registry, state: HealState) {
  const registers = [registry];
  const attempts = new Counter({
    name: "kubedelta_heal_attempts_total",
    help: "Tries to heal one object, by outcome.",
    labelNames: ["outcome"],
    registers,
  });
  new Gauge({
    name: "kubedelta_heal_leader",
    help: "1 while this replica holds the lease, and so may write.",
    registers,
    collect() {
      this.set(state.leads() ? 1 : 0);
    },
  });
  new Gauge({
    name: "kubedelta_heal_held_objects",
    help: "Objects that differ and that healing holds back from, by reason.",
    labelNames: ["reason"],
    registers,
    collect() {
      const holds = state.holds();
      for (const reason of [...HOLDS, "rate-limit"])
        this.set({ reason }, holds.filter((hold) => hold === reason).length);
    },
  });
  for (const outcome of OUTCOMES) attempts.inc({ outcome }, 0);
  return { attempts };
}

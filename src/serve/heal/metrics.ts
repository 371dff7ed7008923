import { Counter, Gauge, type Registry } from "prom-client";
import { type Held, lacksPermission } from "../../report/healing.js";
import { HOLDS, OUTCOMES } from "./history.js";

/** Read at each scrape. */
export interface HealState {
  leads(): boolean;
  /** `lease`: it cannot be used. `stale`: a source or the cluster is out of date. Standing by is no pause. */
  pauses(): Readonly<Record<"lease" | "stale", boolean>>;
  /** What the page shows as held back. */
  held(): readonly Held[];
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
    name: "kubedelta_heal_paused",
    help: "1 while this replica cannot heal some or all of its sources, by reason.",
    labelNames: ["reason"],
    registers,
    collect() {
      for (const [reason, isPaused] of Object.entries(state.pauses())) this.set({ reason }, Number(isPaused));
    },
  });
  new Gauge({
    name: "kubedelta_heal_held_objects",
    help: "Objects that differ and that healing holds back from, by reason.",
    labelNames: ["reason"],
    registers,
    collect() {
      const held = state.held();
      for (const reason of [...HOLDS, "rate-limit"])
        this.set({ reason }, held.filter(({ hold }) => hold === reason).length);
    },
  });
  new Gauge({
    name: "kubedelta_heal_forbidden_objects",
    help: "Of the objects that failed to heal, those that this replica may not write.",
    registers,
    collect() {
      this.set(state.held().filter(lacksPermission).length);
    },
  });
  for (const outcome of OUTCOMES) attempts.inc({ outcome }, 0);
  return { attempts };
}

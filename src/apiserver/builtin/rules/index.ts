// Collects the rules for defaults and conversions.

import type { Rule } from "../rule.js";
import { AUTOSCALER_RULES } from "./autoscaler.js";
import { CLUSTER_RULES } from "./cluster.js";
import { CRD_RULES } from "./crd.js";
import { NETWORK_RULES } from "./network.js";
import { POD_RULES } from "./pod.js";
import { WORKLOAD_RULES } from "./workloads.js";

/** All that the table of facts cannot hold, by Go type. */
export const RULES: ReadonlyMap<string, Rule> = new Map(
  [POD_RULES, WORKLOAD_RULES, NETWORK_RULES, AUTOSCALER_RULES, CRD_RULES, CLUSTER_RULES].flatMap(Object.entries<Rule>),
);

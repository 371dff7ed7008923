import { readFileSync } from "node:fs";
import { Registry } from "prom-client";
import { expect, it } from "vitest";
import { healMetrics } from "../../src/serve/heal/metrics.js";
import { webhookMetrics } from "../../src/serve/webhook/metrics.js";

it("has the metrics of healing and the webhook that the manual names, and no other", () => {
  const registry = new Registry();
  healMetrics(registry, { leads: () => true, holds: () => [] });
  webhookMetrics(registry, { certificateExpires: () => new Date(), policyIsCurrent: () => true });
  const manual = readFileSync(new URL("../../docs/guides/running-in-a-cluster.md", import.meta.url), "utf8");
  const served = registry.getMetricsAsArray().map(({ name }) => name);
  expect(new Set(manual.match(/\bkubedelta_[a-z_]+/g))).toEqual(new Set(served));
});

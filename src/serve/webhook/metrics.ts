import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import { OUTCOMES } from "./decision.js";
import { REFUSALS } from "./listener.js";

/** Read at each scrape. */
export interface WebhookState {
  certificateExpires(): Date;
  policyIsCurrent(): boolean;
}

/** No label holds a name, so no request can add a series. */
export function webhookMetrics(registry: Registry, state: WebhookState) {
  const registers = [registry];
  const reviews = new Counter({
    name: "kubedelta_webhook_reviews_total",
    help: "CRD updates that the webhook answered, by outcome.",
    labelNames: ["outcome"],
    registers,
  });
  const refusals = new Counter({
    name: "kubedelta_webhook_refused_requests_total",
    help: "Requests that got an HTTP error and no review.",
    labelNames: ["reason"],
    registers,
  });
  const duration = new Histogram({
    name: "kubedelta_webhook_review_duration_seconds",
    help: "How long a review took.",
    buckets: [0.01, 0.1, 0.5, 1, 2, 5, 10, 30],
    registers,
  });
  new Gauge({
    name: "kubedelta_webhook_certificate_expiry_timestamp_seconds",
    help: "When the certificate in use expires.",
    registers,
    collect() {
      this.set(state.certificateExpires().getTime() / 1000);
    },
  });
  new Gauge({
    name: "kubedelta_webhook_policy_stale",
    help: "1 while the configuration or the approvals cannot be read, and the last good ones are in force.",
    registers,
    collect() {
      this.set(state.policyIsCurrent() ? 0 : 1);
    },
  });
  for (const outcome of OUTCOMES) reviews.inc({ outcome }, 0);
  for (const reason of REFUSALS) refusals.inc({ reason }, 0);
  return { reviews, refusals, duration };
}

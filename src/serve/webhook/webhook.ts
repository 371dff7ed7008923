import { once } from "node:events";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Registry } from "prom-client";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { parseAddress } from "../http/address.js";
import type { Log } from "../log.js";
import { type KeyPair, readKeyPair } from "./certificate.js";
import { type Decision, decide, notChecked, warning } from "./decision.js";
import { startJudges } from "./judges.js";
import { listenerFor, type Reviewer } from "./listener.js";
import { webhookMetrics } from "./metrics.js";
import { followPolicy, type PolicyFiles } from "./policy.js";
import { answerTo, type Review, readReview } from "./review.js";

export interface WebhookOptions extends PolicyFiles {
  readonly listen?: string | undefined;
  readonly certFile: string;
  readonly keyFile: string;
  /** Denies an update that has an unapproved breaking finding. */
  readonly enforce?: boolean | undefined;
}

export interface Webhook {
  /** Answers the reviews that are under way as not checked. */
  close(): Promise<void>;
}

const DEFAULT_ADDRESS = "127.0.0.1:8443";
const MAX_CONNECTIONS = 256;
const RECEIVE_MS = 30_000;
/** Longer than the 90 s for which the API server keeps an idle connection, so that it never uses one that is closing. */
const KEEP_ALIVE_MS = 120_000;
const CLOSE_MS = 1000;
const LOGGED_FINGERPRINTS = 200;

/** @throws KubedeltaError when the certificate, the configuration or the approvals are unusable, or the port is taken. */
export async function startWebhook(options: WebhookOptions, registry: Registry, log: Log): Promise<Webhook> {
  const { listen = DEFAULT_ADDRESS, enforce = false } = options;
  const address = parseAddress(listen, "--webhook-listen");
  const currentPolicy = followPolicy(options);
  const { server, keyPair } = tlsServer(options, log);
  const metrics = webhookMetrics(registry, {
    certificateExpires: () => keyPair().expires,
    policyIsCurrent: () => currentPolicy().problem === undefined,
  });
  const judges = startJudges();

  async function check(review: Review, text: string, signal: AbortSignal): Promise<Decision> {
    if (review.misdirected) return notChecked(review.name, review.misdirected);
    if (review.keepsSpec) return { outcome: "unchanged", warnings: [] };
    const judgement = await judges.judge(text, signal);
    if ("unchecked" in judgement) return notChecked(review.name, judgement.unchecked);
    const { apply, warnings, problem } = currentPolicy();
    for (const reason of warnings) log("warn", "the webhook cannot use an approval", { reason });
    const decision = decide(apply(judgement.crd), enforce);
    if (problem === undefined) return decision;
    log("error", "the webhook keeps its earlier verdicts and approvals", { reason: problem });
    const stale = warning("the webhook's configuration or approvals are broken, so the last good ones were used");
    return { ...decision, warnings: [...decision.warnings, stale] };
  }

  const reviewer: Reviewer = async (text, signal) => {
    const stopTimer = metrics.duration.startTimer();
    const review = readReview(text);
    if (!review) return undefined;
    const decision = await check(review, text, signal).catch((error) => notChecked(review.name, messageOf(error)));
    const { outcome, reason, unapproved } = decision;
    stopTimer();
    metrics.reviews.inc({ outcome });
    if (outcome !== "unchanged") {
      log(reason || unapproved ? "warn" : "info", "reviewed a CRD update", {
        crd: review.name,
        outcome,
        dryRun: review.dryRun,
        ...(review.user && { user: review.user }),
        ...(reason && { reason }),
        ...(unapproved && { unapproved: unapproved.slice(0, LOGGED_FINGERPRINTS) }),
      });
    }
    return answerTo(review, decision);
  };

  server.on(
    "request",
    listenerFor(reviewer, (reason) => metrics.refusals.inc({ reason })),
  );
  try {
    await once(server.listen(address), "listening");
  } catch (error) {
    await judges.close();
    throw new KubedeltaError(`the webhook cannot listen on ${listen}: ${messageOf(error)}`);
  }
  server.on("error", (error) => log("error", "the webhook cannot take a connection", { reason: messageOf(error) }));
  const { address: host, port } = server.address() as AddressInfo;
  log("info", "the webhook is listening", { host, port, enforce });
  return {
    async close() {
      const closed = once(server.close(), "close");
      await judges.close();
      server.closeIdleConnections();
      await Promise.race([closed, sleep(CLOSE_MS, undefined, { ref: false })]);
      server.closeAllConnections();
    },
  };
}

/** Looks at the files before each handshake, so it needs no timer and never shows a certificate that was replaced. */
function tlsServer({ certFile, keyFile }: WebhookOptions, log: Log): { server: Server; keyPair(): KeyPair } {
  let pair = readKeyPair(certFile, keyFile);
  let lastProblem: string | undefined;
  const server = createServer({
    ...pair,
    handshakeTimeout: RECEIVE_MS,
    requestTimeout: RECEIVE_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
  });
  server.maxConnections = MAX_CONNECTIONS;

  function keyPair(): KeyPair {
    try {
      const next = readKeyPair(certFile, keyFile, pair);
      if (next !== pair) {
        server.setSecureContext(next);
        log("info", "the webhook has a new certificate", { expires: next.expires.toISOString() });
      }
      pair = next;
      lastProblem = undefined;
    } catch (error) {
      const reason = messageOf(error);
      if (reason !== lastProblem) log("error", "the webhook keeps its earlier certificate", { reason });
      lastProblem = reason;
    }
    return pair;
  }
  server.prependListener("connection", keyPair);
  return { server, keyPair };
}

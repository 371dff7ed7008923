import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { Registry } from "prom-client";
import type { Guards } from "./guards.js";
import type { Pulse } from "./pulse.js";
import { type Ask, type Reply, text } from "./reply.js";

export interface Site {
  readonly guards: Guards;
  readonly ask: Ask;
  readonly pulse: Pulse;
  /** The metrics that the computing side does not have. */
  readonly registry: Registry;
  /** Stale data leaves it ready: the page that says so must stay within reach. */
  isReady(): boolean;
}

/** The health routes and the guards never wait for the computing side. */
export async function answer({ method, url = "", headers }: IncomingMessage, site: Site): Promise<Reply> {
  const [path = ""] = url.split("?");
  if (method !== "GET" && method !== "HEAD") return text(405, "only GET is allowed", { allow: "GET, HEAD" });
  if (path === "/healthz") return site.pulse.health();
  if (path === "/readyz") return site.pulse.silence() ?? (site.isReady() ? text(200, "ok") : text(503, "starting"));
  const refusal = refusalOf(headers, site.guards) ?? site.pulse.silence();
  if (refusal) return refusal;
  const reply = await site.ask({ path, ifNoneMatch: headers["if-none-match"] });
  return path === "/metrics" && reply.status === 200 ? withMetrics(reply, site.registry) : reply;
}

function refusalOf(headers: IncomingHttpHeaders, guards: Guards): Reply | undefined {
  const { host, authorization } = headers;
  if (!guards.allowsHost(host)) return text(403, "this host name is not allowed: see --allow-host");
  if (guards.allowsUser(authorization)) return undefined;
  // A challenge would hold the page's poll behind a login prompt until it times out, which reads as an outage.
  if (authorization && headers["x-requested-with"]) return text(401, "the token is not accepted");
  const challenge = { "www-authenticate": 'Basic realm="kubedelta", charset="UTF-8"' };
  return text(401, "send the token as a bearer token, or as the password of any user", challenge);
}

async function withMetrics(reply: Reply, registry: Registry): Promise<Reply> {
  const parts = [reply.body ?? "", await registry.metrics()];
  return { ...reply, body: Buffer.concat(parts.map((part) => Buffer.from(part))) };
}

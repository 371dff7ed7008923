import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { errorCode } from "../../live/cluster/request-failure.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import type { Log } from "../log.js";
import type { Address } from "./address.js";
import { FAILED } from "./reply.js";
import { answer, type Site } from "./routes.js";

const ALWAYS = {
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-resource-policy": "same-origin",
  // The page carries the rest of its policy itself.
  "content-security-policy": "frame-ancestors 'none'",
};
const DRAIN_MS = 2000;

/** @throws KubedeltaError when the address cannot be had. */
export async function listen(address: Address, site: Site, log: Log): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer({ headersTimeout: 10_000, requestTimeout: 10_000 }, async (request, response) => {
    const { status, headers, body } = await answer(request, site).catch((error) => {
      log("error", "a request failed", { reason: messageOf(error) });
      return FAILED;
    });
    response.writeHead(status, { ...ALWAYS, ...headers }).end(body);
  });
  await once(server.listen(address), "listening").catch((error) => {
    const why = errorCode(error) === "EADDRINUSE" ? "it is in use. Choose another with --listen" : messageOf(error);
    throw new KubedeltaError(`cannot listen on port ${address.port}: ${why}`);
  });
  server.on("error", (error) => log("error", "a connection failed", { reason: error.message }));
  const { address: host, family, port } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${host}]` : host}:${port}`,
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), "close");
      clearTimeout(timer);
    },
  };
}

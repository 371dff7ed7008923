import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { ControlPlane } from "../test/support/control-plane.js";

export interface DistantServer {
  readonly kubeconfig: string;
  close(): void;
}

/** The same server behind a relay that delays every byte, so that handshakes pay for the distance as requests do. */
export async function atDistance(plane: ControlPlane, roundTripMs: number): Promise<DistantServer> {
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: "127.0.0.1", port: Number(new URL(plane.url).port), noDelay: true });
    // The client has connected at once. Over a network, TCP's handshake would have taken a round trip.
    forward(client, server, roundTripMs / 2, roundTripMs);
    forward(server, client, roundTripMs / 2, 0);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const { port } = relay.address() as AddressInfo;
  const kubeconfig = join(plane.folder, "distant.kubeconfig");
  writeFileSync(kubeconfig, readFileSync(plane.kubeconfig, "utf8").replace(plane.url, `https://127.0.0.1:${port}`));
  return { kubeconfig, close: () => relay.close() };
}

/** Timers of one length run in the order in which they were set, so the bytes keep theirs. */
function forward(from: Socket, to: Socket, delayMs: number, startMs: number): void {
  from.on("error", () => {});
  from.pause();
  from.on("data", (chunk) => setTimeout(() => to.write(chunk), delayMs));
  from.on("close", () => setTimeout(() => to.end(), delayMs));
  setTimeout(() => from.resume(), startMs);
}

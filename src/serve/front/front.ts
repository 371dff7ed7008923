import { Registry } from "prom-client";
import { parseAddress } from "../http/address.js";
import { createGuards, type GuardOptions } from "../http/guards.js";
import { takePulse } from "../http/pulse.js";
import type { Ask } from "../http/reply.js";
import { listen } from "../http/server.js";
import type { Log } from "../log.js";
import { startWebhook, type WebhookOptions } from "../webhook/webhook.js";

/** Plain data, so that it can be sent to a thread. */
export interface FrontOptions extends GuardOptions {
  readonly listen?: string | undefined;
  readonly webhook?: WebhookOptions | undefined;
}

/** All that listens: the HTTP server and the webhook. */
export interface Front {
  readonly url: string;
  setReady(): void;
  close(): Promise<void>;
}

/** @throws KubedeltaError when an address, the token or one of the webhook's files is unusable. */
export type StartFront = (options: FrontOptions, ask: Ask, log: Log) => Promise<Front>;

const DEFAULT_ADDRESS = "127.0.0.1:8080";

export const startFront: StartFront = async (options, ask, log) => {
  const address = parseAddress(options.listen ?? DEFAULT_ADDRESS, "--listen");
  const guards = createGuards(address, options);
  const registry = new Registry();
  const webhook = options.webhook && (await startWebhook(options.webhook, registry, log));
  const pulse = takePulse(ask);
  let isReady = false;

  async function closeTheRest(): Promise<void> {
    pulse.stop();
    await webhook?.close();
  }

  try {
    const server = await listen(address, { guards, ask, pulse, registry, isReady: () => isReady }, log);
    return {
      url: server.url,
      setReady() {
        isReady = true;
      },
      close: () => server.close().then(closeTheRest),
    };
  } catch (error) {
    await closeTheRest();
    throw error;
  }
};

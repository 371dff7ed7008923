import { Registry } from "prom-client";
import { cached } from "../../object/memoized.js";
import { parseAddress } from "../http/address.js";
import { createGuards, type GuardOptions } from "../http/guards.js";
import { takePulse } from "../http/pulse.js";
import type { Ask, Reply } from "../http/reply.js";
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
  const site = { guards, ask: onceAtATime(ask), pulse, registry, isReady: () => isReady };

  async function closeTheRest(): Promise<void> {
    pulse.stop();
    await webhook?.close();
  }

  try {
    const server = await listen(address, site, log);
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

/** The polls that come during a long computation share one answer, so that they do not each cost a report after it. */
export function onceAtATime(ask: Ask): Ask {
  const waiting = new Map<string, Promise<Reply>>();
  return (question) => {
    const key = JSON.stringify(question);
    return cached(waiting, key, () => ask(question).finally(() => waiting.delete(key)));
  };
}

import { isHttp } from "../../manifests/kustomize/remote.js";
import { KubedeltaError } from "../../object/errors.js";
import { memoized } from "../../object/memoized.js";
import type { Cache } from "../../system/cache.js";
import { withoutCredentials } from "../../system/url-logins.js";

export interface DownloadSettings {
  readonly offline: boolean;
  readonly cache: Cache;
  readonly onProgress?: ((message: string) => void) | undefined;
}

const SECTION = "downloads";
const TIMEOUT_MS = 120_000;
const LARGEST_MEGABYTES = 64;

/** Gives a function that gets a file by its URL. The file may change, so only an offline run takes the cached one. */
export function downloader({ offline, cache, onProgress }: DownloadSettings): (url: string) => Promise<Buffer> {
  return memoized(async (url: string) => {
    const name = withoutCredentials(url);
    if (!isHttp(url) || !URL.canParse(url)) throw new KubedeltaError(`${name} is no valid http or https URL`);
    if (offline) {
      const known = await cache.read(SECTION, url);
      if (known === undefined) throw new KubedeltaError(`the cache does not have ${name}. Run once without --offline`);
      return known;
    }
    onProgress?.(`Fetching ${name}`);
    const bytes = await get(new URL(url)).catch((error: Error) => {
      throw new KubedeltaError(`cannot fetch ${name}: ${reasonOf(error)}`);
    });
    await cache.write(SECTION, url, bytes);
    return bytes;
  });
}

async function get(url: URL): Promise<Buffer> {
  // fetch takes a login only as a header, which it drops when it is sent on to another host.
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  const headers = new Headers(url.username === "" ? {} : { authorization: `Basic ${login}` });
  const address = url.origin + url.pathname + url.search;
  const response = await fetch(address, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) {
    await response.body?.cancel();
    throw new KubedeltaError(`the server answers with status ${response.status}`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > LARGEST_MEGABYTES << 20) throw new KubedeltaError(`it is larger than ${LARGEST_MEGABYTES} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function reasonOf(error: Error): string {
  if (error instanceof KubedeltaError) return error.message;
  if (error.name === "TimeoutError") return "the server does not answer in time";
  const code = (error.cause as NodeJS.ErrnoException | undefined)?.code;
  return `the request fails (${code ?? error.name})`;
}

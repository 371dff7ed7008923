import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { sha256 } from "./sha256.js";

/** Changes whenever an entry is stored, or a key is made, in another way. */
const LAYOUT = "v1";
const CHECKSUM_BYTES = 32;
const DAY_MS = 86_400_000;
const LONGEST_UNUSED_MS = 30 * DAY_MS;
const LARGEST_BYTES = 2 * 1024 ** 3;
const EVICTION_STAMP = "evicted";

interface Entry {
  readonly file: string;
  readonly size: number;
  readonly usedAt: number;
}

export function cacheFolder(): string {
  const home = process.env.XDG_CACHE_HOME ?? "";
  return join(isAbsolute(home) ? home : join(homedir(), ".cache"), "kubedelta");
}

/**
 * Bytes by key, kept between runs. `section` is a plain word such as `charts`, and `key` is any text that holds all on
 * which the bytes depend. Only its hash is stored. No fault of the disk is thrown: it costs the entry, and so only time.
 */
export class Cache {
  private readonly folder: string;

  constructor(folder = cacheFolder()) {
    this.folder = join(folder, LAYOUT);
  }

  async read(section: string, key: string): Promise<Buffer | undefined> {
    const file = this.fileOf(section, key);
    const stored = await readFile(file).catch(ignore);
    if (stored === undefined) return undefined;
    const bytes = stored.subarray(CHECKSUM_BYTES);
    if (!checksumOf(bytes).equals(stored.subarray(0, CHECKSUM_BYTES))) return undefined;
    const now = new Date();
    await utimes(file, now, now).catch(ignore);
    return bytes;
  }

  /** Replaces the entry in one step, so that another run reads all of the old one or all of the new one. */
  async write(section: string, key: string, content: string | Uint8Array): Promise<void> {
    const file = this.fileOf(section, key);
    const draft = `${file}.${randomUUID()}`;
    const bytes = Buffer.from(content);
    try {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(draft, [checksumOf(bytes), bytes], { mode: 0o600, flag: "wx" });
      await rename(draft, file);
    } catch {
      await rm(draft, { force: true }).catch(ignore);
    }
  }

  /** The entry, which is made if there is none. A failure is not kept. */
  async remember(section: string, key: string, make: () => Promise<string | Uint8Array>): Promise<Buffer> {
    const known = await this.read(section, key);
    if (known !== undefined) return known;
    const bytes = Buffer.from(await make());
    await this.write(section, key, bytes);
    return bytes;
  }

  /** Removes what has not been used for a month, and the least recently used beyond a size. It looks once a day. */
  async evict(largestBytes = LARGEST_BYTES): Promise<void> {
    const now = Date.now();
    const stamp = join(this.folder, EVICTION_STAMP);
    const last = await stat(stamp).catch(ignore);
    if (last !== undefined && now - last.mtimeMs < DAY_MS) return;
    await writeFile(stamp, new Date(now).toISOString(), { mode: 0o600 }).catch(ignore);
    const entries = await this.entries();
    let total = 0;
    for (const { file, size, usedAt } of entries.sort((a, b) => b.usedAt - a.usedAt)) {
      total += size;
      if (total > largestBytes || now - usedAt > LONGEST_UNUSED_MS) await rm(file).catch(ignore);
    }
  }

  private async entries(): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const section of await pathsIn(this.folder)) {
      for (const file of await pathsIn(section)) {
        const status = await stat(file).catch(ignore);
        if (status !== undefined) entries.push({ file, size: status.size, usedAt: status.mtimeMs });
      }
    }
    return entries;
  }

  private fileOf(section: string, key: string): string {
    return join(this.folder, section, sha256(key));
  }
}

async function pathsIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.map((name) => join(folder, name));
}

function checksumOf(bytes: Uint8Array): Buffer {
  return createHash("sha256").update(bytes).digest();
}

function ignore(): undefined {
  return undefined;
}

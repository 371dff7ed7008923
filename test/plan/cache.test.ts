import { readdirSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { Cache, cacheFolder } from "../../src/system/cache.js";
import { sha256 } from "../../src/system/sha256.js";
import { env, scratchFolder } from "./support.js";

function newCache() {
  const folder = join(scratchFolder(), "kubedelta");
  const fileOf = (key: string) => join(folder, "v1", "texts", sha256(key));
  const age = (key: string, days: number) => utimesSync(fileOf(key), 0, Date.now() / 1000 - days * 86_400);
  return { folder, cache: new Cache(folder), fileOf, age };
}

it("is under XDG_CACHE_HOME", () => {
  expect(cacheFolder()).toBe(join(env.XDG_CACHE_HOME, "kubedelta"));
});

it("makes an entry once, for its user alone", async () => {
  const { folder, cache, fileOf } = newCache();
  const make = vi.fn(async () => "made");
  await cache.remember("texts", "key", make);
  expect(String(await new Cache(folder).remember("texts", "key", make))).toBe("made");
  expect(make).toHaveBeenCalledTimes(1);
  expect([folder, fileOf("key")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

it.each([0, 10, 34])("makes an entry again that was cut to %i bytes", async (size) => {
  const { cache, fileOf } = newCache();
  await cache.write("texts", "key", "whole");
  truncateSync(fileOf("key"), size);
  expect(String(await cache.remember("texts", "key", async () => "again"))).toBe("again");
});

it("works without a folder that can be written", async () => {
  const { folder, cache } = newCache();
  writeFileSync(folder, "a file is in the way");
  expect(String(await cache.remember("texts", "key", async () => "made"))).toBe("made");
  await expect(cache.evict()).resolves.toBeUndefined();
});

it("keeps one whole entry of several that are written at once", async () => {
  const { cache, fileOf } = newCache();
  const texts = [..."abcdefgh"].map((letter) => letter.repeat(1 << 20));
  await Promise.all(texts.map((text) => cache.write("texts", "key", text)));
  expect(texts.includes(String(await cache.read("texts", "key")))).toBe(true);
  expect(readdirSync(join(fileOf("key"), ".."))).toHaveLength(1);
});

it("evicts what has long been unused, once a day", async () => {
  const { cache, age } = newCache();
  for (const key of ["unused", "used"]) {
    await cache.write("texts", key, key);
    age(key, 40);
  }
  await cache.read("texts", "used");
  await cache.evict();
  expect(await cache.read("texts", "unused")).toBeUndefined();
  age("used", 40);
  await cache.evict();
  expect(String(await cache.read("texts", "used"))).toBe("used");
});

it("evicts the least recently used beyond its size", async () => {
  const { cache, age } = newCache();
  for (const key of ["older", "newer"]) await cache.write("texts", key, "x".repeat(1000));
  age("older", 1);
  await cache.evict(1500);
  expect(await cache.read("texts", "older")).toBeUndefined();
  expect(await cache.read("texts", "newer")).toHaveLength(1000);
});

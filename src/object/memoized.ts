interface Cache<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The value under a key, which is made when first asked for. */
export function cached<K, V>(cache: Cache<K, V>, key: K, make: (key: K) => V): V {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as V;
  const value = make(key);
  cache.set(key, value);
  return value;
}

/** Remembers each answer. */
export function memoized<K, V>(make: (key: K) => V): (key: K) => V {
  const cache = new Map<K, V>();
  return (key) => cached(cache, key, make);
}

/** Remembers each answer for as long as its key lives. */
export function weaklyMemoized<K extends object, V>(make: (key: K) => V): (key: K) => V {
  const cache = new WeakMap<K, V>();
  return (key) => cached(cache, key, make);
}

/** Remembers the latest answer alone. */
export function latestMemoized<K, V>(make: (key: K) => V): (key: K) => V {
  let latest: { readonly key: K; readonly value: V } | undefined;
  return (key) => {
    if (!latest || latest.key !== key) latest = { key, value: make(key) };
    return latest.value;
  };
}

/** Makes the value when it is first asked for. */
export function lazily<T>(make: () => T): () => T {
  const remembered = latestMemoized(make);
  return () => remembered(undefined);
}

/** In nanoseconds. */
export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;
export const HOUR = 3600n * SECOND;

const UNITS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: 60n * SECOND,
  h: HOUR,
};

/** The nanoseconds of a duration such as `1h30m`, as Go's time.ParseDuration reads it. */
export function parseGoDuration(text: string): bigint | undefined {
  if (!/^[+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[nuµμm]s|[smh]))+)$/.test(text)) return undefined;
  let nanos = 0n;
  for (const [, whole, fraction = "", unit = ""] of text.matchAll(/(\d*)(?:\.(\d*))?([nuµμm]s|[smh])/g)) {
    nanos += (BigInt(`${whole}${fraction}`) * (UNITS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
  }
  return text.startsWith("-") ? -nanos : nanos;
}

// Matches ParseIP in Go's net package.

/** An IPv4 address as its 4 bytes. Go's older parser, which the `ipv4` and `cidr` formats keep, allows leading zeros. */
function parseIpv4(text: string, { leadingZeros = false } = {}): number[] | undefined {
  const parts = text.split(".");
  const syntax = leadingZeros ? /^\d+$/ : /^(?:0|[1-9]\d*)$/;
  if (parts.length !== 4 || !parts.every((part) => syntax.test(part) && Number(part) <= 255)) return undefined;
  return parts.map(Number);
}

/** An IPv6 address as its 16 bytes. */
export function parseIpv6(text: string, options: { leadingZeros?: boolean } = {}): number[] | undefined {
  const [headText = "", tailText, ...more] = text.split("::");
  if (more.length > 0) return undefined;
  if (tailText === undefined) {
    const bytes = parseGroups(headText, { ...options, endsAddress: true });
    return bytes?.length === 16 ? bytes : undefined;
  }
  const head = parseGroups(headText, { ...options, endsAddress: false });
  const tail = parseGroups(tailText, { ...options, endsAddress: true });
  if (!head || !tail) return undefined;
  // `::` stands for at least one group of zeros.
  const gap = 16 - head.length - tail.length;
  return gap >= 2 ? [...head, ...new Array<number>(gap).fill(0), ...tail] : undefined;
}

/** The bytes of groups such as `2001:db8`. The last group of an address may be an IPv4 address. */
function parseGroups(text: string, { leadingZeros = false, endsAddress = false }): number[] | undefined {
  if (text === "") return [];
  const syntax = leadingZeros ? /^0*[\da-f]{1,4}$/i : /^[\da-f]{1,4}$/i;
  const groups = text.split(":");
  const ipv4 = endsAddress ? parseIpv4(groups.at(-1) ?? "", { leadingZeros }) : undefined;
  if (ipv4) groups.pop();
  if (!groups.every((group) => syntax.test(group))) return undefined;
  const words = groups.map((group) => Number.parseInt(group, 16));
  return [...words.flatMap((word) => [word >> 8, word & 255]), ...(ipv4 ?? [])];
}

export function parseIp(text: string, options: { leadingZeros?: boolean } = {}): number[] | undefined {
  return text.includes(":") ? parseIpv6(text, options) : parseIpv4(text, options);
}

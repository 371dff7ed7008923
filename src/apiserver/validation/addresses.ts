/** An IPv4 address as its 4 bytes. Go's older parser, which the `ipv4` and `cidr` formats keep, allows leading zeros. */
function parseIpv4(text: string, { leadingZeros = false } = {}): number[] | undefined {
  const parts = text.split(".");
  const syntax = leadingZeros ? /^\d+$/ : /^(?:0|[1-9]\d*)$/;
  if (parts.length !== 4 || !parts.every((part) => syntax.test(part) && Number(part) <= 255)) return undefined;
  return parts.map(Number);
}

/** An IPv6 address as its 16 bytes. */
export function parseIpv6(text: string, options: { leadingZeros?: boolean } = {}): number[] | undefined {
  const halves = text.split("::").map((half) => (half === "" ? [] : half.split(":")));
  const group = options.leadingZeros ? /^0*[\da-f]{1,4}$/i : /^[\da-f]{1,4}$/i;
  const [head, tail] = halves.map((groups, half) =>
    groups.flatMap((part, index) => {
      if (group.test(part)) return [Number.parseInt(part, 16) >> 8, Number.parseInt(part, 16) & 255];
      const isLast = half === halves.length - 1 && index === groups.length - 1;
      return (isLast && parseIpv4(part, options)) || [Number.NaN];
    }),
  );
  if (!head || halves.length > 2) return undefined;
  const gap = 16 - head.length - (tail?.length ?? 0);
  if (tail ? gap < 2 : gap !== 0) return undefined;
  const bytes = [...head, ...new Array<number>(gap).fill(0), ...(tail ?? [])];
  return bytes.some(Number.isNaN) ? undefined : bytes;
}

export function parseIp(text: string, options: { leadingZeros?: boolean } = {}): number[] | undefined {
  return text.includes(":") ? parseIpv6(text, options) : parseIpv4(text, options);
}

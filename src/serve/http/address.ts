import { BlockList, isIP } from "node:net";
import { KubedeltaError } from "../../object/errors.js";

export interface Address {
  /** Undefined for every interface. */
  readonly host: string | undefined;
  readonly port: number;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** `PORT` is on loopback, and `:PORT` on every interface. A name other than localhost could resolve to anything. */
export function parseAddress(text: string, flag: string): Address {
  const [, bracketed, plain, port] = /^(?:(?:\[(.+)\]|([^:]*)):)?(\d{1,5})$/.exec(text) ?? [];
  const given = bracketed ?? plain ?? "localhost";
  const host = given === "localhost" ? "127.0.0.1" : given || undefined;
  if (port === undefined || Number(port) > 65_535 || (host !== undefined && !isIP(host)))
    throw new KubedeltaError(`${flag} must be PORT, IP:PORT, [IPv6]:PORT or :PORT, not ${JSON.stringify(text)}`);
  return { host, port: Number(port) };
}

export function isLoopback({ host }: Address): boolean {
  return host !== undefined && LOOPBACK.check(host, isIP(host) === 6 ? "ipv6" : "ipv4");
}

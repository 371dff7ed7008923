// Matches IP and CIDR in k8s.io/apiserver/pkg/cel/library.

import { parseIp } from "../../validation/addresses.js";
import { fail, type Types } from "../value.js";
import { type Overload, overload } from "./overload.js";

type Ip = Types["ip"];
type Cidr = Types["cidr"];

const ip = (text: string): Ip => readIp(text) ?? fail("the string is not an IP address");
const cidr = (text: string): Cidr => readCidr(text) ?? fail("the string is not a CIDR");

const isUnspecified = within("0.0.0.0/32", "::/128");
const isLoopback = within("127.0.0.0/8", "::1/128");
const isLinkLocalUnicast = within("169.254.0.0/16", "fe80::/10");
const NOT_GLOBAL = [
  isUnspecified,
  isLoopback,
  isLinkLocalUnicast,
  within("224.0.0.0/4", "ff00::/8", "255.255.255.255/32"),
];

export const NETWORK: readonly Overload[] = [
  overload("ip", ["string"], ip),
  overload("isIP", ["string"], (text) => readIp(text) !== undefined),
  overload("ip.isCanonical", ["string"], (text) => formatIp(ip(text)) === text),
  overload("string", ["ip"], formatIp),
  overload(".family", ["ip"], ({ bytes }) => (bytes.length === 4 ? 4n : 6n)),
  overload(".isUnspecified", ["ip"], isUnspecified),
  overload(".isLoopback", ["ip"], isLoopback),
  overload(".isLinkLocalUnicast", ["ip"], isLinkLocalUnicast),
  overload(".isLinkLocalMulticast", ["ip"], ({ bytes: [a, b = 0, c], bytes }) =>
    bytes.length === 4 ? a === 224 && b === 0 && c === 0 : a === 255 && (b & 15) === 2,
  ),
  overload(".isGlobalUnicast", ["ip"], (address) => !NOT_GLOBAL.some((test) => test(address))),

  overload("cidr", ["string"], cidr),
  overload("isCIDR", ["string"], (text) => readCidr(text) !== undefined),
  overload("string", ["cidr"], (range) => `${formatIp(range)}/${range.bits}`),
  overload(".containsIP", ["cidr", "ip"], contains),
  overload(".containsIP", ["cidr", "string"], (range, text) => contains(range, ip(text))),
  overload(".containsCIDR", ["cidr", "cidr"], containsRange),
  overload(".containsCIDR", ["cidr", "string"], (range, text) => containsRange(range, cidr(text))),
  overload(".ip", ["cidr"], ({ bytes }) => ({ type: "ip", bytes })),
  overload(".masked", ["cidr"], ({ bytes, bits }) => ({ type: "cidr", bytes: masked(bytes, bits), bits })),
  overload(".prefixLength", ["cidr"], ({ bits }) => BigInt(bits)),
];

/** An IPv4 address that is mapped into IPv6 is refused. */
function readIp(text: string): Ip | undefined {
  const bytes = parseIp(text);
  const isMapped = bytes?.length === 16 && bytes.slice(0, 12).every((byte, at) => byte === (at < 10 ? 0 : 255));
  return bytes && !isMapped ? { type: "ip", bytes } : undefined;
}

function readCidr(text: string): Cidr | undefined {
  const [, address = "", bits] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const bytes = readIp(address)?.bytes;
  return bytes && Number(bits) <= bytes.length * 8 ? { type: "cidr", bytes, bits: Number(bits) } : undefined;
}

function masked(bytes: readonly number[], bits: number): number[] {
  return bytes.map((byte, at) => byte & (0xff00 >> Math.max(0, Math.min(8, bits - 8 * at))));
}

function contains(range: Cidr, { bytes }: Ip | Cidr): boolean {
  return masked(range.bytes, range.bits).join() === masked(bytes, range.bits).join();
}

function containsRange(outer: Cidr, inner: Cidr): boolean {
  return outer.bits <= inner.bits && contains(outer, inner);
}

function within(...texts: string[]): (address: Ip) => boolean {
  const ranges = texts.map(cidr);
  return (address) => ranges.some((range) => contains(range, address));
}

/** In IPv6, the first of the longest runs of two or more zero groups becomes `::`. */
function formatIp({ bytes }: Ip | Cidr): string {
  if (bytes.length === 4) return bytes.join(".");
  const groups = bytes.flatMap((byte, at) => (at % 2 ? [] : (byte * 256 + (bytes[at + 1] ?? 0)).toString(16)));
  const text = groups.join(":");
  const [run] = [...text.matchAll(/\b0(?::0)+\b/g)].sort((a, b) => b[0].length - a[0].length);
  if (!run) return text;
  return `${text.slice(0, run.index).replace(/:$/, "")}::${text.slice(run.index + run[0].length + 1)}`;
}

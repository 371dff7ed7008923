// Matches the default registry of k8s.io/kube-openapi/pkg/validation/strfmt, less what
// StripUnsupportedFormatsPostProcess in k8s.io/apiextensions-apiserver/pkg/apiserver/validation removes.

import { parseIp, parseIpv6 } from "./addresses.js";

type Test = (text: string) => boolean;

const LOOSE = { leadingZeros: true };
const BYTE = String.raw`\s*(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\s*`;

/** The formats that the server enforces, by their names without dashes. 1.34 ignores any other, `k8s-short-name` too. */
const FORMATS: ReadonlyMap<string, Test> = new Map<string, Test>([
  ["bsonobjectid", matches(/^[\da-f]{24}$/i)],
  ["byte", matches(/^(?=.)(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/)],
  ["cidr", isCidr],
  ["creditcard", isCardNumber],
  ["date", isDate],
  ["datetime", isDateTime],
  ["duration", isDuration],
  ["email", isEmail],
  ["hexcolor", matches(/^#?(?:[\da-f]{3}){1,2}$/i)],
  ["hostname", isHostname],
  ["ipv4", (text) => text.includes(".") && parseIp(text, LOOSE) !== undefined],
  ["ipv6", (text) => parseIpv6(text) !== undefined],
  ["isbn", (text) => isIsbn10(text) || isIsbn13(text)],
  ["isbn10", isIsbn10],
  ["isbn13", isIsbn13],
  ["mac", isMac],
  ["rgbcolor", matches(new RegExp(String.raw`^rgb\(${BYTE},${BYTE},${BYTE}\)$`))],
  ["ssn", matches(/^\d{3}[- ]\d{2}[- ]\d{4}$/)],
  ["uri", isRequestUri],
  ["uuid", uuid(String.raw`\da-f`, String.raw`\da-f`)],
  ["uuid3", uuid("3", String.raw`\da-f`)],
  ["uuid4", uuid("4", "89ab")],
  ["uuid5", uuid("5", "89ab")],
]);

/** CEL sees a string of these formats as bytes, a timestamp or a duration. */
export const TYPED_IN_CEL: readonly string[] = ["byte", "date", "date-time", "duration"];

/** The name under which the server enforces a format on strings, or undefined when it accepts any string. */
export function enforcedFormat(format: string | undefined): string | undefined {
  const name = format?.replaceAll("-", "");
  return name !== undefined && FORMATS.has(name) ? name : undefined;
}

export function fitsFormat(text: string, format: string): boolean {
  return FORMATS.get(format.replaceAll("-", ""))?.(text) ?? true;
}

function matches(pattern: RegExp): Test {
  return (text) => pattern.test(text);
}

function uuid(version: string, variant: string): Test {
  const hex = String.raw`[\da-f]`;
  return matches(new RegExp(`^${hex}{8}-?${hex}{4}-?[${version}]${hex}{3}-?[${variant}]${hex}{3}-?${hex}{12}$`, "i"));
}

function isCidr(text: string): boolean {
  const [, address = "", bits] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  const bytes = parseIp(address, LOOSE);
  return bytes !== undefined && Number(bits) <= bytes.length * 8;
}

function isMac(text: string): boolean {
  const grouped = /^[\da-f]{2}(?:(?::[\da-f]{2})+|(?:-[\da-f]{2})+)$|^[\da-f]{4}(?:\.[\da-f]{4})+$/i.test(text);
  return grouped && [12, 16, 40].includes(text.replace(/[:.-]/g, "").length);
}

function isDate(text: string): boolean {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.split(/t/i);
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)$/i.test(time);
}

/** A Go duration, or any text with a number followed by a unit, such as "every 3 days". */
function isDuration(text: string): boolean {
  const unit = /\d\s*(?:(?:ns|us|µs|ms|s|m|h|hr|d|w|wk)(?![a-zµ])|nano|micro|milli|sec|min|hour|day|week)/i;
  return /^[+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|us|µs|μs|ms|s|m|h))+)$/.test(text) || unit.test(text);
}

/** One mailbox of RFC 5322: `a@b`, `Name <a@b>` or `a@b (Name)`. */
function isEmail(text: string): boolean {
  const atom = String.raw`[^\x00-\x20\x7f()<>[\]:;@\\,."]+`;
  const dotted = String.raw`${atom}(?:\.${atom})*`;
  const quoted = String.raw`"(?:[^"\\\r\n]|\\.)+"`;
  const mailbox = String.raw`(?:${dotted}|${quoted})@ *(?:${dotted}|\[[\d.]+\])`;
  const name = String.raw`(?:[^\x00-\x1f\x7f<>[\]:;@\\,"]|${quoted})*`;
  return new RegExp(String.raw`^(?: *${mailbox}|${name}<${mailbox}>) *(?:\([^()]*\) *)?$`).test(text);
}

/** A single label may hold one dash, as its second character. A dotted name ends in letters. */
function isHostname(text: string): boolean {
  const labels = text.split(".");
  const bytes = (part: string): number => new TextEncoder().encode(part).length;
  if (bytes(text) > 255 || labels.some((label) => bytes(label) > 63)) return false;
  const last = labels.pop() ?? "";
  if (labels.length === 0) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(last);
  return /^\p{L}{2,}$/u.test(last) && labels.every((label) => /^(?!-)[\d\p{S}\p{L}-]+(?<!-)$/u.test(label));
}

/** An absolute URI or an absolute path, as an HTTP request line may carry. */
export function isRequestUri(text: string): boolean {
  if (text === "*") return true;
  if (/[^ -~\u0080-\u{10ffff}]/u.test(text)) return false;
  const [, scheme, rest = ""] = /^(?:([a-z][a-z\d+.-]*):)?([^?]*)/i.exec(text) ?? [];
  if (!rest.startsWith("/")) return scheme !== undefined;
  if (/%(?![\da-f]{2})/i.test(rest)) return false;
  const authority = scheme === undefined ? undefined : /^\/\/([^/]*)/.exec(rest)?.[1];
  return authority === undefined || isAuthority(authority);
}

/** `user:password@host:port`, of which only the host is needed. */
function isAuthority(authority: string): boolean {
  const at = authority.lastIndexOf("@");
  const userInfo = authority.slice(0, Math.max(at, 0));
  if (!/^[\w.:~!$&'()*+,;=%@-]*$/.test(userInfo)) return false;
  const host = authority.slice(at + 1);
  if (/[ #\\^`{|}]|%(?!25|[89a-f])/i.test(host)) return false;
  if (host.startsWith("[")) return /\](?::\d*)?$/.test(host);
  return !host.includes(":") || /:\d*$/.test(host);
}

function weightedSum(digits: string, weigh: (digit: number, index: number) => number): number {
  return [...digits].reduce((sum, digit, index) => sum + weigh(digit === "X" ? 10 : Number(digit), index), 0);
}

function isIsbn10(text: string): boolean {
  const digits = text.replace(/[\s-]/g, "");
  return /^\d{9}[\dX]$/.test(digits) && weightedSum(digits, (digit, index) => digit * (index + 1)) % 11 === 0;
}

function isIsbn13(text: string): boolean {
  const digits = text.replace(/[\s-]/g, "");
  return /^\d{13}$/.test(digits) && weightedSum(digits, (digit, index) => digit * (index % 2 ? 3 : 1)) % 10 === 0;
}

const CARD_LENGTHS: readonly (readonly [prefix: RegExp, ...lengths: number[]])[] = [
  [/^4/, 13, 16],
  [/^(?:5[1-5]|6011|65|35)/, 16],
  [/^(?:34|37|2131|1800)/, 15],
  [/^(?:30[0-5]|36|38)/, 14],
];

function isCardNumber(text: string): boolean {
  const digits = text.replace(/\D/g, "");
  const doubled = (digit: number): number => (digit > 4 ? digit * 2 - 9 : digit * 2);
  const luhn = weightedSum(digits, (digit, index) => ((digits.length - index) % 2 ? digit : doubled(digit)));
  return (
    luhn % 10 === 0 &&
    CARD_LENGTHS.some(([prefix, ...lengths]) => prefix.test(digits) && lengths.includes(digits.length))
  );
}

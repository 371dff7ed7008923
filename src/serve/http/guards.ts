import { createHash, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { KubedeltaError } from "../../object/errors.js";
import { whyUnreadable } from "../../system/file-errors.js";
import { type Address, isLoopback } from "./address.js";

export interface GuardOptions {
  /** Names that the Host header may hold, besides localhost and any IP address. */
  readonly allowedHosts?: readonly string[] | undefined;
  /** It is read for each request, so that the token can be rotated. It wins over `token`. */
  readonly tokenFile?: string | undefined;
  readonly token?: string | undefined;
}

export interface Guards {
  allowsHost(header: string | undefined): boolean;
  allowsUser(authorization: string | undefined): boolean;
}

const SHORTEST_TOKEN = 16;

/** @throws KubedeltaError when the address needs a token and has none, or when the token is unfit. */
export function createGuards(address: Address, { allowedHosts = [], tokenFile, token }: GuardOptions): Guards {
  const isOpen = tokenFile === undefined && token === undefined;
  if (isOpen && !isLoopback(address))
    throw new KubedeltaError("an address other than loopback needs a token: give --token-file, or set KUBEDELTA_TOKEN");
  const mistaken = allowedHosts.find((name) => !/^[\w.-]+$/.test(name));
  if (mistaken !== undefined)
    throw new KubedeltaError(`--allow-host takes a host name without scheme or port, not ${JSON.stringify(mistaken)}`);
  const names = new Set(["localhost", ...allowedHosts].map(normalName));
  const expected = (): string =>
    tokenFile === undefined ? checked(token ?? "", "KUBEDELTA_TOKEN") : checked(readToken(tokenFile), tokenFile);
  if (!isOpen) expected();

  return {
    // A page that rebinds its own name to this address sends that name. It cannot make the browser send an address.
    allowsHost(header = "") {
      const [, bracketed, plain] = /^(?:\[([^\]]+)\]|([^:]+))(?::\d*)?$/.exec(header) ?? [];
      const name = bracketed ?? plain ?? "";
      return isIP(name) !== 0 || names.has(normalName(name));
    },
    allowsUser(authorization = "") {
      if (isOpen) return true;
      return timingSafeEqual(digest(tokenIn(authorization)), digest(expected()));
    },
  };
}

/** A browser asks for a user and a password, and the password is the token. */
function tokenIn(authorization: string): string {
  const [, scheme = "", value = ""] = /^(\w+) +(\S+)$/.exec(authorization) ?? [];
  if (scheme.toLowerCase() === "bearer") return value;
  const pair = scheme.toLowerCase() === "basic" ? Buffer.from(value, "base64").toString() : "";
  return pair.slice(pair.indexOf(":") + 1);
}

function readToken(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new KubedeltaError(`cannot read the token in ${file}: ${whyUnreadable(error)}`);
  }
}

function checked(text: string, place: string): string {
  const token = text.trim();
  if (token.length >= SHORTEST_TOKEN && /^[!-~]+$/.test(token)) return token;
  throw new KubedeltaError(`the token in ${place} must be ${SHORTEST_TOKEN} or more ASCII characters, without spaces`);
}

function normalName(name: string): string {
  return name.toLowerCase().replace(/\.$/, "");
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

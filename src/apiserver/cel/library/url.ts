// Matches URLs in k8s.io/apiserver/pkg/cel/library.

import { isRequestUri } from "../../validation/formats.js";
import { utf8 } from "../compare.js";
import { fail, type MapValue, mapOf, unsupported } from "../value.js";
import { type Overload, overload } from "./overload.js";

const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:[^/?#]*@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const BAD_ESCAPE = /%(?![\da-f]{2})/i;

export const URLS: readonly Overload[] = [
  overload("isURL", ["string"], isRequestUri),
  overload("url", ["string"], (text) => {
    if (!isRequestUri(text) || BAD_ESCAPE.test(partsOf(text).fragment)) return fail("the string is not a URL");
    if (text.startsWith("//")) return unsupported("it reads a URL that starts with //");
    return { type: "url", text: respelled(text) };
  }),
  overload(".getScheme", ["url"], ({ text }) => partsOf(text).scheme),
  overload(".getHost", ["url"], ({ text }) => hostOf(text)),
  overload(".getHostname", ["url"], ({ text }) =>
    hostOf(text)
      .replace(/:\d*$/, "")
      .replace(/^\[(.*)\]$/, "$1"),
  ),
  overload(".getPort", ["url"], ({ text }) => /:(\d*)$/.exec(hostOf(text))?.[1] ?? ""),
  overload(".getEscapedPath", ["url"], ({ text }) => escapedPath(partsOf(text).path)),
  overload(".getQuery", ["url"], ({ text }) => parseQuery(partsOf(text).query)),
];

function partsOf(text: string) {
  const [, scheme = "", host = "", path = "", query = "", fragment = ""] = PARTS.exec(text) ?? [];
  // What follows the scheme in `mailto:a@b` is no path.
  return { scheme, host, path: scheme === "" || path.startsWith("/") ? path : "", query, fragment };
}

/** URLs are equal when the server prints them alike. */
function respelled(text: string): string {
  const { scheme, path } = partsOf(text);
  const end = text.search(/[?#]|$/);
  const authority = text.slice(scheme.length, end - path.length);
  return scheme.toLowerCase() + authority + escapedPath(path) + text.slice(end).replace(/^([^#]*)#$/, "$1");
}

function hostOf(text: string): string {
  return decode(partsOf(text).host);
}

/** A path that is validly escaped stays as it is written. Any other is escaped afresh. */
function escapedPath(path: string): string {
  if (/^[\w.~$&+,/:;=@!'()*[\]%-]*$/.test(path)) return path;
  const percent = (byte: number): string => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  return decode(path).replace(/[^\w.~$&+,/:;=@-]/gu, (character) => [...utf8(character)].map(percent).join(""));
}

function parseQuery(query: string): MapValue {
  const values = new Map<string, string[]>();
  for (const pair of query.split("&")) {
    if (pair === "" || pair.includes(";") || BAD_ESCAPE.test(pair)) continue;
    const [key = "", ...rest] = pair.replaceAll("+", " ").split("=").map(decode);
    values.set(key, [...(values.get(key) ?? []), rest.join("=")]);
  }
  return mapOf([...values]);
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return unsupported("it reads a URL whose escapes are not UTF-8");
  }
}

// Matches SemverLib in k8s.io/apiserver/pkg/cel/library.

import { compare, compareNumbers } from "../compare.js";
import { fail, type Types } from "../value.js";
import { type Overload, overload } from "./overload.js";

type Version = Types["semver"];

const SYNTAX = /^(\d+\.\d+\.\d+)(?:-([\da-z-]+(?:\.[\da-z-]+)*))?(?:\+[\da-z-]+(?:\.[\da-z-]+)*)?$/i;
const isNumeric = (part: string): boolean => /^\d+$/.test(part);
const refuse = (): never => fail("the string is not a semantic version");

export const SEMVER: readonly Overload[] = [
  overload("semver", ["string"], (text) => parse(text) ?? refuse()),
  overload("semver", ["string", "bool"], (text, loose) => parse(loose ? normalize(text) : text) ?? refuse()),
  overload("isSemver", ["string"], (text) => parse(text) !== undefined),
  overload("isSemver", ["string", "bool"], (text, loose) => parse(loose ? normalize(text) : text) !== undefined),
  ...[".major", ".minor", ".patch"].map((name, at) =>
    overload(name, ["semver"], ({ core }) => BigInt.asIntN(64, core[at] ?? 0n)),
  ),
  overload(".isGreaterThan", ["semver", "semver"], (a, b) => order(a, b) > 0),
  overload(".isLessThan", ["semver", "semver"], (a, b) => order(a, b) < 0),
  overload(".compareTo", ["semver", "semver"], (a, b) => BigInt(order(a, b))),
];

function parse(text: string): Version | undefined {
  const [core, pre = []] = (SYNTAX.exec(text)?.slice(1) ?? []).map((part) => part?.split("."));
  const isSound = (part: string): boolean => !/^0./.test(part) && BigInt(part) < 2n ** 64n;
  return core && [...core, ...pre].filter(isNumeric).every(isSound)
    ? { type: "semver", core: core.map(BigInt), pre }
    : undefined;
}

/** Drops a `v` and leading zeros, and fills in a missing minor or patch number. */
function normalize(text: string): string {
  const [major = "", minor = "0", ...rest] = text.replace(/^v/, "").split(".");
  const trimmed = (part: string): string => (part.length > 1 ? part.replace(/^0+/, "").replace(/^(?!\d)/, "0") : part);
  if (rest.length === 0 && /[+-]/.test(text)) return "";
  return [major, minor, rest.length > 0 ? rest.join(".") : "0"].map(trimmed).join(".");
}

function order(a: Version, b: Version): number {
  const byCore = a.core.map((part, at) => compareNumbers(part, b.core[at] ?? 0n)).find(Boolean);
  if (byCore) return byCore;
  if (a.pre.length === 0 || b.pre.length === 0) return Math.sign(b.pre.length - a.pre.length);
  const byPart = a.pre.slice(0, b.pre.length).map((part, at) => orderParts(part, b.pre[at] ?? ""));
  return byPart.find(Boolean) ?? Math.sign(a.pre.length - b.pre.length);
}

function orderParts(a: string, b: string): number {
  if (isNumeric(a) !== isNumeric(b)) return isNumeric(a) ? -1 : 1;
  return isNumeric(a) ? compareNumbers(BigInt(a), BigInt(b)) : compare(a, b);
}

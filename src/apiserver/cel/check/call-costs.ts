import { isBefore } from "../../../schema/builtin/facts.js";
import type { Expr } from "../parse.js";
import type { Signature } from "./signatures.js";
import type { Type } from "./types.js";

/** The size of a value that the server knows nothing about. */
export const UNBOUNDED = 2 ** 64;

export interface Operand {
  readonly expr: Expr;
  readonly type: Type;
  readonly size: number;
  /** Of each item of a list. */
  readonly itemSize: number;
}

/** What one call costs without its arguments, and the size of its result where the server derives one. */
export interface Charge {
  readonly cost: number;
  readonly size?: number | undefined;
}

const scan = (size: number, passes = 1): number => Math.ceil(size * (passes * 0.1));
const search = (text: number, pattern: number): number => scan(text + 1) * Math.ceil(pattern / 4);
const isText = (type: Type | undefined): boolean => type?.name === "string" || type?.name === "bytes";

/** Calls that CEL itself prices. Kubernetes prices the others. */
export const PRICED_BY_CEL =
  /^[_@]|^(?:bytes|string|strings\.quote|\.(?:format|startsWith|endsWith|contains|matches))$/;

/** A method's target is its first operand. Undefined where the charge is not modelled. */
export function chargeFor(
  name: string,
  { parameters }: Signature,
  operands: readonly Operand[],
  release: string,
): Charge | undefined {
  const [a = 0, b = 0, c = 0] = operands.map(({ size }) => size);
  const [first, second] = parameters;
  switch (name) {
    case "_&&_":
    case "_||_":
      return { cost: 0 };
    case "_?_:_":
      return { cost: 0, size: Math.max(b, c) };
    case "_==_":
      return { cost: (isBefore("1.32", release) ? undefined : libraryEquality(operands)) ?? scan(Math.min(a, b)) };
    case "_!=_":
      return { cost: scan(Math.min(a, b)) };
    case "_<_":
    case "_<=_":
    case "_>_":
    case "_>=_":
      return { cost: isText(first) ? scan(Math.min(a, b)) : 1 };
    case "_+_":
      return isText(first)
        ? { cost: scan(a + b), size: a + b }
        : { cost: 1, size: first?.name === "list" ? a + b : undefined };
    case "@in":
      return { cost: second?.name === "list" ? b : 1 };
    case "bytes":
      return first?.name === "string" ? { cost: scan(a), size: a * 4 } : { cost: 1 };
    case "string":
      return first?.name === "bytes" ? { cost: scan(a), size: a } : { cost: 1 };
    case "strings.quote":
      return { cost: scan(a), size: a * 2 + 2 };
    case ".startsWith":
    case ".endsWith":
      return { cost: scan(b) };
    case ".contains":
      return { cost: scan(a) * scan(b) };
    case ".matches":
      return { cost: search(a, b) };
    case ".find":
    case ".findAll":
      return { cost: search(a, b), size: a };
    case ".lowerAscii":
    case ".upperAscii":
    case ".substring":
    case ".trim":
      return { cost: scan(a), size: a };
    case "url":
      return { cost: scan(a), size: isBefore("1.32", release) ? undefined : a };
    case ".format":
    case "ip":
    case "isIP":
    case "cidr":
    case "isCIDR":
    case "quantity":
    case "isQuantity":
    case "semver":
    case "isSemver":
      return { cost: scan(a) };
    case "ip.isCanonical":
      return { cost: scan(a, 2) };
    case ".containsIP":
    case ".containsCIDR":
      return { cost: (name === ".containsIP" ? 4 : 7) + (isText(second) ? scan(b) : 0) };
    case ".validate":
      return { cost: scan(b) * 32 };
    case "sets.contains":
    case "sets.intersects":
      return { cost: a * b + 1 };
    case "sets.equivalent":
      return { cost: 2 * a * b + 1 };
    default:
      return operands[0] ? methodCharge(name, operands[0], operands.slice(1)) : { cost: 1 };
  }
}

function methodCharge(name: string, { type, size, itemSize }: Operand, args: readonly Operand[]): Charge | undefined {
  const [item] = type.parameters;
  const [first, second] = args;
  if (/^\.(?:isSorted|sum|min|max|indexOf|lastIndexOf)$/.test(name))
    return { cost: item ? size * (1 + (isText(item) ? scan(itemSize) : 0)) : scan(size) };
  if (name === ".join") {
    const length = (item ? size * itemSize : 0) + Math.max(size - 1, 0) * (first?.size ?? 0);
    return { cost: scan(length), size: length };
  }
  if (name === ".split") {
    const limit = second?.expr.op === "literal" ? Number(second.expr.value) : size;
    return { cost: scan(size, 2), size: limit < 0 ? UNBOUNDED : limit };
  }
  if (name !== ".replace" || !first || !second) return { cost: 1 };
  // The result is longest where the text to replace is shortest, and the least size of a computed text is not modelled.
  if (first.expr.op === "call") return undefined;
  const shortest = first.expr.op === "literal" ? first.size : 0;
  const grown = shortest === 0 ? (size + 1) * second.size + size : Math.ceil(size / shortest) * second.size;
  return { cost: scan(size, 2), size: shortest > 0 && second.size <= shortest ? size : grown };
}

function libraryEquality([left, right]: readonly Operand[]): number | undefined {
  if (!right || left?.type.name !== right.type.name) return undefined;
  if (right.type.name === "url") return right.size === UNBOUNDED && !isDerived(right.expr) ? 1 : scan(right.size);
  if (right.type.name === "format") return 7;
  return /^(?:ip|cidr|quantity|semver)$/.test(right.type.name) ? 1 : undefined;
}

function isDerived(expr: Expr): boolean {
  return expr.op === "call" && (expr.name === "url" || expr.name === "_?_:_");
}

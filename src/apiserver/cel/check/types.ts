// Matches isAssignable and mostGeneral in github.com/google/cel-go/checker.

import type { DeclType } from "./decl-type.js";

/** The type of an expression before it runs. In a signature, a capital letter stands for any one type. */
export interface Type {
  readonly name: string;
  readonly parameters: readonly Type[];
  /** Tells one object type from another. */
  readonly declType?: DeclType;
}

export const named = (name: string, ...parameters: Type[]): Type => ({ name, parameters });

export const BOOL = named("bool");
/** Known only when the rule runs. */
export const DYN = named("dyn");
/** Left for the context to decide, as the items of `[]` are. */
export const OPEN = named("_");

const TAKES_NULL = /^(?:object|optional|duration|timestamp|ip|cidr|url|quantity|semver|format)$/;

export function celTypeOf(declType: DeclType): Type {
  if (declType.field) return { ...named("object"), declType };
  if (!declType.element) return named(declType.kind);
  return named(declType.kind, ...(declType.kind === "map" ? [named("string")] : []), celTypeOf(declType.element));
}

/** The type that covers both, if CEL lets one stand for the other. */
export function common(a: Type, b: Type): Type | undefined {
  if (a === OPEN) return b;
  if (b === OPEN) return a;
  if (a.name === "dyn" || b.name === "dyn") return DYN;
  if (a.name !== b.name) return isNullFor(a, b) || isNullFor(b, a) ? OPEN : undefined;
  if (a.declType !== b.declType) return undefined;
  const parameters = a.parameters.map((parameter, index) => common(parameter, b.parameters[index] ?? OPEN));
  return parameters.every((one) => one !== undefined) ? { ...a, parameters } : undefined;
}

function isNullFor(type: Type, other: Type): boolean {
  return type.name === "null" && TAKES_NULL.test(other.name);
}

export function holds(type: Type, name: string): boolean {
  return type.name === name || type.parameters.some((parameter) => holds(parameter, name));
}

export function spell({ name, parameters }: Type): string {
  return parameters.length > 0 ? `${name}(${parameters.map(spell).join(", ")})` : name;
}

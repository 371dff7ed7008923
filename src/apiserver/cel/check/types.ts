import type { Shape } from "./shapes.js";

/** The type of an expression before it runs. In a signature, a capital letter stands for any one type. */
export interface Type {
  readonly name: string;
  readonly parameters: readonly Type[];
  /** Tells one object type from another. */
  readonly shape?: Shape;
}

export const named = (name: string, ...parameters: Type[]): Type => ({ name, parameters });

export const BOOL = named("bool");
/** Known only when the rule runs. */
export const DYN = named("dyn");
/** Left for the context to decide, as the items of `[]` are. */
export const OPEN = named("_");

const TAKES_NULL = /^(?:object|optional|duration|timestamp|ip|cidr|url|quantity|semver|format)$/;

export function typeOfShape(shape: Shape): Type {
  if (shape.field) return { ...named("object"), shape };
  if (!shape.element) return named(shape.kind);
  return named(shape.kind, ...(shape.kind === "map" ? [named("string")] : []), typeOfShape(shape.element));
}

/** The type that covers both, if CEL lets one stand for the other. */
export function common(a: Type, b: Type): Type | undefined {
  if (a === OPEN || b === OPEN) return a === OPEN ? b : a;
  if (a.name === "dyn" || b.name === "dyn") return DYN;
  if (a.name !== b.name) {
    const other = a.name === "null" ? b : b.name === "null" ? a : undefined;
    return other && TAKES_NULL.test(other.name) ? OPEN : undefined;
  }
  const parameters = a.parameters.map((parameter, index) => common(parameter, b.parameters[index] ?? OPEN));
  return a.shape === b.shape && parameters.every((one) => one !== undefined) ? { ...a, parameters } : undefined;
}

export function holds(type: Type, name: string): boolean {
  return type.name === name || type.parameters.some((parameter) => holds(parameter, name));
}

export function spell({ name, parameters }: Type): string {
  return parameters.length > 0 ? `${name}(${parameters.map(spell).join(", ")})` : name;
}

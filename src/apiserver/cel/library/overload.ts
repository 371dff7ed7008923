// Declares one form of a CEL function, with typed arguments.

import type { TypeName, Types, Value } from "../value.js";

type Parameter = TypeName | "any";
type Arguments<P extends readonly Parameter[]> = {
  -readonly [I in keyof P]: P[I] extends TypeName ? Types[P[I]] : Value;
};

export interface Overload {
  /** As in a parsed call. Several names are separated by spaces. */
  readonly names: string;
  readonly parameters: readonly Parameter[];
  readonly run: (...args: Value[]) => Value;
}

export function overload<const P extends readonly Parameter[]>(
  names: string,
  parameters: P,
  run: (...args: Arguments<P>) => Value,
): Overload {
  return { names, parameters, run: run as unknown as Overload["run"] };
}

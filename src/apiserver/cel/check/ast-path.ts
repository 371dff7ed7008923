// Matches how EstimateSize in k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel follows the path of an
// expression.

import { propertyName, RESERVED } from "../names.js";
import type { DeclType } from "./decl-type.js";

/**
 * The steps by which the server finds the size of a value in the schema. Two of its oddities decide real refusals:
 *
 * - It takes the first step for `self`, whatever it is. So an item of a computed list has the size of `self`.
 * - Paths that branch from one path share their storage until that is full, and it grows by doubling. So `x.b` can
 *   overwrite the last step of an earlier `x.a`.
 */
export interface AstPath {
  readonly steps: string[];
  readonly length: number;
}

export const NO_PATH: AstPath = { steps: [], length: 0 };

export function extended({ steps, length }: AstPath, step: string): AstPath {
  const isFull = (length & (length - 1)) === 0;
  const storage = isFull ? steps.slice(0, length) : steps;
  storage[length] = step;
  return { steps: storage, length: length + 1 };
}

const KEY: DeclType = { kind: "string", size: 0, leastBytes: 2 };

export function declTypeAt({ steps, length }: AstPath, self: DeclType): DeclType | undefined {
  return length === 0 ? undefined : steps.slice(1, length).reduce<DeclType | undefined>(below, self);
}

function below(declType: DeclType | undefined, step: string): DeclType | undefined {
  if (step === "@items" || step === "@values") return declType?.element;
  if (step === "@keys") return declType?.kind === "map" ? KEY : undefined;
  // A rule may read `namespace`, but only `__namespace__` has a size.
  return RESERVED.has(step) ? undefined : declType?.field?.(propertyName(step));
}

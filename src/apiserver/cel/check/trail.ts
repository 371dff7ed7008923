import { propertyName, RESERVED } from "../names.js";
import type { Shape } from "./shapes.js";

/**
 * The steps by which the server finds the size of a value in the schema. Two of its oddities decide real refusals:
 *
 * - It takes the first step for `self`, whatever it is. So an item of a computed list has the size of `self`.
 * - Trails that branch from one trail share their storage until that is full, and it grows by doubling. So `x.b` can
 *   overwrite the last step of an earlier `x.a`.
 */
export interface Trail {
  readonly steps: string[];
  readonly length: number;
}

export const NO_TRAIL: Trail = { steps: [], length: 0 };

export function extended({ steps, length }: Trail, step: string): Trail {
  const isFull = (length & (length - 1)) === 0;
  const storage = isFull ? steps.slice(0, length) : steps;
  storage[length] = step;
  return { steps: storage, length: length + 1 };
}

const KEY: Shape = { kind: "string", size: 0, leastBytes: 2 };

export function shapeAt({ steps, length }: Trail, self: Shape): Shape | undefined {
  return length === 0 ? undefined : steps.slice(1, length).reduce<Shape | undefined>(below, self);
}

function below(shape: Shape | undefined, step: string): Shape | undefined {
  if (step === "@items" || step === "@values") return shape?.element;
  if (step === "@keys") return shape?.kind === "map" ? KEY : undefined;
  // A rule may read `namespace`, but only `__namespace__` has a size.
  return RESERVED.has(step) ? undefined : shape?.field?.(propertyName(step));
}

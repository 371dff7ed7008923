/** A failure that ends the run and that the user can act on. The message names the cause and the place. */
export class KubedeltaError extends Error {
  override readonly name = "KubedeltaError";
}

/** Nothing says where a cluster is. */
export class NoClusterError extends KubedeltaError {}

/** For a list of checks on options. */
export function refuseIf(mistaken: unknown, message: string): void {
  if (mistaken) throw new KubedeltaError(message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

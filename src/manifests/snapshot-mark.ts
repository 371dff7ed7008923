/** What the first line of a snapshot calls its format. */
export const SNAPSHOT_FORMAT = "kubedelta-snapshot";

/** Tells a snapshot from manifests, which it is easy to give in their place. */
export function startsLikeSnapshot(head: string): boolean {
  return new RegExp(String.raw`^\s*\{\s*"format"\s*:\s*"${SNAPSHOT_FORMAT}"`).test(head);
}

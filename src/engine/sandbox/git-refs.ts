import { KubedeltaError } from "../../object/errors.js";
import type { GitRef } from "../../tools/renderers.js";

/** The id of each ref, by its whole name. */
export type Refs = ReadonlyMap<string, string>;

const TAGS = "refs/tags/";
/** In a clone, what was last fetched from the remote comes before a local branch, which may be far behind. */
const BRANCHES = ["refs/remotes/origin/", "refs/heads/"];

/** Reads what `ls-remote` and `show-ref` print. */
export function refsIn(listing: string): Refs {
  const lines = [...listing.matchAll(/^([0-9a-f]+)\s(HEAD|refs\/[^\s^:]+)$/gm)];
  return new Map(lines.map(([, id = "", name = ""]) => [name, id]));
}

export function isWholeId(name: string): boolean {
  return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(name);
}

export function mayBeId(name: string): boolean {
  return /^[0-9a-f]{7,64}$/i.test(name);
}

export function describeGitRef({ name, semver }: GitRef): string {
  if (name) return `revision ${name}`;
  return semver ? `tag in the range ${semver}` : "default branch";
}

/** The whole name of the ref that is meant. */
export async function chooseRef(refs: Refs, { name, semver }: GitRef): Promise<string | undefined> {
  if (!name && semver) return highestTag(refs, semver);
  const short = (name || "HEAD").replace(/^refs\/heads\//, "");
  const branches = BRANCHES.map((prefix) => prefix + short);
  return [TAGS + name, ...branches, name || "HEAD"].find((candidate) => refs.has(candidate));
}

async function highestTag(refs: Refs, constraint: string): Promise<string | undefined> {
  const { default: semver } = await import("semver");
  const alternatives = constraint.split("||").map((text) => {
    // Go's dialect has commas and `!=`, and one prerelease in a range lets all prereleases in.
    const terms = text.replaceAll(",", " ").split(/!=\s*(\S+)/);
    const excluded = terms.filter((_, index) => index % 2 === 1);
    const range = terms.filter((_, index) => index % 2 === 0).join(" ");
    if (semver.validRange(range) === null) throw new KubedeltaError(`${constraint} is no range of versions`);
    return { range, excluded, includePrerelease: /\d-\w/.test(text) };
  });
  const isWanted = (version: string): boolean =>
    alternatives.some(
      ({ range, excluded, includePrerelease }) =>
        semver.satisfies(version, range, { includePrerelease }) &&
        !excluded.some((other) => semver.satisfies(version, other)),
    );
  const tags = [...refs.keys()].flatMap((ref) => {
    const version = ref.startsWith(TAGS) ? semver.valid(ref.slice(TAGS.length)) : null;
    return version !== null && isWanted(version) ? [{ ref, version }] : [];
  });
  return tags.sort((a, b) => semver.rcompare(a.version, b.version))[0]?.ref;
}

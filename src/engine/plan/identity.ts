import { posix } from "node:path";
import type { RepoTree } from "../../system/repo-tree.js";
import { sameRepository } from "../../system/repository-url.js";
import { withoutCredentials } from "../../system/url-logins.js";
import type { DiscoveryContext } from "../../tools/discovery.js";
import type { Change } from "./change.js";
import type { FileSearch } from "./file-search.js";

/** Tells this repository from the others that its owners name. */
export interface RepositoryIdentity extends Pick<DiscoveryContext, "isThisRepository" | "isThisBranch"> {
  readonly urls: readonly string[];
  readonly warnings: readonly string[];
  /** The URLs that owners have named and that are not this repository's, unless one was. */
  strangers(): string[];
  mentionsThisRepository(text: string): boolean;
}

const URL_FIELD = /\b(?:repoURL|url)["']?:\s*["']?([^\s"',}]+)/g;

/** `stated` are the URLs that the user gives for it, besides those of its remotes. */
export function identify(change: Change, stated: readonly string[], search: FileSearch): RepositoryIdentity {
  const known = [...stated, ...change.remoteUrls];
  const namesakes = stated.length > 0 ? [] : namesakesOf(known, change.head, search);
  const urls = [...known, ...namesakes];
  const asked = new Map<string, boolean>();
  const names = urls.map(pathOf).filter(Boolean);
  return {
    urls,
    warnings: namesakes.map(
      (url) =>
        `No remote is ${withoutCredentials(url)}. By its name, it is taken to be this repository: --repo-url says otherwise.`,
    ),
    isThisRepository(url) {
      const isOurs = asked.get(url) ?? urls.some((own) => sameRepository(own, url));
      asked.set(url, isOurs);
      return isOurs;
    },
    isThisBranch: (ref) => !ref || ref === "HEAD" || change.branches.has(ref.replace(/^refs\/heads\//, "")),
    strangers: () => ([...asked.values()].includes(true) ? [] : [...asked.keys()].map(withoutCredentials)),
    mentionsThisRepository: (text) =>
      names.some((name) => new RegExp(`${name}(?:\\.git)?(?![\\w./-])`, "i").test(text)),
  };
}

/** A fork or a mirror has other remotes than its manifests name, but seldom another name. */
function namesakesOf(known: readonly string[], tree: RepoTree, search: FileSearch): string[] {
  const texts = search.markedAmong(tree.files).map((file) => search.textOf(file));
  const named = [...new Set(texts.flatMap((text) => [...text.matchAll(URL_FIELD)].map(([, url = ""]) => url)))];
  if (named.some((url) => known.some((own) => sameRepository(own, url)))) return [];
  const ownNames = new Set([...known, tree.root].map(lastPartOf));
  const alike = named.filter((url) => !url.startsWith("oci:") && ownNames.has(lastPartOf(url)));
  return alike.filter((url, index) => alike.findIndex((other) => sameRepository(other, url)) === index);
}

function lastPartOf(url: string): string {
  return posix.basename(url.replace(/\/+$/, ""), ".git").toLowerCase();
}

/** The last two parts of a URL's path, as a pattern. Every spelling of the URL has them. */
function pathOf(url: string): string {
  const parts = url.replace(/(?:\.git)?\/*$/, "").split(/[/:]/);
  return parts
    .slice(-2)
    .map((part) => part.replace(/[^\w-]/g, "."))
    .join("[/:]");
}

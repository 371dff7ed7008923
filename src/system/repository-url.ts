export interface Repository {
  /** Whatever `git fetch` takes. */
  readonly url: string;
  /** A branch, a tag or the whole id of a commit. Without it, the default branch. */
  readonly ref?: string | undefined;
}

/** Where a git URL leads. The login is left out. */
export interface GitAddress {
  /** `ssh` for the form `git@host:path` too. */
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
}

const WITH_SCHEME = /^([a-z][a-z0-9+.-]*):\/\/(?:[^/]*@)?(\[[^\]/]+\]|[^/:]*)(?::\d*(?=\/|$))?[:/]?(.*)$/i;
const WITH_LOGIN = /^[^/@]+@(\[[^\]/]+\]|[^/:@]+)[:/](.*)$/;
const WITHOUT_LOGIN = /^([^/:@]{2,}):(?!:)(.*)$/;
/** These hosts take a repository's name in any case. */
const CASELESS_HOSTS = new Set(["github.com", "gitlab.com", "bitbucket.org"]);
/** Second names, under which a host serves SSH. */
const SSH_HOSTS = new Map([
  ["ssh.github.com", "github.com"],
  ["altssh.gitlab.com", "gitlab.com"],
  ["altssh.bitbucket.org", "bitbucket.org"],
  ["ssh.dev.azure.com", "dev.azure.com"],
]);

/** Undefined for a local path. */
export function gitAddressOf(url: string): GitAddress | undefined {
  const full = WITH_SCHEME.exec(url);
  if (full) {
    const [, scheme = "", host = "", path = ""] = full;
    return { scheme: scheme.toLowerCase(), host: host.toLowerCase(), path };
  }
  const short = WITH_LOGIN.exec(url) ?? WITHOUT_LOGIN.exec(url);
  if (!short) return undefined;
  const [, host = "", path = ""] = short;
  return { scheme: "ssh", host: host.toLowerCase(), path };
}

/** Whether two URLs name one repository, whatever their protocols, logins and ports. */
export function sameRepository(urlA: string, urlB: string): boolean {
  return repositoryName(urlA) === repositoryName(urlB);
}

function repositoryName(url: string): string {
  const address = gitAddressOf(url.trim()) ?? { host: "", path: url.trim() };
  const host = SSH_HOSTS.get(address.host) ?? address.host;
  const steps = address.path.split("/").filter(Boolean);
  const path = steps.join("/").replace(/\/?\.git$/, "");
  if (host === "dev.azure.com") return `${host}/${path.replace(/^v3\//, "").replace("/_git/", "/").toLowerCase()}`;
  return `${host}/${CASELESS_HOSTS.has(host) ? path.toLowerCase() : path}`;
}

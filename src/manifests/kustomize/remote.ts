/** A folder of another git repository. */
export interface RemoteBase {
  readonly url: string;
  readonly ref: string | undefined;
  readonly path: string;
}

const REMOTE = /^(?:git::|[a-z][a-z0-9+.-]*:\/\/|[a-z][a-z0-9-]*@[^/:]+[:/]|github\.com[:/])/i;
const HOST = /^(?:[a-z][a-z0-9+.-]*:\/\/[^/]*\/|[^/:]*[:/])/i;
/** In the order in which Kustomize looks for the end of a repository's name. */
const REPOSITORY_ENDS = [/^(.*?_git\/[^/]*)(.*)$/, /^(.*?)\/\/(.*)$/, /^(.*?\.git)(\/.*|)$/, /^([^/]*\/?[^/]*)(.*)$/];

export function isRemote(name: string): boolean {
  return REMOTE.test(name);
}

export function isHttp(name: string): boolean {
  return /^https?:\/\//i.test(name);
}

/** Whether an address can only be meant for git. Any other may be that of a file. */
export function namesRepository(name: string): boolean {
  if (!isHttp(name)) return true;
  const [address = "", query = ""] = name.replace(HOST, "").split("?");
  if (/\.(?:ya?ml|json)$/.test(address)) return false;
  return /\/\/|\.git(?:\/|$)|_git\//.test(address) || new URLSearchParams(query).has("ref");
}

/** Matches NewRepoSpecFromURL in sigs.k8s.io/kustomize/api/internal/git. */
export function remoteBaseOf(name: string): RemoteBase {
  const [address = "", query = ""] = name.replace(/^git::/i, "").split("?");
  const host = HOST.exec(address)?.[0] ?? "";
  const rest = address.slice(host.length);
  const [, repository = "", path = ""] = REPOSITORY_ENDS.map((end) => end.exec(rest)).find(Boolean) ?? [];
  const parameters = new URLSearchParams(query);
  return {
    url: host.replace(/^github\.com[:/]/i, "https://github.com/") + repository,
    ref: parameters.get("ref") || parameters.get("version") || undefined,
    path: path.replace(/^\/+/, ""),
  };
}

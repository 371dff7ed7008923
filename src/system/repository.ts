import { rm } from "node:fs/promises";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { temporaryFolder } from "./clean-up.js";
import { runRequired, withoutLogins } from "./programs.js";
import { withoutCredentials } from "./url-logins.js";

export interface Repository {
  /** Whatever `git fetch` takes. */
  readonly url: string;
  /** A branch, a tag or the whole id of a commit. Without it, the default branch. */
  readonly ref?: string | undefined;
}

/** The files of one commit, in a temporary folder. */
export interface Checkout {
  readonly commit: string;
  readonly folder: string;
  remove(): void;
}

const PATIENCE_MS = 120_000;

/** A text that changes whenever the ref moves. It costs the remote far less than a fetch. */
export function positionOf(repository: Repository, signal?: AbortSignal): Promise<string> {
  return git(repository, ["ls-remote", "--", repository.url, repository.ref ?? "HEAD"], signal);
}

/** @throws KubedeltaError when git is missing or fails. */
export async function checkOut(repository: Repository, signal?: AbortSignal): Promise<Checkout> {
  const { folder: home, remove } = temporaryFolder("checkout");
  const [store, folder] = [join(home, "git"), join(home, "tree")];
  // A link would let whoever can commit have any file of this machine read. It becomes a file that holds its target.
  const plain = ["core.symlinks=false", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"];
  const inStore = (...args: string[]): Promise<string> =>
    git(repository, [`--git-dir=${store}`, ...plain.flatMap((setting) => ["-c", setting]), ...args], signal, {
      GIT_INDEX_FILE: join(store, "index"),
    });
  try {
    await inStore("init", "--quiet", "--bare", "--template=");
    await inStore("fetch", "--quiet", "--depth=1", "--no-tags", "--", repository.url, repository.ref ?? "HEAD");
    const commit = (await inStore("rev-parse", "--verify", "FETCH_HEAD^{commit}")).trim();
    await inStore("read-tree", commit);
    await inStore(`--work-tree=${home}`, "checkout-index", "--all", `--prefix=${folder}/`);
    await rm(store, { recursive: true, force: true });
    return { commit, folder, remove };
  } catch (error) {
    remove();
    throw error;
  }
}

/** git and its server may repeat a password outside a URL, and git takes a part of a malformed one for the host. */
function withoutPassword(complaint: string, url: string): string {
  const password = /^[a-z][a-z0-9+.-]*:\/\/[^/:]*:(?!\d+\/)(.+)@/i.exec(url)?.[1] ?? "";
  const pieces = [password, percentDecoded(password), ...password.split(/[@/]/)].filter(Boolean);
  return pieces.reduce((text, piece) => text.replaceAll(piece, "***"), withoutCredentials(complaint));
}

async function git(
  { url }: Repository,
  args: readonly string[],
  signal: AbortSignal | undefined,
  env: Readonly<Record<string, string>> = {},
): Promise<string> {
  const task = `fetch ${withoutCredentials(url)}`;
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, PATIENCE_MS);
  signal?.addEventListener("abort", end);
  if (signal?.aborted) end();
  try {
    return await runRequired("git", args, {
      task,
      signal: ending.signal,
      env: { GIT_TERMINAL_PROMPT: "0", ...env },
      describe: (complaint) => withoutLogins(withoutPassword(complaint, url)),
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
  }
}

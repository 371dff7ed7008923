import { rm } from "node:fs/promises";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { temporaryFolder } from "./clean-up.js";
import { type GitRun, git } from "./git.js";
import { withoutLogins } from "./programs.js";
import type { Repository } from "./repository-url.js";
import { withoutCredentials } from "./url-logins.js";

/** The files of one commit, in a temporary folder. */
export interface Checkout {
  readonly commit: string;
  readonly folder: string;
  remove(): void;
}

const TIMEOUT_MS = 120_000;
const CHECKOUT_CONFIG = [
  // A link would let whoever can commit have any file of this machine read. It becomes a file that holds its target.
  "core.symlinks=false",
  "core.fsmonitor=false",
  "gc.auto=0",
  "maintenance.auto=false",
];

/** A text that changes whenever the ref moves. It costs the remote far less than a fetch. */
export function positionOf(repository: Repository, signal?: AbortSignal): Promise<string> {
  const { url, ref = "HEAD" } = repository;
  return gitForRemote(url, ["ls-remote", "--", url, ref], { signal });
}

/** @throws KubedeltaError when git is missing or fails. */
export async function checkOut(repository: Repository, signal?: AbortSignal): Promise<Checkout> {
  const { url, ref = "HEAD" } = repository;
  const { folder: home, remove } = temporaryFolder("checkout");
  const store = join(home, "git");
  const folder = join(home, "tree");
  const run = { signal, config: CHECKOUT_CONFIG, env: { GIT_INDEX_FILE: join(store, "index") } };
  const inStore = (...args: string[]): Promise<string> => gitForRemote(url, [`--git-dir=${store}`, ...args], run);
  try {
    await inStore("init", "--quiet", "--bare", "--template=");
    await inStore("fetch", "--quiet", "--depth=1", "--no-tags", "--", url, ref);
    const commit = await inStore("rev-parse", "--verify", "FETCH_HEAD^{commit}");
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

/** Never prompts, gives up in time, and keeps the URL's password out of its messages. */
export async function gitForRemote(url: string, args: readonly string[], run: Omit<GitRun, "task">): Promise<string> {
  const { signal } = run;
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, TIMEOUT_MS);
  signal?.addEventListener("abort", end);
  if (signal?.aborted) end();
  try {
    return await git(args, {
      ...run,
      task: `fetch ${withoutCredentials(url)}`,
      signal: ending.signal,
      env: { GIT_TERMINAL_PROMPT: "0", ...run.env },
      describe: (complaint) => withoutLogins(withoutPassword(complaint, url)),
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
  }
}

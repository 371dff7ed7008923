import { existsSync, mkdtempSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { LimitFunction } from "p-limit";
import { KubedeltaError } from "../../object/errors.js";
import { cached } from "../../object/memoized.js";
import type { Cache } from "../../system/cache.js";
import { temporaryFolder } from "../../system/clean-up.js";
import { git } from "../../system/git.js";
import type { RepoTree } from "../../system/repo-tree.js";
import { gitAddressOf, sameRepository } from "../../system/repository-url.js";
import { withoutCredentials } from "../../system/url-logins.js";
import type { GitRef } from "../../tools/renderers.js";
import { chooseRef, describeGitRef, isWholeId, mayBeId, refsIn } from "./git-refs.js";
import { GitStore, PROTOCOLS } from "./git-store.js";

export interface Clones {
  /** Local clones that stand in for URLs. They are read through git, so their uncommitted edits do not count. */
  readonly repositories?: readonly { readonly url: string; readonly path: string }[] | undefined;
  readonly thisRepository?: { readonly root: string; readonly urls: readonly string[] } | undefined;
}

export interface RepositorySettings extends Clones {
  readonly offline: boolean;
  readonly cache: Cache;
  readonly limit: LimitFunction;
  readonly onProgress?: ((message: string) => void) | undefined;
}

/** What to ask a remote for. */
interface Wanted {
  readonly id: string;
  readonly fetch: readonly string[];
  /** Its name in the store, once it is fetched. */
  readonly revision: string;
}

const IDS = "git-ids";
const TREES = "git-trees";
const EVERY_REF = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

/** The files of other repositories, each revision once, in scratch folders that last until `close`. */
export class Repositories {
  private readonly settings: RepositorySettings;
  private readonly requests = new Map<string, Promise<RepoTree>>();
  private scratch: ReturnType<typeof temporaryFolder> | undefined;

  constructor(settings: RepositorySettings) {
    this.settings = settings;
  }

  tree(url: string, ref: GitRef): Promise<RepoTree> {
    const key = JSON.stringify([url, ref.name, ref.semver]);
    return cached(this.requests, key, () => this.settings.limit(() => this.open(url, ref)));
  }

  close(): void {
    this.scratch?.remove();
  }

  private async open(url: string, ref: GitRef): Promise<RepoTree> {
    const { repositories = [], thisRepository } = this.settings;
    const name = withoutCredentials(url);
    this.scratch ??= temporaryFolder("repositories");
    const store = new GitStore(mkdtempSync(join(this.scratch.folder, "revision-")), `read ${name}`);
    const clone = repositories.find((candidate) => sameRepository(candidate.url, url));
    if (clone) {
      const tree = await fromClone(resolve(clone.path), ref, store);
      if (tree) return tree;
      throw new KubedeltaError(`the clone of ${name} in ${clone.path} has no ${describeGitRef(ref)}. Fetch it there`);
    }
    const isThis = thisRepository?.urls.some((own) => sameRepository(own, url));
    const own = thisRepository && isThis ? await fromClone(thisRepository.root, ref, store) : undefined;
    return own ?? store.checkOut(await this.fromRemote(url, ref, store));
  }

  /** Gets a revision into the store, and gives its tree's id. */
  private async fromRemote(url: string, ref: GitRef, store: GitStore): Promise<string> {
    const { cache, offline, onProgress } = this.settings;
    const name = withoutCredentials(url);
    refuseLocal(url);
    const refKey = JSON.stringify([name, ref.name, ref.semver]);
    const wanted = offline ? undefined : await lookUp(url, ref, store);
    const id = wanted?.id ?? (await cache.read(IDS, refKey))?.toString();
    const packed = id === undefined ? undefined : await cache.read(TREES, `${name} ${id}`);
    if (packed !== undefined) {
      if (wanted) await cache.write(IDS, refKey, wanted.id);
      return store.unpack(packed);
    }
    if (wanted === undefined) {
      const remedy = "Run once without --offline, or map the URL to a local clone in kubedelta.yaml";
      throw new KubedeltaError(`the cache has no ${describeGitRef(ref)} of ${name}. ${remedy}`);
    }
    onProgress?.(`Fetching ${name}`);
    const fetched = await fetchInto(store, url, wanted);
    await cache.write(TREES, `${name} ${fetched.id}`, await store.pack(fetched.tree));
    await cache.write(IDS, refKey, fetched.id);
    return fetched.tree;
  }
}

/** Undefined when the clone lacks the revision. */
async function fromClone(path: string, ref: GitRef, store: GitStore): Promise<RepoTree | undefined> {
  if (!existsSync(path)) throw new KubedeltaError(`cannot read the clone in ${path}: there is no such folder`);
  // A folder that is no clone must not pass for the repository around it.
  const alone = { GIT_CEILING_DIRECTORIES: dirname(path) };
  // A partial clone would fetch what it lacks, by whatever means its settings name.
  const run = { task: `read the clone in ${path}`, cwd: path, env: { ...alone, GIT_ALLOW_PROTOCOL: "" } };
  const objects = await git(["rev-parse", "--git-path", "objects"], run);
  const refs = refsIn(await git(["show-ref", "--head"], run).catch(() => ""));
  const { name = "" } = ref;
  const revision = (await chooseRef(refs, ref)) ?? (mayBeId(name) ? name : undefined);
  if (revision === undefined) return undefined;
  const tree = await git(["rev-parse", "--verify", "--quiet", `${revision}^{tree}`], run).catch(() => undefined);
  if (tree === undefined) return undefined;
  await store.create(tree);
  store.borrowFrom(resolve(path, objects));
  return store.checkOut(tree);
}

function refuseLocal(url: string): void {
  const { scheme = "", host = "" } = gitAddressOf(url) ?? {};
  if (PROTOCOLS.includes(scheme) && /^[\w[]/.test(host) && !url.startsWith("-")) return;
  const remedy = "Use an https, http, ssh or git URL, or map this one to a local clone in kubedelta.yaml";
  throw new KubedeltaError(`${withoutCredentials(url)} is not fetched. ${remedy}`);
}

async function lookUp(url: string, ref: GitRef, store: GitStore): Promise<Wanted> {
  const { name = "", semver } = ref;
  if (isWholeId(name)) return { id: name, fetch: ["--depth=1", "--", url, name], revision: name };
  const isBranchOrTag = name ? name !== "HEAD" && !name.startsWith("refs/") : Boolean(semver);
  const asked = isBranchOrTag ? ["--heads", "--tags", "--", url] : ["--", url, name || "HEAD"];
  const refs = refsIn(await store.remote(url, ["ls-remote", ...asked]));
  const chosen = await chooseRef(refs, ref);
  if (chosen !== undefined) {
    return { id: refs.get(chosen) as string, fetch: ["--depth=1", "--", url, chosen], revision: "FETCH_HEAD" };
  }
  // Only a whole id can be asked for, so a short one takes all of the history.
  if (mayBeId(name)) return { id: name, fetch: ["--", url, ...EVERY_REF], revision: name };
  throw new KubedeltaError(`${withoutCredentials(url)} has no ${describeGitRef(ref)}`);
}

async function fetchInto(store: GitStore, url: string, wanted: Wanted): Promise<{ id: string; tree: string }> {
  const { revision } = wanted;
  await store.create(wanted.id);
  await store.remote(url, ["fetch", "--quiet", "--no-tags", ...wanted.fetch]);
  const tree = await store.git(["rev-parse", "--verify", "--quiet", `${revision}^{tree}`]).catch(() => {
    throw new KubedeltaError(`${withoutCredentials(url)} has no revision ${wanted.id}`);
  });
  // A branch may have moved since it was looked up.
  const id = revision === wanted.id ? revision : await store.git(["rev-parse", "--verify", revision]);
  return { id, tree };
}

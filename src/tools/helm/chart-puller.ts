import { readdirSync, readFileSync } from "node:fs";
import { KubedeltaError, refuseIf } from "../../object/errors.js";
import { digString, isList } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import { cached } from "../../object/memoized.js";
import type { Cache } from "../../system/cache.js";
import { type FailureKinds, FETCH_FAILURES, kindOfFailure } from "../../system/failure-summary.js";
import { withoutLogins } from "../../system/programs.js";
import { withoutCredentials } from "../../system/url-logins.js";
import { isExactVersion } from "./chart-dependencies.js";
import { type LoadedChart, loadArchive } from "./loaded-chart.js";
import type { SandboxedHelm } from "./sandboxed-helm.js";

export interface RemoteChart {
  /** An HTTP repository, `oci://` and the path above the chart, or `@` and the name of one of the user's repositories. */
  readonly url: string;
  readonly name: string;
  /** A version, a range, or a registry's tag or digest. Empty for the latest. */
  readonly version: string;
}

export interface PulledChart {
  readonly chart: LoadedChart;
  readonly warnings: readonly string[];
}

interface KnownRepository {
  readonly name: string;
  readonly url: string;
}

/** A repository whose index has been fetched. Helm finds it by `name` when it is given `flags`. */
interface IndexedRepository {
  readonly name: string;
  readonly flags: readonly string[];
}

const SECTION = "charts";
const UNNAMED = "repository";
const REPOSITORY_ALIAS = /^(?:@|alias:)(.+)/;
const DIGEST = /^sha256:[0-9a-f]{64}$/;
const LOOPBACK = /^oci:\/\/(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?(?:\/|$)/;
const CHART_NAME = /^\w[\w.+/-]*$/;

const PULL_FAILURES: FailureKinds = [
  [
    /\b40[13]:? (?:unauthorized|forbidden|denied)|credential not found|authorization failed/i,
    "the server wants credentials, or refuses them. Give them to helm repo add or helm registry login",
  ],
  [/improper constraint/, "it takes only a version, a range or a digest. Name the chart by one of those"],
  [
    /no chart (?:version|name) found|not found in \S+ index|: not found$|(?:locate|find) (?:a version|any tags)|name unknown/,
    "the repository has no such chart or version. Correct the name or the version, or publish the chart",
  ],
  [
    /scheme "\w+" not supported|protocol handler/,
    "the download needs a Helm plugin, and none is run. Vendor the chart",
  ],
  ...FETCH_FAILURES,
];

/** Has Helm fetch charts, so that Helm resolves ranges and decides which host gets which credentials. */
export class ChartPuller {
  private readonly helm: SandboxedHelm;
  private readonly cache: Cache;
  private readonly offline: boolean;
  /** A range is resolved once, so that both revisions get the same version. */
  private readonly charts = new Map<string, Promise<PulledChart>>();
  private readonly indexes = new Map<string, Promise<IndexedRepository>>();
  private known: Promise<KnownRepository[]> | undefined;

  constructor(helm: SandboxedHelm, cache: Cache, offline: boolean) {
    this.helm = helm;
    this.cache = cache;
    this.offline = offline;
  }

  async pull({ url, name, version }: RemoteChart): Promise<PulledChart> {
    const remote = { url: await this.addressOf(url), name, version };
    refuseIf(!CHART_NAME.test(name), `${JSON.stringify(name)} is not the name of a chart`);
    refuseIf(
      !/^(?:https?|oci):\/\//.test(remote.url),
      `cannot fetch ${describeChart(remote)}: only http, https and oci addresses are read, and no Helm plugin is run. Vendor the chart`,
    );
    return cached(this.charts, keyOf(remote), () => this.load(remote));
  }

  private async load(remote: RemoteChart): Promise<PulledChart> {
    const title = describeChart(remote);
    const isPinned = isExactVersion(remote.version) || DIGEST.test(remote.version);
    const stored = isPinned || this.offline ? await this.cache.read(SECTION, keyOf(remote)) : undefined;
    if (stored !== undefined) {
      const chart = await loadArchive(stored, title);
      const warning = `Offline, ${title} is taken to be ${chart.metadata.version}, as it was when last fetched.`;
      return { chart, warnings: isPinned ? [] : [warning] };
    }
    refuseIf(this.offline, `${title} is not in the cache. Run once without --offline to fetch it`);
    const archive = await this.download(remote);
    const chart = await loadArchive(archive, title);
    await this.cache.write(SECTION, keyOf(remote), archive);
    return { chart, warnings: [] };
  }

  private async download(remote: RemoteChart): Promise<Buffer> {
    const task = `fetch ${describeChart(remote)}`;
    const source = remote.url.startsWith("oci://") ? registryArguments(remote) : await this.repositoryArguments(remote);
    const folder = this.helm.newFolder();
    await this.helm.run(["pull", `--destination=${folder}`, ...source], { task, describe: describePullFailure });
    const [file] = readdirSync(this.helm.pathOf(folder));
    if (file === undefined) throw new KubedeltaError(`cannot ${task}: helm saved no archive`);
    return readFileSync(this.helm.pathOf(folder, file));
  }

  private async repositoryArguments({ url, name, version }: RemoteChart): Promise<string[]> {
    const repository = await cached(this.indexes, url, () => this.fetchIndex(url));
    return [...repository.flags, `--version=${version}`, "--", `${repository.name}/${name}`];
  }

  /** `helm pull --repo` would fetch the index for each chart, and without the credentials of `helm repo add`. */
  private async fetchIndex(url: string): Promise<IndexedRepository> {
    const known = await this.knownRepositories();
    const own = known.find((repository) => repository.url === url);
    const folder = this.helm.newFolder();
    const task = `fetch the index of ${withoutCredentials(url)}`;
    if (!own) {
      const flags = [`--repository-cache=${folder}`, `--repository-config=${folder}/repositories.yaml`];
      await this.helm.run(["repo", "add", ...flags, "--", UNNAMED, url], { task, describe: describePullFailure });
      return { name: UNNAMED, flags };
    }
    const flags = [`--repository-cache=${folder}`];
    const describe = (): string => `cannot read the repository. To see why, run helm repo update ${own.name}`;
    const said = await this.helm.run(["repo", "update", ...flags, "--", own.name], { task, describe });
    // Helm 3 ends with exit code 0 all the same.
    refuseIf(said.includes("Unable to get an update"), `cannot ${task}: helm ${describePullFailure(said)}`);
    return { name: own.name, flags };
  }

  private async addressOf(url: string): Promise<string> {
    const alias = REPOSITORY_ALIAS.exec(url)?.[1];
    if (alias === undefined) return withoutLastSlash(url);
    const known = await this.knownRepositories();
    const repository = known.find(({ name }) => name === alias);
    if (!repository) throw new KubedeltaError(`Helm knows no repository named ${alias}. Add it with helm repo add`);
    return repository.url;
  }

  private knownRepositories(): Promise<KnownRepository[]> {
    this.known ??= this.listRepositories();
    return this.known;
  }

  private async listRepositories(): Promise<KnownRepository[]> {
    const run = { task: "list Helm's repositories", describe: withoutLogins };
    const listed = parseJson(await this.helm.run(["repo", "list", "--output=json"], run));
    return (isList(listed) ? listed : []).map((entry) => ({
      name: digString(entry, "name") ?? "",
      url: withoutLastSlash(digString(entry, "url") ?? ""),
    }));
  }
}

function registryArguments({ url, name, version }: RemoteChart): string[] {
  const flags = LOOPBACK.test(url) ? ["--plain-http"] : [];
  if (DIGEST.test(version)) return [...flags, "--", `${url}/${name}@${version}`];
  return [...flags, `--version=${version}`, "--", `${url}/${name}`];
}

function describePullFailure(complaint: string): string {
  const kind = kindOfFailure(complaint, PULL_FAILURES);
  return kind === undefined ? withoutLogins(complaint) : `fails: ${kind}`;
}

function describeChart({ url, name, version }: RemoteChart): string {
  const chart = version === "" ? name : `${name} ${version}`;
  return `the chart ${chart} of ${withoutCredentials(url)}`;
}

function keyOf({ url, name, version }: RemoteChart): string {
  return JSON.stringify([url, name, version]);
}

function withoutLastSlash(url: string): string {
  return url.replace(/\/+$/, "");
}

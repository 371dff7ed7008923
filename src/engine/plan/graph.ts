import { messageOf } from "../../object/errors.js";
import { inNamespace, kindKey, refOf } from "../../object/identity.js";
import { canonicalJson } from "../../object/json-text.js";
import type { Manifest, ManifestInput } from "../../object/manifest.js";
import { describeProblem } from "../../render/text/summary-text.js";
import type { RepoTree } from "../../system/repo-tree.js";
import { sha256 } from "../../system/sha256.js";
import type { DiscoveryContext, Recipe } from "../../tools/discovery.js";
import type { OwnerCatalog } from "./catalog.js";
import { DeployedObjects } from "./deployed-objects.js";
import type { FileSearch, Wanted } from "./file-search.js";
import { ancestorsOf, labelOf, type OwnerNode, plainOwner, targetOf } from "./node.js";

/** What the graphs of both revisions share. */
export interface GraphSettings extends Omit<DiscoveryContext, "tree" | "find" | "list"> {
  readonly catalog: OwnerCatalog;
  /** Renders by key and fingerprint, so that what the change leaves alone is rendered once. */
  readonly renders: Map<string, Promise<ManifestInput>>;
  /** Whether a text has this repository's address in it. */
  mentionsThisRepository(text: string): boolean;
  readonly onRendered?: (() => void) | undefined;
}

/** An object that an owner asked for, and that nothing rendered so far holds. */
interface Miss extends Wanted {
  /** Whether asking again would now give another answer. */
  hasChanged(): boolean;
}

/** No real chain of owners is this long. One that makes up new names at each level would never end. */
const DEEPEST = 32;

/** The owners of one revision. Only those that may hold other owners, or what those need, are rendered unasked. */
export class OwnerGraph {
  readonly nodes = new Map<string, OwnerNode>();
  readonly objects = new DeployedObjects();
  readonly warnings = new Set<string>();
  /** The owners that wait for objects which others may yet render. */
  private readonly waiting = new Map<OwnerNode, readonly Miss[]>();
  private unprepared: OwnerNode[] = [];

  constructor(
    readonly tree: RepoTree,
    private readonly search: FileSearch,
    private readonly settings: GraphSettings,
    /** Absent for the base itself. */
    private readonly base?: OwnerGraph,
  ) {}

  /** Follows the roots, which have their recipes already, to every owner below them. */
  async discover(roots: readonly OwnerNode[]): Promise<void> {
    for (const root of roots) this.nodes.set(root.key, root);
    await this.accept(roots);
    await this.settle();
  }

  /** Renders these owners, and follows any that they turn out to hold. */
  async render(nodes: readonly OwnerNode[]): Promise<void> {
    await this.expand(nodes);
    await this.settle();
  }

  /** The owners that are not rendered yet, and whose files may hold one of these objects. */
  providersOf(cluster: string, wanted: readonly Wanted[]): OwnerNode[] {
    const open = [...this.nodes.values()].filter((node) => isOpen(node) && !this.waiting.has(node));
    return open.filter((node) => targetOf(node) === cluster && this.mayProvide(node, wanted));
  }

  private async settle(): Promise<void> {
    while (this.unprepared.length + this.waiting.size > 0) {
      const stale = [...this.waiting].filter(([, misses]) => misses.some((miss) => miss.hasChanged()));
      const due = [...this.unprepared.splice(0), ...stale.map(([node]) => node)];
      if (due.length > 0) await this.prepareAll(due);
      else await this.unblock();
    }
  }

  private async prepareAll(nodes: readonly OwnerNode[]): Promise<void> {
    for (const node of nodes) {
      const misses = await this.prepare(node);
      if (misses.length > 0) this.waiting.set(node, misses);
      else this.waiting.delete(node);
    }
    await this.accept(nodes.filter((node) => !this.waiting.has(node)));
  }

  /** Renders what may hold the missing objects. Where nothing does, they are taken to be absent. */
  private async unblock(): Promise<void> {
    const wantedIn = new Map<string, Map<string, Wanted>>();
    for (const [{ home }, misses] of this.waiting) {
      const wanted = wantedIn.get(home) ?? new Map<string, Wanted>();
      for (const miss of misses) wanted.set(`${miss.kind} ${miss.hint}`, miss);
      wantedIn.set(home, wanted);
    }
    const wantedOf = (cluster: string): Wanted[] => [...(wantedIn.get(cluster)?.values() ?? [])];
    const providers = [...wantedIn.keys()].flatMap((cluster) => this.providersOf(cluster, wantedOf(cluster)));
    if (providers.length > 0) return this.expand(providers);
    // An owner that waits may itself hold what another waits for, or hold the owner of it.
    const all = [...this.waiting.keys()];
    const helpful = all.filter((node) => this.mayProvide(node, wantedOf(targetOf(node))));
    const parents = all.filter((node) => this.mayHoldOwners(node));
    const next = [helpful, parents, all].find((nodes) => nodes.length > 0) ?? [];
    for (const node of next) this.waiting.delete(node);
    return this.accept(next);
  }

  private async prepare(node: OwnerNode): Promise<Miss[]> {
    const { manifest, home } = node;
    const misses: Miss[] = [];
    const context: DiscoveryContext = {
      ...this.settings,
      tree: this.tree,
      find: (kind, namespace, name) => {
        const find = (): Manifest | undefined => this.objects.find(home, kind, namespace, name);
        const found = find();
        if (!found) misses.push({ kind: bareKind(kind), hint: name, hasChanged: () => find() !== undefined });
        return found;
      },
      list: (kind, hint) => {
        const listed = this.objects.list(home, kind);
        const hasChanged = (): boolean => this.objects.list(home, kind).length !== listed.length;
        misses.push({ kind: bareKind(kind), hint, hasChanged });
        return listed;
      },
    };
    try {
      const discovery = manifest && this.settings.catalog.of(refOf(manifest.object))?.discovery;
      node.recipe = manifest && (await discovery?.prepare(manifest, context));
      node.failure = undefined;
    } catch (error) {
      node.recipe = undefined;
      node.failure = messageOf(error);
    }
    return misses;
  }

  /** Takes the recipes of these owners as final, and renders those that may hold owners. */
  private async accept(nodes: readonly OwnerNode[]): Promise<void> {
    for (const node of nodes) {
      node.fingerprint = this.fingerprintOf(node);
      node.mayHoldOwners = this.mayHoldOwners(node);
    }
    await this.expand(nodes.filter(({ mayHoldOwners }) => mayHoldOwners));
  }

  private fingerprintOf({ recipe, manifest, failure = "" }: OwnerNode): string {
    if (!recipe) return sha256(canonicalJson([manifest?.object.spec ?? null, failure]));
    const { files, settings, cluster = null, namespace = null } = recipe;
    return sha256(canonicalJson([this.tree.digest(files), settings, cluster, namespace]));
  }

  private mayHoldOwners({ recipe }: OwnerNode): boolean {
    if (!recipe) return false;
    if (recipe.makesOwners || this.search.markedAmong(recipe.files).length > 0) return true;
    // A chart from elsewhere can be told to make owners for this repository.
    const isRemote = !recipe.files.some((file) => /(?:^|\/)(?:Chart|kustomization)\.ya?ml$/.test(file));
    const texts = isRemote
      ? recipe.files.filter((file) => /values/i.test(file)).map((file) => this.search.textOf(file))
      : [];
    const given = recipe.files.length === 0 ? [canonicalJson(recipe.settings)] : texts;
    return given.some(this.settings.mentionsThisRepository);
  }

  private mayProvide({ recipe }: OwnerNode, wanted: readonly Wanted[]): boolean {
    const holders = wanted.map((one) => this.search.filesWith(one)).filter(({ size }) => size > 0);
    return holders.some((files) => recipe?.files.some((file) => files.has(file)));
  }

  private async expand(nodes: readonly OwnerNode[]): Promise<void> {
    const open = nodes.filter(isOpen);
    await Promise.all(open.map((node) => this.renderOne(node, node.recipe as Recipe)));
    // In the order given, so that the graph does not depend on which program ends first.
    for (const node of open) for (const manifest of node.input?.manifests ?? []) this.register(manifest, node);
  }

  private async renderOne(node: OwnerNode, recipe: Recipe): Promise<void> {
    const { renders, onRendered } = this.settings;
    const key = `${node.key} ${node.fingerprint}`;
    try {
      const rendering = renders.get(key) ?? recipe.render({ isDeployed: this.isDeployed(node) }).finally(onRendered);
      renders.set(key, rendering);
      const input = await rendering;
      // An object that could not be read would pass for a deleted one.
      if (input.problems.length > 0) node.failure = input.problems.slice(0, 3).map(describeProblem).join("\n");
      else node.input = input;
    } catch (error) {
      node.failure = messageOf(error);
    }
  }

  private isDeployed({ key, recipe }: OwnerNode): boolean {
    const earlier = (this.base ?? this).nodes.get(key);
    return earlier !== undefined && earlier.recipe?.release === recipe?.release;
  }

  private register(rendered: Manifest, parent: OwnerNode): void {
    const home = targetOf(parent);
    const ref = refOf(rendered.object);
    const namespace = ref.namespace ?? parent.recipe?.namespace;
    this.objects.add(home, rendered, namespace);
    const known = this.settings.catalog.of(ref);
    if (!known || parent.recipe?.whyHook?.(rendered.object)) return;
    const key = `${home}\0${kindKey(ref)}/${namespace ?? ""}/${ref.name}`;
    const twin = this.nodes.get(key);
    if (twin) {
      this.warnOfCycle(twin, parent);
      return;
    }
    const manifest = { ...rendered, object: inNamespace(rendered.object, namespace) };
    const owner = { ...plainOwner(known.tool.name), manifest: manifest.object };
    const node: OwnerNode = { key, kind: ref.kind, namespace, name: ref.name, home, parent, manifest, owner };
    this.nodes.set(key, node);
    if (ancestorsOf(node).length < DEEPEST) this.unprepared.push(node);
    else Object.assign(node, { failure: `it is more than ${DEEPEST} owners deep`, fingerprint: key });
  }

  /** An owner that deploys itself is how Flux and Argo CD are bootstrapped, and no mistake. */
  private warnOfCycle(twin: OwnerNode, parent: OwnerNode): void {
    const above = ancestorsOf(parent);
    if (!above.includes(twin)) return;
    const circle = [...above.slice(0, above.indexOf(twin) + 1).reverse(), parent, twin];
    this.warnings.add(`These owners deploy each other in a cycle: ${circle.map(labelOf).join(" → ")}.`);
  }
}

function isOpen({ recipe, fingerprint, input, failure }: OwnerNode): boolean {
  return recipe !== undefined && fingerprint !== undefined && !input && failure === undefined;
}

function bareKind(kind: string): string {
  return kind.replace(/\..*/, "").replace(/\W/g, "");
}

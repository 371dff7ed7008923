import { messageOf } from "../../object/errors.js";
import { refOf } from "../../object/identity.js";
import { canonicalJson } from "../../object/json-text.js";
import type { Manifest } from "../../object/manifest.js";
import type { RepoTree } from "../../system/repo-tree.js";
import { sha256 } from "../../system/sha256.js";
import type { DiscoveryContext } from "../../tools/discovery.js";
import type { Renderers } from "../../tools/renderers.js";
import type { OwnerCatalog } from "./catalog.js";
import type { DeployedObjects } from "./deployed-objects.js";
import type { FileSearch, Wanted } from "./file-search.js";
import { type OwnerNode, targetOf } from "./node.js";

export interface PrepareSettings extends Omit<DiscoveryContext, "tree" | "find" | "list"> {
  readonly catalog: OwnerCatalog;
  /** Whether a text has this repository's address in it. */
  mentionsThisRepository(text: string): boolean;
  /** The release of a cluster whose live state is given. */
  serverVersionOf?(cluster: string): Promise<string | undefined>;
}

/** An object that an owner asked for, and that nothing rendered so far holds. */
export interface Miss extends Wanted {
  /** Whether asking again would now give another answer. */
  hasChanged(): boolean;
}

/** Gives an owner its recipe, or its failure, from the objects that are known so far. */
export async function prepareOwner(
  node: OwnerNode,
  tree: RepoTree,
  objects: DeployedObjects,
  settings: PrepareSettings,
): Promise<Miss[]> {
  const { manifest, home } = node;
  const misses: Miss[] = [];
  const context: DiscoveryContext = {
    ...settings,
    tree,
    renderers: renderersFor(node, settings),
    find: (kind, namespace, name) => {
      const find = (): Manifest | undefined => objects.find(home, kind, namespace, name);
      const found = find();
      if (!found) misses.push({ kind: bareKind(kind), hint: name, hasChanged: () => find() !== undefined });
      return found;
    },
    list: (kind, hint) => {
      const listed = objects.list(home, kind);
      const hasChanged = (): boolean => objects.list(home, kind).length !== listed.length;
      misses.push({ kind: bareKind(kind), hint, hasChanged });
      return listed;
    },
  };
  try {
    const discovery = manifest && settings.catalog.of(refOf(manifest.object))?.discovery;
    node.recipe = manifest && (await discovery?.prepare(manifest, context));
    node.failure = undefined;
  } catch (error) {
    node.recipe = undefined;
    node.failure = messageOf(error);
  }
  return misses;
}

/** An owner's cluster is known only from its recipe, so it is asked for when a chart is rendered. */
export function renderersFor(node: OwnerNode, { renderers, serverVersionOf }: PrepareSettings): Renderers {
  return {
    ...renderers,
    async chart(request) {
      const serverVersion = await serverVersionOf?.(targetOf(node));
      return renderers.chart({ ...request, serverVersion });
    },
  };
}

export function fingerprintOf({ recipe, manifest, failure = "" }: OwnerNode, tree: RepoTree): string {
  if (!recipe) return sha256(canonicalJson([manifest?.object.spec ?? null, failure]));
  const { files, settings, cluster = null, namespace = null } = recipe;
  return tree.digest(files, canonicalJson([settings, cluster, namespace]));
}

export function mayHoldOwners({ recipe }: OwnerNode, search: FileSearch, settings: PrepareSettings): boolean {
  if (!recipe) return false;
  if (recipe.makesOwners || search.markedAmong(recipe.files).length > 0) return true;
  // A chart from elsewhere can be told to make owners for this repository.
  const isRemote = !recipe.files.some((file) => /(?:^|\/)(?:Chart|kustomization)\.ya?ml$/.test(file));
  const texts = isRemote ? recipe.files.filter((file) => /values/i.test(file)).map((file) => search.textOf(file)) : [];
  const given = recipe.files.length === 0 ? [canonicalJson(recipe.settings)] : texts;
  return given.some(settings.mentionsThisRepository);
}

function bareKind(kind: string): string {
  return kind.replace(/\..*/, "").replace(/\W/g, "");
}

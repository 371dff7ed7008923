import { posix } from "node:path";
import { KUSTOMIZATION_FILES } from "../../manifests/kustomize/build.js";
import { kustomizationsIn, locateFrom, realFolder, usualKustomizationIn } from "../../manifests/kustomize/folder.js";
import { helmChartsOf, isHelmPlugin } from "../../manifests/kustomize/helm-charts.js";
import { pluginConfigsIn } from "../../manifests/kustomize/inputs.js";
import {
  describeReference,
  foldedKey,
  isInline,
  type Reference,
  referencesOfKustomization,
  referencesOfPlugin,
  splitKey,
  withFoldedKeys,
} from "../../manifests/kustomize/references.js";
import { isHttp, isRemote, namesRepository, remoteBaseOf } from "../../manifests/kustomize/remote.js";
import { parseManifests } from "../../manifests/parse.js";
import { KubedeltaError } from "../../object/errors.js";
import {
  digList,
  digString,
  entriesOf,
  isList,
  isObject,
  type Json,
  type JsonObject,
  withValue,
} from "../../object/json.js";
import { asYaml } from "../../object/json-text.js";
import type { Manifest, ManifestInput } from "../../object/manifest.js";
import { cached } from "../../object/memoized.js";
import { isBelow, type RepoTree } from "../../system/repo-tree.js";
import { decodeText } from "../../system/text-encoding.js";
import { withoutCredentials } from "../../system/url-logins.js";
import type { Renderers, ValuesLayer } from "../../tools/renderers.js";
import { HELM_GENERATED } from "./origins.js";
import { checkedValuesIn, kustomizationAt, onlyKustomizationIn, refuseUnknownFields } from "./read-kustomization.js";
import { type Origin, Scratch } from "./scratch.js";
import { chartRequestOf } from "./stage-chart.js";

export interface Fetchers extends Pick<Renderers, "chart" | "git"> {
  download(url: string): Promise<Buffer>;
}

/** A folder or a file of some repository. */
interface Place {
  readonly tree: RepoTree;
  readonly path: string;
}

/** A kustomization that is being copied. `path` is its folder. */
interface Visit extends Place {
  readonly file: string;
  readonly namespace: string | undefined;
  readonly parent: Visit | undefined;
}

export interface HelmSettings {
  /** From version 5.8, Kustomize gives a chart its kustomization's namespace, and no longer moves its objects there. */
  readonly passesNamespace: boolean;
}

const REPOSITORY_FOLDER = "repository";
const PLUGIN_FOLDER_FIELDS = new Set(["apiversion", "kind", "metadata", "resources", "bases"]);

/**
 * Copies what a build needs into a scratch folder. Each kustomization and each plugin's configuration is written anew
 * from what we have read, with every reference pointing at a copy. So Kustomize reads, fetches and runs nothing else,
 * even where it would have parsed the original in another way.
 */
export class Stage {
  readonly scratch = new Scratch();
  /** What Helm has rendered for `helmCharts`. */
  readonly charts: ManifestInput[] = [];
  /** The folder of the copy that holds each repository, and the name by which messages call it. */
  readonly homes = new Map<RepoTree, { readonly folder: string; readonly name: string }>();
  private readonly staged = new Map<string, string>();
  private readonly tree: RepoTree;
  private readonly fetchers: Fetchers;
  /** Undefined where `helmCharts` is not allowed. */
  private readonly helm: HelmSettings | undefined;

  constructor(tree: RepoTree, fetchers: Fetchers, helm: HelmSettings | undefined) {
    this.tree = tree;
    this.fetchers = fetchers;
    this.helm = helm;
    this.homes.set(tree, { folder: REPOSITORY_FOLDER, name: "" });
  }

  /** Gives the folder of the copy that is to be built. `manifests` are further resources. */
  async root(folder: string, kustomization: JsonObject, manifests: readonly Manifest[] = []): Promise<string> {
    const [file = usualKustomizationIn(folder)] = kustomizationsIn(this.tree, folder);
    const namespace = digString(kustomization, "namespace");
    const visit = { tree: this.tree, path: folder, file, namespace, parent: undefined };
    const copy = this.copyOf(visit);
    const resources = manifests.map((manifest) => this.scratch.addManifest(manifest));
    await this.writeKustomization(visit, copy, kustomization, resources);
    return copy;
  }

  private async base({ tree, path }: Place, parent: Visit): Promise<string> {
    const folder = realFolder(tree, path);
    refuseCycle({ tree, path: folder }, parent);
    const file = onlyKustomizationIn(tree, folder);
    const kustomization = kustomizationAt(tree, file);
    const namespace = digString(kustomization, "namespace") || parent.namespace;
    const visit = { tree, path: folder, file, namespace, parent };
    const usual = this.copyOf(visit);
    // A chart is rendered for the namespace that it inherits, so its base needs a copy for each.
    const key = JSON.stringify([usual, this.helm?.passesNamespace && namespace]);
    const known = this.staged.get(key);
    if (known !== undefined) return known;
    const isTaken = this.scratch.origins.has(usualKustomizationIn(usual));
    const copy = isTaken ? `again/${this.staged.size}/${usual}` : usual;
    this.staged.set(key, copy);
    await this.writeKustomization(visit, copy, kustomization, []);
    return copy;
  }

  private async writeKustomization(visit: Visit, copy: string, original: JsonObject, more: string[]): Promise<void> {
    refuseUnknownFields(original, this.nameOf(visit));
    const resources = [...more];
    const kustomization = await this.rewrite(original, referencesOfKustomization(original), visit, copy);
    for (const chart of helmChartsOf(original)) resources.push(...(await this.chart(chart, visit)));
    const fields = entriesOf(kustomization).filter(([key]) => !/^helm(?:charts|globals)$/.test(foldedKey(key)));
    const written = Object.fromEntries(fields);
    if (resources.length > 0 || fields.length < Object.keys(kustomization).length) {
      const added = resources.map((path) => pathFrom(copy, path));
      written.resources = [...digList(withFoldedKeys(kustomization), "resources"), ...added];
    }
    this.scratch.put(usualKustomizationIn(copy), asYaml(written), this.askedBy(visit));
  }

  private async rewrite(object: JsonObject, references: Reference[], visit: Visit, copy: string): Promise<JsonObject> {
    // Kustomize writes a configuration out and reads it again, and would then merge in fields that we have not seen.
    if (asYaml(object).includes('"<<":')) throw new KubedeltaError(`${this.nameOf(visit)} uses << in quotes as a key`);
    let result: Json = object;
    for (const reference of references) {
      const target = await this.follow(reference, visit, copy);
      result = withText(result, reference.at, splitKey(reference).prefix + pathFrom(copy, target));
    }
    return result as JsonObject;
  }

  /** Copies what a reference names, and gives its path in the copy. */
  private async follow(reference: Reference, visit: Visit, copy: string): Promise<string> {
    const { role, text } = reference;
    if (role === "plugin") return this.plugins(reference, visit, copy);
    if (isInline(reference)) return this.scratch.add(text, this.askedBy(visit));
    const found = await this.find(reference, visit);
    if (Buffer.isBuffer(found)) {
      const fileName = role === "keyed-file" ? posix.basename(new URL(splitKey(reference).name).pathname) : "";
      return this.scratch.add(found, this.askedBy(visit), fileName || undefined);
    }
    if (role === "resource" && found.tree.isFolder(found.path)) return this.base(found, visit);
    if (found.tree.isFile(found.path)) return this.file(found, visit);
    throw this.missing(reference, visit);
  }

  private missing(reference: Reference, visit: Visit): KubedeltaError {
    return new KubedeltaError(`${this.nameOf(visit)} names ${describeReference(reference)}: no such file or directory`);
  }

  private file({ tree, path }: Place, visit: Visit): string {
    const origin: Origin = tree === this.tree ? { type: "file", tree, path } : this.askedBy(visit);
    const name = posix.basename(path);
    // That name is taken by the kustomization as it is rewritten, and on some disks in any case.
    const isTaken = KUSTOMIZATION_FILES.some((taken) => foldedKey(taken) === foldedKey(name));
    if (isTaken) return this.scratch.add(tree.bytes(path), origin, name);
    return this.scratch.put(this.copyOf({ tree, path }), tree.bytes(path), origin);
  }

  /** Gives the bytes of a file that is named by its URL. */
  private async find(reference: Reference, { tree, path }: Place): Promise<Place | Buffer> {
    const { name } = splitKey(reference);
    if (!isRemote(name)) return { tree, path: locateFrom(tree, path, name, describeReference(reference)) };
    if (reference.role !== "resource" && reference.role !== "plugin") return this.fetchers.download(name);
    if (namesRepository(name)) return this.remoteBase(name);
    if (/\.(?:ya?ml|json)(?:\?|$)/.test(name)) return this.fetchers.download(name);
    // Kustomize too asks for a file first, and gets a web page where the address is a repository's.
    const bytes = await this.fetchers.download(name).catch(() => undefined);
    const isFile = bytes !== undefined && parseManifests(decodeText(bytes), name).manifests.length > 0;
    return isFile ? bytes : this.remoteBase(name);
  }

  private async remoteBase(address: string): Promise<Place> {
    const { url, ref, path } = remoteBaseOf(address);
    const tree = await this.fetchers.git(url, { name: ref });
    cached(this.homes, tree, () => ({ folder: `remote-${this.homes.size}`, name: `${withoutCredentials(url)}//` }));
    return { tree, path: tree.locate(path) };
  }

  /** Joins the configurations that an entry of `transformers` or the like stands for into one file. */
  private async plugins(reference: Reference, visit: Visit, copy: string): Promise<string> {
    const documents = isInline(reference)
      ? checkedValuesIn(reference.text, `${this.nameOf(visit)}, ${reference.at.join(".")}`)
      : await this.pluginDocuments(reference, visit);
    const texts: string[] = [];
    for (const config of pluginConfigsIn(documents)) {
      refuseForeignPlugin(config, this.nameOf(visit));
      const rewritten = await this.rewrite(config, referencesOfPlugin(config), visit, copy);
      texts.push(asYaml(rewritten));
    }
    return this.scratch.add(texts.join("\n---\n"), this.askedBy(visit));
  }

  private async pluginDocuments(reference: Reference, from: Visit): Promise<Json[]> {
    const found = await this.find(reference, from);
    if (Buffer.isBuffer(found)) return checkedValuesIn(decodeText(found), withoutCredentials(reference.text));
    const { tree } = found;
    if (tree.isFile(found.path)) return checkedValuesIn(tree.text(found.path), found.path);
    if (!tree.isFolder(found.path)) throw this.missing(reference, from);
    const path = realFolder(tree, found.path);
    refuseCycle({ tree, path }, from);
    const visit = { ...from, tree, path, file: onlyKustomizationIn(tree, path), parent: from };
    const kustomization = kustomizationAt(tree, visit.file);
    if (!Object.keys(kustomization).every((key) => PLUGIN_FOLDER_FIELDS.has(foldedKey(key)))) {
      const why = "since a changed configuration could name any file";
      throw new KubedeltaError(`${this.nameOf(visit)} lists plugins, and may then have only resources, ${why}`);
    }
    const documents: Json[] = [];
    for (const inner of referencesOfKustomization(kustomization)) {
      documents.push(...(await this.pluginDocuments(inner, visit)));
    }
    return documents;
  }

  /** Gives the files that hold the chart's objects. */
  private async chart(chart: JsonObject, visit: Visit): Promise<string[]> {
    if (!this.helm) {
      throw new KubedeltaError(`${this.nameOf(visit)} has helmCharts, and its tool builds without --enable-helm`);
    }
    const { tree, path: folder } = visit;
    const namespace = this.helm.passesNamespace ? visit.namespace : undefined;
    const valuesOf = (name: string): Promise<ValuesLayer> => this.values(name, visit);
    const rendered = await this.fetchers.chart(await chartRequestOf(chart, { tree, folder, namespace, valuesOf }));
    this.charts.push({ ...rendered, manifests: [] });
    const kept = rendered.manifests.filter(({ helmRole }) => helmRole !== "hook" || chart.skiphooks !== true);
    return kept.map(({ helmRole, ...manifest }) => {
      const object = withValue(manifest.object, ["metadata", "annotations", HELM_GENERATED], "true");
      return this.scratch.addManifest({ ...manifest, object });
    });
  }

  private async values(name: string, visit: Visit): Promise<ValuesLayer> {
    if (!isHttp(name)) return { type: "file", tree: visit.tree, path: locateFrom(visit.tree, visit.path, name) };
    const text = decodeText(await this.fetchers.download(name));
    return { type: "object", values: checkedValuesIn(text, withoutCredentials(name)).find(isObject) ?? {} };
  }

  private copyOf({ tree, path }: Place): string {
    return posix.join(this.homes.get(tree)?.folder ?? "", path);
  }

  private nameOf({ tree, file }: Visit): string {
    return `${this.homes.get(tree)?.name}${file}`;
  }

  /** The nearest kustomization of the repository under review. */
  private askedBy(visit: Visit): Origin {
    const isRemoteBase = visit.tree !== this.tree && visit.parent !== undefined;
    return isRemoteBase ? this.askedBy(visit.parent) : { type: "named", file: visit.file };
  }
}

/** Kustomize also refuses a base that lies above a kustomization that includes it. */
function refuseCycle(base: Place, user: Visit): void {
  for (let visit: Visit | undefined = user; visit; visit = visit.parent) {
    if (visit.tree !== base.tree || (visit.path !== base.path && !isBelow(visit.path, base.path))) continue;
    throw new KubedeltaError(`the kustomizations include each other: ${user.file} names the folder ${base.path}`);
  }
}

function refuseForeignPlugin(config: JsonObject, file: string): void {
  if (config.apiVersion !== "builtin") {
    const kind = /^\w+$/.exec(digString(config, "kind") ?? "")?.[0] ?? "without a kind";
    const remedy = "Build it yourself, and pipe the result into kubedelta diff";
    throw new KubedeltaError(`${file} needs the plugin ${kind}, and no plugin is run. ${remedy}`);
  }
  if (isHelmPlugin(config)) throw new KubedeltaError(`${file} uses ${config.kind}. List the chart under helmCharts`);
}

/** It starts with a dot, so that Kustomize cannot take it for an address. */
function pathFrom(folder: string, path: string): string {
  const relative = posix.relative(`/${folder}`, `/${path}`);
  return relative.startsWith("../") ? relative : `./${relative}`;
}

function withText(value: Json | undefined, [step, ...rest]: Reference["at"], text: string): Json {
  if (step === undefined) return text;
  if (isList(value)) return value.map((item, index) => (index === step ? withText(item, rest, text) : item));
  const object = value as JsonObject;
  return { ...object, [step]: withText(object[step], rest, text) };
}

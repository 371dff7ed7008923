import { posix } from "node:path";
import { KUSTOMIZATION_FILES } from "../../manifests/kustomize/build.js";
import type { RepoTree } from "../../system/repo-tree.js";
import type { OwnerCatalog } from "./catalog.js";

/** An object that an owner has asked for: its kind without the group, and a text that its manifest holds. */
export interface Wanted {
  readonly kind: string;
  readonly hint: string;
}

const MAY_HOLD_OBJECTS = /\.(?:ya?ml|json|tpl)$|(?:^|\/)Kustomization$/;
const NAME_AFFIX = /\bname(Prefix|Suffix)["']?:\s*["']?([\w.-]+)/g;

/** What a kustomization adds to the names of its objects. */
interface Affix {
  readonly file: string;
  isIn(name: string): boolean;
}

/** Tells from the text of files what they may render, so that most need not be rendered. */
export class FileSearch {
  private readonly marked = new Map<string, boolean>();
  private readonly holders = new Map<string, readonly string[]>();
  private readonly declarers = new Map<string, readonly { file: string; text: string }[]>();
  private affixes: readonly Affix[] | undefined;

  constructor(
    private readonly tree: RepoTree,
    private readonly catalog: OwnerCatalog,
  ) {}

  /** The files that may hold an owner. */
  markedAmong(files: readonly string[]): string[] {
    return files.filter((file) => {
      const isMarked = this.marked.get(file) ?? this.catalog.isMarked(this.textOf(file));
      this.marked.set(file, isMarked);
      return isMarked;
    });
  }

  /** The files that may hold one of the objects, generate it, or give it its name. */
  filesWith(wanted: readonly Wanted[]): ReadonlySet<string> {
    return new Set(wanted.flatMap((one) => this.holdersOf(one)));
  }

  private holdersOf({ kind, hint }: Wanted): readonly string[] {
    const key = `${kind} ${hint}`;
    const known = this.holders.get(key);
    if (known) return known;
    this.affixes ??= this.tree.files.filter(isKustomization).flatMap((file) => affixesIn(file, this.textOf(file)));
    const stating = this.declarersOf(kind).filter(({ text }) => text.includes(hint));
    const naming = this.affixes.filter((affix) => affix.isIn(hint));
    const files = [...stating, ...naming].map(({ file }) => file);
    this.holders.set(key, files);
    return files;
  }

  private declarersOf(kind: string): readonly { file: string; text: string }[] {
    const known = this.declarers.get(kind);
    if (known) return known;
    const declares = new RegExp(String.raw`kind["']?:\s*["']?${kind}\b|\b${kind}Generator\b`, "i");
    const texts = this.tree.files.map((file) => ({ file, text: this.textOf(file) }));
    const declaring = texts.filter(({ text }) => declares.test(text));
    this.declarers.set(kind, declaring);
    return declaring;
  }

  /** Empty for a file that is no manifest or template, or is no text. Whoever needs that file will say so. */
  textOf(file: string): string {
    if (!MAY_HOLD_OBJECTS.test(file) || !this.tree.isFile(file)) return "";
    try {
      return this.tree.text(file);
    } catch {
      return "";
    }
  }
}

export function isKustomization(file: string): boolean {
  return KUSTOMIZATION_FILES.includes(posix.basename(file));
}

function affixesIn(file: string, text: string): Affix[] {
  return [...text.matchAll(NAME_AFFIX)].map(([, end, affix = ""]) => ({
    file,
    isIn: (name) => (end === "Prefix" ? name.startsWith(affix) : name.endsWith(affix)),
  }));
}

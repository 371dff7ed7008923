import type { RepoTree } from "../../system/repo-tree.js";
import type { OwnerCatalog } from "./catalog.js";

/** An object that an owner has asked for: its kind without the group, and a text that its manifest holds. */
export interface Wanted {
  readonly kind: string;
  readonly hint: string;
}

const MAY_HOLD_OBJECTS = /\.(?:ya?ml|json|tpl)$|(?:^|\/)Kustomization$/;

/** Tells from the text of files what they may render, so that most need not be rendered. */
export class FileSearch {
  private readonly marked = new Map<string, boolean>();
  private readonly holders = new Map<string, ReadonlySet<string>>();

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

  /** The files that may hold the object, or generate it. */
  filesWith({ kind, hint }: Wanted): ReadonlySet<string> {
    const key = `${kind} ${hint}`;
    const known = this.holders.get(key);
    if (known) return known;
    const declares = new RegExp(String.raw`kind["']?:\s*["']?${kind}\b|\b${kind}Generator\b`, "i");
    const holds = (text: string): boolean => text.includes(hint) && declares.test(text);
    const files = new Set(this.tree.files.filter((file) => holds(this.textOf(file))));
    this.holders.set(key, files);
    return files;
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

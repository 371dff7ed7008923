import { groupBy } from "../object/collections.js";
import type { Edit, Position } from "../object/edit.js";
import { dig, digList, type Json } from "../object/json.js";
import type { InputProblem, Manifest, ManifestInput } from "../object/manifest.js";
import { decodeText, encodeLike } from "../system/text-encoding.js";
import { documentsOf } from "../yaml/documents.js";
import type { Splice } from "../yaml/edit/splices.js";
import { parseDocument } from "./parse.js";

/** A document, and where it starts in the file. */
interface PlacedDocument {
  readonly start: number;
  readonly text: string;
  readonly value: Json;
}

export interface EditedText {
  readonly bytes: Uint8Array;
  readonly declined: ReadonlyMap<Edit, string>;
}

/** The manifests of one file, which can be edited where they stand. */
export class ManifestText implements ManifestInput {
  readonly manifests: Manifest[] = [];
  readonly problems: InputProblem[] = [];
  readonly warnings: string[] = [];
  private readonly text: string;
  private readonly documents = new Map<Manifest, PlacedDocument>();

  constructor(
    readonly name: string,
    readonly bytes: Uint8Array,
  ) {
    this.text = decodeText(bytes);
    let line = 1;
    let lineStart = 0;
    let end = 0;
    for (const document of documentsOf(this.text)) {
      for (; line < document.firstLine; line++) lineStart = this.text.indexOf("\n", lineStart) + 1;
      // JSON values may share a line.
      const start = Math.max(lineStart, end);
      end = start + document.text.length;
      const { manifests, problems, warnings = [] } = parseDocument(document, name);
      const placed = { start, text: document.text, value: "value" in document ? document.value : null };
      for (const manifest of manifests) {
        this.manifests.push(manifest);
        this.documents.set(manifest, placed);
      }
      for (const problem of problems) this.problems.push(problem);
      for (const warning of warnings) this.warnings.push(warning);
    }
  }

  /** The bytes with these edits, whose positions count from their manifest. Nothing else changes. */
  async edit(edits: ReadonlyMap<Edit, Manifest>): Promise<EditedText> {
    const declineAll = (reason: string): EditedText => ({
      bytes: this.bytes,
      declined: new Map([...edits.keys()].map((edit) => [edit, reason])),
    });
    if (!encodeLike(this.bytes, this.text).equals(this.bytes))
      return declineAll("the file is not valid UTF-8 or UTF-16");
    const { editDocument } = await import("../yaml/edit/edit-document.js");
    const { spliced } = await import("../yaml/edit/splices.js");
    const declined = new Map<Edit, string>();
    const splices: Splice[] = [];
    for (const [placed, group] of groupBy(edits, ([, manifest]) => this.documents.get(manifest) as PlacedDocument)) {
      const originals = new Map<Edit, Edit>();
      for (const [edit, manifest] of group) {
        const prefix = positionOf(manifest, placed.value) ?? [];
        originals.set({ ...edit, at: [...prefix, ...edit.at] }, edit);
      }
      const edited = editDocument(placed.text, placed.value, [...originals.keys()]);
      for (const [edit, reason] of edited.declined) declined.set(originals.get(edit) as Edit, reason);
      splices.push({ start: placed.start, end: placed.start + placed.text.length, insert: edited.text });
    }
    return { bytes: encodeLike(this.bytes, spliced(this.text, splices)), declined };
  }
}

/** Within a List. An item may be a copy that has gained its kind, but its metadata is the document's own. */
function positionOf(manifest: Manifest, value: Json): Position | undefined {
  if (dig(value, "metadata") === manifest.object.metadata) return [];
  for (const [index, item] of digList(value, "items").entries()) {
    const rest = positionOf(manifest, item);
    if (rest) return ["items", index, ...rest];
  }
  return undefined;
}

import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { asYaml } from "../../object/json-text.js";
import type { Manifest } from "../../object/manifest.js";
import type { RepoTree } from "../../system/repo-tree.js";

/** What a file of a scratch copy stands for. */
export type Origin =
  | { readonly type: "file"; readonly tree: RepoTree; readonly path: string }
  | { readonly type: "manifest"; readonly manifest: Manifest }
  /** Something that has no lines in the repository. `file` is the one that asks for it. */
  | { readonly type: "named"; readonly file: string };

/** All that one build may read. It stays in memory unless the build has to run. */
export class Scratch {
  readonly origins = new Map<string, Origin>();
  private readonly contents = new Map<string, string | Uint8Array>();

  put(path: string, content: string | Uint8Array, origin: Origin): string {
    this.contents.set(path, content);
    this.origins.set(path, origin);
    return path;
  }

  /** Puts a file that has no place in a repository, and gives its path. */
  add(content: string | Uint8Array, origin: Origin, name?: string): string {
    const place = `added/${this.contents.size}`;
    return this.put(name === undefined ? `${place}.yaml` : `${place}/${name}`, content, origin);
  }

  addManifest(manifest: Manifest): string {
    return this.add(asYaml(manifest.object), { type: "manifest", manifest });
  }

  digest(): string {
    const hash = createHash("sha256");
    for (const [path, content] of this.contents) {
      hash.update(`${path}\0${Buffer.byteLength(content)}\0`).update(content);
    }
    return hash.digest("hex");
  }

  writeTo(folder: string): void {
    for (const [path, content] of this.contents) {
      const file = join(folder, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }
}

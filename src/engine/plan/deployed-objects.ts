import { kindKey, refOf } from "../../object/identity.js";
import type { Manifest } from "../../object/manifest.js";

/** The objects that the rendered owners deploy, by cluster and kind. */
export class DeployedObjects {
  private readonly byKind = new Map<string, Map<string, Manifest>>();

  /** `namespace` is for a manifest that states none. */
  add(cluster: string, manifest: Manifest, namespace: string | undefined): void {
    const ref = refOf(manifest.object);
    const key = `${cluster}\0${kindKey(ref)}`;
    const objects = this.byKind.get(key) ?? new Map<string, Manifest>();
    objects.set(`${ref.namespace ?? namespace ?? ""}/${ref.name}`, manifest);
    this.byKind.set(key, objects);
  }

  /** An object whose namespace nothing states is applied by hand, to whichever namespace is asked for. */
  find(cluster: string, kind: string, namespace: string | undefined, name: string): Manifest | undefined {
    const objects = this.byKind.get(`${cluster}\0${kind}`);
    return objects?.get(`${namespace ?? ""}/${name}`) ?? objects?.get(`/${name}`);
  }

  list(cluster: string, kind: string): Manifest[] {
    return [...(this.byKind.get(`${cluster}\0${kind}`)?.values() ?? [])];
  }
}

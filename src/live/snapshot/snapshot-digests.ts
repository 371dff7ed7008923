import { objectKey, refOf } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import type { SecretDigests } from "../../object/live-source.js";
import { formatPath } from "../../object/path.js";
import { withheldPaths } from "../../report/withhold-secrets.js";
import { restoreManifest } from "./manifest-digests.js";
import type { SnapshotKey } from "./snapshot-key.js";

/** How a snapshot stores digests of the values that it leaves out. */
export interface Digesting {
  readonly key: SnapshotKey;
  /** What to keep of a Secret in which a tool records a release. Undefined for any other object. */
  digestRelease(record: JsonObject, key: SnapshotKey): JsonObject | undefined;
}

/** The content of a `digests` record. `stored` is what `withholdSecretValues` made of `object`. */
export function digestsOf(object: JsonObject, stored: JsonObject, { key, digestRelease }: Digesting): JsonObject {
  const values = withheldPaths(stored).map((path) => [
    formatPath(path),
    digestAt(object, path, digString(object, ...path) ?? "", key),
  ]);
  const release = digestRelease(object, key);
  return { values: Object.fromEntries(values), ...(release && { release }) };
}

/** `load` gives the content of an object's `digests` record. */
export function secretDigests(load: (live: JsonObject) => JsonObject | undefined, key: SnapshotKey): SecretDigests {
  return {
    of(live) {
      const digests = load(live);
      return {
        matches(path, value) {
          const stored = digString(digests, "values", formatPath(path));
          return stored === undefined ? undefined : stored === digestAt(live, path, value, key);
        },
        release: digests?.release,
        restore: (manifest, sources) => restoreManifest(manifest, sources, live, key),
      };
    },
  };
}

/** The place is part of the digest, so that a password that is used twice does not show. */
function digestAt(object: JsonObject, path: readonly string[], value: string, key: SnapshotKey): string {
  return key.digest("value", objectKey(refOf(object)), path, value).toString("base64");
}

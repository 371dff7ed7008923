import { decodeBuiltin } from "../apiserver/builtin/decode.js";
import { CRD_KIND } from "../object/identity.js";
import { dig, digList, digString, isObject, type JsonObject, withValue } from "../object/json.js";
import { builtinType } from "../schema/builtin/index.js";
import { typeFromCrd } from "../schema/from-crd.js";
import type { ResourceType } from "../schema/schema.js";

export interface CrdVersion {
  readonly name: string;
  /** Its position in `spec.versions`. */
  readonly index: number;
  readonly json: JsonObject;
  readonly served: boolean;
  readonly storage: boolean;
  readonly type: ResourceType;
}

export interface Crd {
  /** As it was read. */
  readonly manifest: JsonObject;
  /** With the server's defaults. */
  readonly json: JsonObject;
  readonly versions: readonly CrdVersion[];
  /** Known only for a CRD that was read from a cluster. */
  readonly storedVersions: readonly string[] | undefined;
  /** What its status lists. An export that was stripped of its uid shows that these are stored, but not that no other is. */
  readonly listedAsStored: readonly string[];
}

export function crdType(): ResourceType {
  return builtinType(CRD_KIND) as ResourceType;
}

/** A CRD as the server would store it. Its schemas stay as they are: they are large, and reading one ignores zero values. */
function decodeCrd(crd: JsonObject): JsonObject {
  const decoded = decodeBuiltin(withoutSchemas(crd), crdType()).object;
  const stated = digList(crd, "spec", "versions");
  const versions = digList(decoded, "spec", "versions").map((version, index) =>
    isObject(version) ? withValue(version, ["schema"], dig(stated[index], "schema")) : version,
  );
  return withValue(decoded, ["spec", "versions"], versions);
}

function withoutSchemas(crd: JsonObject): JsonObject {
  const versions = digList(crd, "spec", "versions");
  return withValue(
    crd,
    ["spec", "versions"],
    versions.map((one) => (isObject(one) ? withValue(one, ["schema"], undefined) : one)),
  );
}

export function readCrd(manifest: JsonObject): Crd {
  const json = decodeCrd(manifest);
  const versions = digList(json, "spec", "versions").flatMap((version, index) => {
    const name = digString(version, "name") ?? "";
    const type = typeFromCrd(json, `${digString(json, "spec", "group")}/${name}`);
    if (!type || !isObject(version)) return [];
    return { name, index, json: version, served: version.served === true, storage: version.storage === true, type };
  });
  const listedAsStored = digList(manifest, "status", "storedVersions").map(String);
  // Generators write a status into their files too, but only the server gives out a uid.
  const isComplete = listedAsStored.length > 0 && Boolean(digString(manifest, "metadata", "uid"));
  return { manifest, json, versions, storedVersions: isComplete ? listedAsStored : undefined, listedAsStored };
}

export function versionNamed({ versions }: Crd, name: string): CrdVersion | undefined {
  return versions.find((version) => version.name === name);
}

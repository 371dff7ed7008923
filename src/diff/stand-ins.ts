import { digObject, digString, type JsonDraft, type JsonObject, setKey, withValue } from "../object/json.js";
import type { SecretDigests } from "../object/live-source.js";
import { WITHHELD, withheldPaths } from "../report/withhold-secrets.js";

export interface FilledSecret {
  readonly object: JsonObject;
  /** Where the manifest's value was taken for the live one with no digest to confirm it. */
  readonly assumed: readonly (readonly string[])[];
}

/**
 * Fills in the values that a snapshot left out of a Secret, wherever the decoded manifest states one: with that value,
 * or with another where a digest shows that they differ.
 */
export function withStandIns(live: JsonObject, manifest: JsonObject, digests: SecretDigests | undefined): FilledSecret {
  const own = digests?.of(live);
  const assumed: string[][] = [];
  const maps = new Map<JsonObject | undefined, { parent: string[]; fields: JsonDraft }>();
  for (const path of withheldPaths(live)) {
    const stated = digString(manifest, ...path);
    if (stated === undefined) continue;
    const matches = own?.matches(path, stated);
    if (matches === undefined) assumed.push(path);
    const parent = path.slice(0, -1);
    const original = digObject(live, ...parent);
    const map = maps.get(original) ?? { parent, fields: { ...original } };
    maps.set(original, map);
    setKey(map.fields, path.at(-1) ?? "", matches === false ? otherThan(stated, path) : stated);
  }
  let object = live;
  for (const { parent, fields } of maps.values()) object = withValue(object, parent, fields);
  return { object, assumed };
}

function otherThan(stated: string, [field]: readonly string[]): string {
  const usual = field === "metadata" ? WITHHELD : btoa(WITHHELD);
  return stated === usual ? "" : usual;
}

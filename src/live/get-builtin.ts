import type { KindRef } from "../object/identity.js";
import type { JsonObject } from "../object/json.js";
import type { LiveSource, Lookup } from "../object/live-source.js";
import { builtinResource } from "../schema/builtin/index.js";

/** Objects of a built-in kind without a namespace, which take no discovery. */
export async function getBuiltin(
  kind: KindRef,
  names: readonly string[],
  source: Pick<LiveSource, "get">,
): Promise<Lookup<JsonObject>[]> {
  const resource = builtinResource(kind);
  const wanted = names.map((name) => ({ name }));
  return resource && wanted.length > 0 ? source.get(resource, wanted) : [];
}

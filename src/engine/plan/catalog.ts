import { type KindRef, kindKey, refOf } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import type { Discovery } from "../../tools/discovery.js";
import { TOOLS } from "../../tools/registry.js";
import type { Tool } from "../../tools/tool.js";

/** What every tool can discover. */
export interface OwnerCatalog {
  /** Undefined for a kind that deploys nothing. */
  of(kind: KindRef): { readonly tool: Tool; readonly discovery: Discovery } | undefined;
  /** Whether a text may hold an owner, or something that owners refer to by kind. */
  isMarked(text: string): boolean;
  /** Whether discovery may start from an object: an owner, or a setting of its tool. */
  mayBeRoot(object: JsonObject): boolean;
}

export async function loadCatalog(): Promise<OwnerCatalog> {
  const byKind = new Map<string, { tool: Tool; discovery: Discovery }>();
  const discoveries: Discovery[] = [];
  for (const tool of TOOLS) {
    const discovery = await tool.discovery?.();
    if (!discovery) continue;
    discoveries.push(discovery);
    for (const kind of discovery.ownerKinds) byKind.set(kind, { tool, discovery });
  }
  return {
    of: (kind) => byKind.get(kindKey(kind)),
    isMarked: (text) => discoveries.some(({ mark }) => mark.test(text)),
    mayBeRoot: (object) => byKind.has(kindKey(refOf(object))) || discoveries.some((one) => one.isSetting?.(object)),
  };
}

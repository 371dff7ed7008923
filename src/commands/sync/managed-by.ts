import { ownersOf } from "../../apiserver/merge/owners.js";
import type { JsonObject } from "../../object/json.js";
import { deployingManagerOf } from "../../tools/field-manager.js";
import { TOOLS, toolNamed, toolOfManager } from "../../tools/registry.js";
import type { SyncByController, Tool } from "../../tools/tool.js";
import type { Owner } from "../../tools/unit.js";

/** A tool that keeps an object, and beside which sync does not write. */
export interface ManagedBy {
  readonly tool: Tool;
  /** Its Application, Flux object or release, if that is known. */
  readonly name: string | undefined;
}

export function managedByOwner({ tool, name }: Owner): ManagedBy | undefined {
  return tool && managedByTool(toolNamed(tool), name);
}

export function managedByTool(tool: Tool, name: string | undefined): ManagedBy | undefined {
  return tool.sync && { tool, name };
}

/** By the live object alone, so that no flag can talk sync into being a second writer. */
export function managedByOf(live: JsonObject, manifest: JsonObject): ManagedBy | undefined {
  for (const tool of TOOLS) {
    const name = tool.ownerOf(live, false);
    if (name !== undefined) return { tool, name };
  }
  // A kubectl apply on top makes kubectl the deployer, but a controller has not let go of the object for that.
  const writers = ownersOf(live).flatMap(({ manager, subresource }) => (subresource ? [] : toolOfManager(manager)));
  const controller = writers.find((tool) => tool && byController(tool));
  const tool = controller ?? toolOfManager(deployingManagerOf(live, manifest)?.manager ?? "");
  return tool && managedByTool(tool, tool.ownerOf(live, true));
}

export function byController({ sync }: Tool): SyncByController | undefined {
  return sync && "controller" in sync ? sync : undefined;
}

import type { ToolName } from "../report/diff-report.js";
import { argocd } from "./argocd/tool.js";
import { flux } from "./flux/tool.js";
import { helm } from "./helm/tool.js";
import { kubectl } from "./kubectl/tool.js";
import { pulumi } from "./pulumi/tool.js";
import type { Tool } from "./tool.js";

/** A tool comes before any whose marks it also leaves: what Flux installs from a chart has Helm's marks too. */
export const TOOLS: readonly Tool[] = [flux, argocd, helm, pulumi, kubectl];

export function toolNamed(name: ToolName): Tool {
  return TOOLS.find((tool) => tool.name === name) ?? kubectl;
}

/** Undefined for a field manager that is no tool's. */
export function toolOfManager(manager: string): Tool | undefined {
  return TOOLS.find(({ fieldManager }) => fieldManager.names.test(manager));
}

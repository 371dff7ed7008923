import { execFileSync } from "node:child_process";
import { flagsPage } from "./flags.js";
import { rulesPage } from "./rules.js";

function formatted(markdown: string): string {
  return execFileSync("npx", ["biome", "format", "--stdin-file-path=page.md"], { input: markdown, encoding: "utf8" });
}

/** The text of each generated page, by its path. */
export function generatedPages(): Record<string, string> {
  return {
    "docs/reference/flags.md": formatted(flagsPage()),
    "docs/reference/rules.md": formatted(rulesPage()),
  };
}

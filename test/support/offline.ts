import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diff } from "../../src/commands/diff.js";
import { parseJson, stringifyJson } from "../../src/object/json-text.js";

/** Diffs manifests, as YAML text or as objects, against a plain list of live objects, or the text of a snapshot. */
export async function diffAgainst(live, manifests, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kubedelta-test-"));
  try {
    const text = typeof live === "string" ? live : stringifyJson({ apiVersion: "v1", kind: "List", items: live });
    writeFileSync(join(folder, "live.json"), text);
    if (typeof manifests === "string") writeFileSync(join(folder, "app.yaml"), manifests);
    const input = typeof manifests === "string" ? { files: [join(folder, "app.yaml")] } : { objects: manifests };
    return await diff({ ...input, live: join(folder, "live.json"), ...options });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function parseLines(text: string) {
  return text.trimEnd().split("\n").map(parseJson);
}

/** Applies that were made on a real 1.34.3 server: the state before, the manifest, and what was stored or refused. */
export const SCENARIOS = parseLines(readFileSync(new URL("../recorded/scenarios.jsonl", import.meta.url), "utf8"));

export function scenario(name: string) {
  const found = SCENARIOS.find((candidate) => candidate.name === name);
  if (!found) throw new Error(`no scenario is named ${name}`);
  return structuredClone(found);
}

/** The report's last entry for a scenario, with no flags but those given. */
export async function entryOf(name: string, options = {}) {
  const { live, desired } = scenario(name);
  return (await diffAgainst(live, desired, options)).resources.at(-1);
}

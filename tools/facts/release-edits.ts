import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Edit, Position } from "../../src/object/edit.js";
import { isObject, type Json, jsonEqual } from "../../src/object/json.js";

/** Each table, and the file with its edits for earlier releases. */
const TABLES = [
  ["src/schema/builtin/facts.generated.json", "src/schema/builtin/earlier.generated.json"],
  ["src/apiserver/kinds/write-facts.generated.json", "src/apiserver/kinds/earlier.generated.json"],
] as const;

const read = (path: string) => JSON.parse(readFileSync(path, "utf8"));

/** `copy` is a copy of the project in which the tables were made from an earlier release. */
export function recordEarlierRelease(copy: string): void {
  for (const [table, output] of TABLES) {
    const earlier = read(join(copy, table));
    const releases = {
      ...(existsSync(output) && read(output)),
      [earlier.kubernetes]: editsBetween(read(table), earlier, []),
    };
    const blocks = Object.entries<Edit[]>(releases)
      .sort()
      .map(([release, edits]) => `"${release}":[\n${edits.map((edit) => ` ${JSON.stringify(edit)}`).join(",\n")}]`);
    writeFileSync(output, `{${blocks.join(",\n")}}\n`);
  }
}

function editsBetween(from: Json | undefined, to: Json | undefined, at: Position): Edit[] {
  // A kind or type that the earlier release lacks does no harm: its server never serves it, and no field leads to it.
  if (jsonEqual(from, to) || (to === undefined && at.length === 2 && at[0] !== "podSpec")) return [];
  if (!isObject(from) || !isObject(to)) return [{ at, value: to }];
  return [...new Set([...Object.keys(from), ...Object.keys(to)])].flatMap((key) =>
    editsBetween(from[key], to[key], [...at, key]),
  );
}

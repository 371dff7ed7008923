import { kindRowOf, typeRowsOf } from "../../src/schema/builtin/openapi-rows.js";
import type { FactsTable, KindRow, Row } from "../../src/schema/builtin/table.js";
import type { ControlPlane } from "../../test/support/control-plane.js";

/** The table as far as OpenAPI gives it: every stored kind, and the types that they use, with no facts yet. */
export async function readOpenApi(plane: ControlPlane): Promise<FactsTable> {
  const get = async (path: string) => {
    const { status, body } = await plane.request("GET", path);
    if (status !== 200) throw new Error(`GET ${path} answered ${status}`);
    return body;
  };
  const { groups } = await get("/apis");
  const apiVersions = ["v1", ...groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion))];
  const kinds: Record<string, KindRow> = {};
  const types: Record<string, Row> = {};
  // A beta version that an earlier release still serves is typed from OpenAPI when it is met.
  for (const apiVersion of apiVersions.filter((name) => !/alpha|beta/.test(name))) {
    const document = await get(`/openapi/v3${groupPath(apiVersion)}`);
    const rows = typeRowsOf(document);
    const collect = (row?: Row) => {
      if (!row) return;
      if (row.ref && !types[row.ref]) {
        types[row.ref] = rows[row.ref];
        collect(rows[row.ref]);
      }
      for (const child of [row.items, row.values, ...Object.values(row.fields ?? {})]) collect(child);
    };
    for (const { kind } of (await get(groupPath(apiVersion))).resources) {
      const row = kindRowOf(document, { apiVersion, kind });
      if (row) kinds[`${apiVersion}/${kind}`] = row;
      collect(row);
    }
  }
  const { major, minor } = await get("/version");
  const kubernetes = `${major}.${Number.parseInt(minor, 10)}`;
  return { formatVersion: 1, kubernetes, kinds: sorted(kinds), types: sorted(types) };
}

export function groupPath(apiVersion: string): string {
  return apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
}

function sorted<T>(record: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}

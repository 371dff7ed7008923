import { writeFileSync } from "node:fs";
import { startControlPlane } from "../../test/support/control-plane.js";
import { formatTable } from "./format.js";
import { readOpenApi } from "./openapi.js";

const plane = await startControlPlane();
try {
  const table = await readOpenApi(plane);
  writeFileSync(new URL("../../src/schema/builtin/facts.generated.json", import.meta.url), formatTable(table));
} finally {
  await plane.stop();
}

import { writeFileSync } from "node:fs";
import { buildType, schemaBuilder } from "../../src/schema/builtin/build.js";
import { kindOfKey } from "../../src/schema/builtin/table.js";
import { type ControlPlane, startControlPlane } from "../../test/support/control-plane.js";
import { formatList, formatTable } from "./format.js";
import { readOpenApi } from "./openapi.js";
import { probeKinds } from "./probe.js";
import { RECORDER_FLAGS, startRecorder } from "./recorder.js";
import { tabulate } from "./tabulate.js";

async function generateDecodeFacts(plane: ControlPlane): Promise<void> {
  const table = await readOpenApi(plane);
  const build = schemaBuilder((name) => table.types[name]);
  const types = Object.entries(table.kinds).map(([key, row]) => buildType(kindOfKey(key), row, build));
  const recorder = await startRecorder(plane);
  const { sites, dependents } = await probeKinds(recorder, types).finally(recorder.stop);
  write("src/schema/builtin/facts.generated.json", formatTable(tabulate(table, sites)));
  write("test/apiserver/builtin/dependent-defaults.generated.json", formatList(dependents));
  console.log(`Kubernetes ${table.kubernetes}: ${types.length} kinds, ${sites.length} structs probed`);
}

function write(path: string, text: string): void {
  writeFileSync(new URL(`../../${path}`, import.meta.url), text);
}

async function withPlane(flags: string[], generate: (plane: ControlPlane) => Promise<void>): Promise<void> {
  const plane = await startControlPlane({ flags });
  await generate(plane).finally(plane.stop);
}

await withPlane(RECORDER_FLAGS, generateDecodeFacts);
// Loaded only now, since it reads the table that has just been written.
const { generateWriteFacts } = await import("./writes/main.js");
await withPlane([], generateWriteFacts);

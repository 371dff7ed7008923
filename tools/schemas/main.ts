// Writes the files in schemas/. A test fails when one is out of date.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { configJsonSchema, reportSchema } from "./generate.js";

writeFileSync("schemas/report.schema.json", JSON.stringify(reportSchema(), null, 2));
writeFileSync("schemas/kubedelta.schema.json", JSON.stringify(configJsonSchema(), null, 2));
execFileSync("npx", ["biome", "format", "--write", "schemas"], { stdio: "inherit" });

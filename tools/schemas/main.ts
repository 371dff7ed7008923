// Writes schemas/report.schema.json. A test fails when it is out of date.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { reportSchema } from "./generate.js";

const FILE = "schemas/report.schema.json";
writeFileSync(FILE, JSON.stringify(reportSchema(), null, 2));
execFileSync("npx", ["biome", "format", "--write", FILE], { stdio: "inherit" });

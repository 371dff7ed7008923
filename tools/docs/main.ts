// Writes the pages of flags and rules. A test fails when one is out of date.
import { writeFileSync } from "node:fs";
import { generatedPages } from "./generate.js";

for (const [path, text] of Object.entries(generatedPages())) writeFileSync(path, text);

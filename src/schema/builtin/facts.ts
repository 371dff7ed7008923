import generated from "./facts.generated.json" with { type: "json" };
import type { FactsTable } from "./table.js";

/** Written by `npm run facts`. */
export const FACTS = generated as unknown as FactsTable;

import { digList, digString, type Json, jsonEqual } from "../../../object/json.js";
import { type Claim, type Pair, quote } from "../../claim.js";
import type { CrdVersion } from "../../decode-crd.js";

const COLUMNS = "additionalPrinterColumns";

/** Scripts read the table that `kubectl get` prints. */
export function* printerColumns({ before, after }: Pair<CrdVersion>): Iterable<Claim> {
  const was = columnsOf(before);
  const now = columnsOf(after);
  for (const [name, column] of was) {
    const claim = { before: column, after: now.get(name), source: [COLUMNS] };
    if (claim.after === undefined) {
      yield { ...claim, rule: "printer-column-removed", message: `the column ${quote(name)} is removed` };
    } else if (!jsonEqual(column, claim.after)) {
      const from = digString(column, "jsonPath");
      const to = digString(claim.after, "jsonPath");
      const change = from === to ? "changes" : `shows ${to}, not ${from}`;
      yield { ...claim, rule: "printer-column-changed", message: `the column ${quote(name)} ${change}` };
    }
  }
  for (const [name, column] of now) {
    if (!was.has(name))
      yield { rule: "printer-column-added", message: `the column ${quote(name)} is new`, after: column };
  }
  const order = {
    before: [...was.keys()].filter((name) => now.has(name)),
    after: [...now.keys()].filter((name) => was.has(name)),
  };
  if (!jsonEqual(order.before, order.after)) {
    yield { rule: "printer-column-changed", message: "the columns are reordered", source: [COLUMNS], ...order };
  }
}

/** The server lets two columns share a name. */
function columnsOf({ json }: CrdVersion): Map<string, Json> {
  const columns = new Map<string, Json>();
  for (const column of digList(json, COLUMNS)) {
    let name = digString(column, "name") ?? "";
    while (columns.has(name)) name += " (again)";
    columns.set(name, column);
  }
  return columns;
}

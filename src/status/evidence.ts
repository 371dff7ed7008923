import { bareRef } from "../object/identity.js";
import { digList, digObject, digString, type Json } from "../object/json.js";
import { followPath, formatPath, type Path } from "../object/path.js";
import type { Evidence } from "../report/status-report.js";
import type { FieldRef } from "./rule.js";

/** A value, and who wrote it when, as far as managedFields tell. */
export function evidenceOf({ item, path }: FieldRef): Evidence {
  const { value } = followPath(item.object, path);
  const [writer] = digList(item.object, "metadata", "managedFields")
    .filter((entry) => value !== undefined && owns(entry, path))
    .sort((a, b) => (digString(b, "time") ?? "").localeCompare(digString(a, "time") ?? ""));
  const manager = digString(writer, "manager");
  const time = digString(writer, "time");
  return {
    ...bareRef(item),
    path: formatPath(path),
    ...(value !== undefined && { value }),
    ...(manager && { manager }),
    ...(time && { time }),
  };
}

/** managedFields do not name list items by index, so the owner of anything in that list is taken for the writer. */
function owns(entry: Json, path: Path): boolean {
  const end = path.findIndex((step) => typeof step === "number");
  const tokens = path
    .slice(0, end < 0 ? undefined : end)
    .map((step) => (typeof step === "string" ? `f:${step}` : `k:${JSON.stringify(step)}`));
  return digObject(entry, "fieldsV1", ...tokens) !== undefined;
}

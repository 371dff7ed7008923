import { type Schema, Validator } from "@cfworker/json-schema";
import REPORT_SCHEMA from "../../../schemas/report.schema.json" with { type: "json" };
import { KubedeltaError } from "../../object/errors.js";
import { dig, digString, type Json } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import { isTooDeep, MAX_DEPTH, tooDeep } from "../../object/limits.js";
import { noteParse, noteWork } from "../../object/workload.js";
import { joinShards, type SavedReport } from "../../report/join-shards.js";
import type { Report } from "../../report/report.js";
import { whyUnreadable } from "../../system/file-errors.js";
import { readBytes, readStandardInput } from "../../system/read-bytes.js";
import { decodeText } from "../../system/text-encoding.js";

const SCHEMA_VERSION = 1;
/** The levels of a report around the objects in it. */
const OWN_DEPTH = 20;
const DEFINITIONS = new Map([
  ["plan", "PlanReport"],
  ["diff", "DiffReport"],
  ["upgrade", "UpgradeReport"],
  ["status", "StatusReport"],
  ["lint", "LintReport"],
]);

/** One saved report, or the plan whose shards the files hold. */
export async function readSavedReports([first, ...others]: readonly [string, ...string[]]): Promise<Report> {
  const saved: [SavedReport, ...SavedReport[]] = [{ name: nameOf(first), report: await readSavedReport(first) }];
  for (const file of others) saved.push({ name: nameOf(file), report: await readSavedReport(file) });
  return joinShards(saved);
}

function nameOf(file: string): string {
  return file === "-" ? "<stdin>" : file;
}

/** A report that `-o json` wrote. @throws KubedeltaError when it is none, since a damaged one could read as "no finding". */
export async function readSavedReport(file: string): Promise<Report> {
  const name = nameOf(file);
  let text: string;
  try {
    text = decodeText(file === "-" ? await readStandardInput() : readBytes(file));
  } catch (error) {
    throw new KubedeltaError(`cannot read ${name}: ${whyUnreadable(error)}`);
  }
  const value = parse(text, name);
  if (isTooDeep(value, MAX_DEPTH + OWN_DEPTH)) throw new KubedeltaError(tooDeep(name));
  const version = dig(value, "schemaVersion");
  if (typeof version === "number" && version > SCHEMA_VERSION) {
    throw new KubedeltaError(
      `${name} has schemaVersion ${version}, and this kubedelta reads ${SCHEMA_VERSION}: upgrade it`,
    );
  }
  const definition = DEFINITIONS.get(digString(value, "command") ?? "");
  if (!definition)
    throw new KubedeltaError(`${name} is not a report that plan, diff, upgrade, status or lint wrote with -o json`);
  const schema = { definitions: REPORT_SCHEMA.definitions, $ref: `#/definitions/${definition}` };
  const validator = new Validator(structuredClone(schema) as Schema, "7");
  const innermost = validator.validate(value).errors.at(-1);
  if (innermost) {
    const place = decodeURI(innermost.instanceLocation).slice(1) || "its top";
    throw new KubedeltaError(`${name} is damaged at ${place}: ${innermost.error}`);
  }
  // The validator takes no bigint, so the exact integers are read last.
  return parseJson(text) as unknown as Report;
}

function parse(text: string, name: string): Json {
  noteParse(text);
  if (text.trim() === "") throw new KubedeltaError(`${name} is empty: did the command that wrote it fail?`);
  try {
    const value: Json = JSON.parse(text);
    noteWork(text.length);
    return value;
  } catch (error) {
    const position = /position (\d+)/.exec(String(error))?.[1] ?? text.length;
    const line = text.slice(0, Number(position)).split("\n").length;
    throw new KubedeltaError(`${name}:${line}: the report is cut off, or is not JSON. Save it with -o json`);
  }
}

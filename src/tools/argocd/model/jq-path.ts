// Matches Argo CD's `jqNormalizerPatch.Apply`, which runs `del(EXPRESSION)`. We ask jq for the paths that this deletes.
import { describeRef, refOf } from "../../../object/identity.js";
import { dig, isList, isObject, type Json, type JsonObject } from "../../../object/json.js";
import { parseJson, stringifyJson } from "../../../object/json-text.js";
import type { Picker, Place } from "../../common/model/places.js";

/** Runs a jq program on JSON text. */
export type Jq = (program: string, input: string) => JqResult;

export type JqResult =
  | { readonly exitCode: number; readonly stdout: string; readonly stderr: string }
  /** Why jq did not finish, as a clause. */
  | { readonly aborted: string };

/** Argo CD gives an expression no environment variables. */
const EMPTY_ENVIRONMENT = "def env: {}; {} as $ENV";

/**
 * The places that an expression names. It names none in an object on which it fails, and `onFailure` is told why.
 * @throws SyntaxError if jq cannot compile it.
 */
export function jqPicker(expression: string, jq: Jq, onFailure: (reason: string) => void): Picker {
  const program = `${EMPTY_ENVIRONMENT} | [path(${expression})]`;
  checkCompiles(program, jq);
  const known = new WeakMap<JsonObject, readonly Place[]>();
  let isAborted = false;

  function evaluate(object: JsonObject): readonly Place[] {
    const result = jq(program, stringifyJson(object));
    if ("aborted" in result) {
      isAborted = true;
      onFailure(result.aborted);
      return [];
    }
    const paths = result.exitCode === 0 ? parsePaths(result.stdout) : undefined;
    // jq's own message is left out: it quotes values, which may be a Secret's.
    if (!paths) onFailure(`it fails on ${describeRef(refOf(object))}`);
    return paths?.flatMap((path) => placesAt(object, path, [])) ?? [];
  }

  return (object) => {
    // Trying again would cost the whole time limit for each object.
    if (isAborted) return [];
    const places = known.get(object) ?? evaluate(object);
    known.set(object, places);
    return places;
  };
}

/** Without input, jq compiles a program and does not run it. */
function checkCompiles(program: string, jq: Jq): void {
  const result = jq(program, "");
  if ("aborted" in result) throw new SyntaxError(result.aborted);
  if (result.exitCode === 0) return;
  const [firstLine = ""] = result.stderr.split("\n");
  throw new SyntaxError(firstLine.replace(/^jq: error: | at <top-level>.*/g, ""));
}

/** An expression can halt jq, or close our bracket, and then the output is no list of paths. */
function parsePaths(output: string): (readonly Json[])[] | undefined {
  try {
    const paths = parseJson(output);
    return isList(paths) && paths.every(isList) ? [...paths] : undefined;
  } catch {
    return undefined;
  }
}

function placesAt(value: Json | undefined, path: readonly Json[], at: Place): Place[] {
  const [step, ...rest] = path;
  if (step === undefined) return [at];
  if (typeof step === "string") return placesAt(dig(value, step), rest, [...at, step]);
  return isList(value) ? placesInList(value, [...value.keys()], path, at) : [];
}

/** jq leaves negative indexes and slices in a path. `indexes` are those that the slices so far have left. */
function placesInList(list: readonly Json[], indexes: readonly number[], path: readonly Json[], at: Place): Place[] {
  const [step, ...rest] = path;
  if (step === undefined) return indexes.map((index) => [...at, index]);
  if (isObject(step)) {
    const slice = indexes.slice(Number(step.start ?? 0), Number(step.end ?? indexes.length));
    return placesInList(list, slice, rest, at);
  }
  const index = typeof step === "number" ? indexes.at(step) : undefined;
  return index === undefined ? [] : placesAt(list[index], rest, [...at, index]);
}

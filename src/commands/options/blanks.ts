import { KubedeltaError } from "../../object/errors.js";

/** kubectl or Helm reads an empty value of these as none, so that a script can pass a variable that is not set. */
const EMPTY_MEANS_NONE = new Set([
  "namespace",
  "context",
  "kubeconfig",
  "as",
  "selector",
  "chartVersion",
  "set",
  "setString",
]);

/** What becomes of one value of an option, or of the flag of that name. */
export function treatmentOf(option: string, value: string): "keep" | "drop" | "refuse" {
  if (value.trim() !== "") return "keep";
  if (value === "" && EMPTY_MEANS_NONE.has(option)) return "drop";
  // To kubectl, spaces are a selector that fits everything.
  return option === "selector" ? "keep" : "refuse";
}

/**
 * The options without the empty values that mean none.
 * @throws KubedeltaError for any other blank value.
 */
export function withoutBlanks<Options extends object>(options: Options, prefix = ""): Options {
  const entries = Object.entries(options).map(([name, value]) => [name, checkedValue(name, value, prefix)]);
  return Object.fromEntries(entries);
}

function checkedValue(name: string, value: unknown, prefix: string): unknown {
  const place = prefix + name;
  if (Array.isArray(value)) return value.filter((item, index) => isKept(name, item, `${place}[${index}]`));
  if (isOptionGroup(value)) return withoutBlanks(value, `${place}.`);
  return value !== null && isKept(name, value, place) ? value : undefined;
}

function isKept(name: string, value: unknown, place: string): boolean {
  const treatment = typeof value === "string" ? treatmentOf(name, value) : "keep";
  if (treatment === "refuse") throw new KubedeltaError(`the option ${place} is blank`);
  return treatment === "keep";
}

/** Such as `repository`, but not an AbortSignal. */
function isOptionGroup(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

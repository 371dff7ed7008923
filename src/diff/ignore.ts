import type { IgnoreRule } from "../apply/rollout.js";
import { isObject, jsonEqual } from "../object/json.js";
import { followPath, type Path } from "../object/path.js";
import { namesKind } from "./kind-names.js";

/** An ignore rule of `kubedelta.yaml`. A change is ignored when it fits every field that is given. */
export interface IgnoreSpec {
  readonly kind?: string | undefined;
  /** These three take `*` for any run of characters. */
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly manager?: string | undefined;
  /** The change lies at or below it. */
  readonly path?: Path | undefined;
  readonly reason: string;
  /** As `kubedelta.yaml:7`: where the path is stated, or else the rule. */
  readonly place: string;
}

export interface ConfiguredIgnoreRule extends IgnoreRule, IgnoreSpec {}

export function ignoreRuleOf(spec: IgnoreSpec): ConfiguredIgnoreRule {
  const { kind, namespace, name, manager, path } = spec;
  return {
    ...spec,
    ignores: (change) =>
      fitsGlob(change.ref.name, name) &&
      fitsGlob(change.ref.namespace ?? "", namespace) &&
      (kind === undefined || namesKind(kind, change.ref)) &&
      (manager === undefined || change.managers.some((one) => fitsGlob(one, manager))) &&
      (path === undefined ||
        (path.length <= change.path.length && path.every((_, depth) => coversStep(path, change, depth)))),
  };
}

function fitsGlob(text: string, glob: string | undefined): boolean {
  if (glob === undefined) return true;
  if (!glob.includes("*")) return text === glob;
  const [first = "", ...rest] = glob.split("*");
  const last = rest.pop() ?? "";
  if (!text.startsWith(first)) return false;
  const end = rest.reduce(
    (from, part) => (from < 0 || !text.includes(part, from) ? -1 : text.indexOf(part, from) + part.length),
    first.length,
  );
  return end >= 0 && text.length - last.length >= end && text.endsWith(last);
}

/** A rule may name a list item by its index or by any of its fields, however the change names it. */
function coversStep(
  pattern: Path,
  { path, live, predicted }: Parameters<IgnoreRule["ignores"]>[0],
  depth: number,
): boolean {
  const wanted = pattern[depth];
  const actual = path[depth];
  if (jsonEqual(wanted, actual) || typeof wanted === "string") return jsonEqual(wanted, actual);
  return [live, predicted].some((object) => {
    const { walked, value } = followPath(object, path.slice(0, depth + 1));
    if (typeof wanted === "number") return walked[depth] === wanted;
    return Object.entries(wanted ?? {}).every(([key, field]) => isObject(value) && jsonEqual(value[key], field));
  });
}

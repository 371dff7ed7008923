// Helm and Argo CD share Go's templates and Sprig. This rewrites a template of Argo CD where the two differ.
import { KubedeltaError } from "../../../object/errors.js";
import { dig, type JsonObject } from "../../../object/json.js";
import { isStringMap } from "./parameters.js";

/** Go's option `missingkey`. Helm always has `zero`. */
export type MissingKey = "invalid" | "zero" | "error";

const STRING = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\x60[^\x60]*\x60`;
const COMMENT = String.raw`/\*.*?\*/`;
const ACTION = new RegExp(String.raw`\{\{(-\s)?(${COMMENT}|(?:${STRING}|[^"'\x60])*?)(\s-)?\}\}`, "gs");
const TOKEN = new RegExp(String.raw`${COMMENT}|${STRING}|\)[\p{L}\d_.]*|[\p{L}\d_.$]+|\s+|.`, "gsu");
const FIELDS = /^(\$[\p{L}\d_]*)?((?:\.[\p{L}_][\p{L}\d_]*)+)$/u;
/** Such as `$version.Compare`, which may take arguments. */
const METHOD = /^\$\w+\.[A-Z]\w*$/;

const ONLY_IN_HELM = new Set([
  "fromJsonArray",
  "fromToml",
  "getHostByName",
  "include",
  "lookup",
  "mustToToml",
  "mustToYaml",
  "required",
  "toToml",
  "toYamlPretty",
  "tpl",
]);

/** Argo CD's `SanitizeName` and `SlugifyName`. The second is given the list of its arguments. */
export const ARGOCD_FUNCTIONS = `
{{- define "argocd.normalize" -}}
  {{- $allowed := regexReplaceAll "[^-a-z0-9.]" (lower .) "-" -}}
  {{- $allowed | trunc 253 | trimAll "-." -}}
{{- end -}}

{{- define "argocd.slugify" -}}
  {{- $limit := 50 -}}
  {{- $keepsWords := true -}}
  {{- if gt (len .) 1 }}{{ $limit = index . 0 }}{{ end -}}
  {{- if gt (len .) 2 }}{{ $keepsWords = index . 1 }}{{ end -}}
  {{- $slug := include "argocd.normalize" (last .) -}}
  {{- if not $keepsWords }}{{ $slug = trunc $limit $slug }}{{ end -}}
  {{- $slug = regexReplaceAll "[-.]+" $slug "-" | trimAll "-" -}}
  {{- if and (gt $limit 0) (gt (len $slug) $limit) -}}
    {{- $words := regexReplaceAll "-[^-]*$" (trunc (int (add1 $limit)) $slug) "" -}}
    {{- $slug = trunc $limit $words -}}
  {{- end -}}
  {{- $slug -}}
{{- end -}}
`;

/** A template that gives in Helm what `text` gives in Argo CD for these parameters. */
export function inHelmDialect(text: string, parameters: JsonObject, missingKey: MissingKey): string {
  return text.replace(ACTION, (_action, trimsBefore = "", body: string, trimsAfter = "") => {
    const tokens = body.match(TOKEN) ?? [];
    const rewritten = tokens.map((token, index) => {
      // The operand follows a space.
      const isStringLookup = token === "index" && isStringMap(parameterAt(tokens[index + 2], parameters));
      return isStringLookup ? "get" : rewriteToken(token, missingKey);
    });
    return `{{${trimsBefore}${withSlugify(rewritten).join("")}${trimsAfter}}}`;
  });
}

/** The keys of the first field that a template reads from the parameters. */
export function firstFieldOf(text: string): string[] {
  const tokens = [...text.matchAll(ACTION)].flatMap(([, , body = ""]) => body.match(TOKEN) ?? []);
  const field = tokens.find((token) => token.startsWith(".") && FIELDS.test(token));
  return field?.split(".").slice(1) ?? [];
}

function parameterAt(token: string | undefined, parameters: JsonObject) {
  const [, variable = "$", fields] = FIELDS.exec(token ?? "") ?? [];
  return variable === "$" && fields ? dig(parameters, ...fields.split(".").slice(1)) : undefined;
}

function rewriteToken(token: string, missingKey: MissingKey): string {
  if (ONLY_IN_HELM.has(token)) throw new KubedeltaError(`Argo CD's templates have no function ${token}`);
  if (token === "normalize") return 'include "argocd.normalize"';
  const [, variable = "", fields] = FIELDS.exec(token) ?? [];
  if (fields === undefined || missingKey === "zero" || METHOD.test(token)) return token;
  const keys = fields.split(".").slice(1);
  return missingKey === "error" ? strictFields(variable, keys) : lenientFields(variable, keys);
}

/** A field of a missing value is no error once that value is in parentheses. */
function lenientFields(variable: string, [first, ...rest]: readonly string[]): string {
  return rest.reduce((receiver, key) => `(${receiver}).${key}`, `${variable}.${first}`);
}

function strictFields(variable: string, keys: readonly string[]): string {
  const checks = keys.map((key, index) => {
    const receiver = [variable, ...keys.slice(0, index)].join(".") || ".";
    const isNoMap = `(not (typeIs "map[string]interface {}" ${receiver}))`;
    return `(or ${isNoMap} (hasKey ${receiver} "${key}") (fail "map has no entry for key ${key}"))`;
  });
  return `(and ${checks.join(" ")} ${variable}.${keys.join(".")})`;
}

/** A named template takes one argument, so `slugify A B` becomes `list A B | include "argocd.slugify"`. */
function withSlugify(tokens: readonly string[]): readonly string[] {
  const start = tokens.indexOf("slugify");
  if (start < 0) return tokens;
  const end = endOfCommand(tokens, start);
  const call = ["list", ...tokens.slice(start + 1, end), " ", "|", ' include "argocd.slugify" '];
  return withSlugify([...tokens.slice(0, start), ...call, ...tokens.slice(end)]);
}

function endOfCommand(tokens: readonly string[], start: number): number {
  let depth = 0;
  for (let index = start; index < tokens.length; index++) {
    const token = tokens[index] ?? "";
    if (token === "(") depth++;
    if (token.startsWith(")")) depth--;
    if (depth < 0 || (depth === 0 && token === "|")) return index;
  }
  return tokens.length;
}

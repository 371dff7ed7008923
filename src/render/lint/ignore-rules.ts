import { groupBy } from "../../object/collections.js";
import { groupOf, objectKey, versionOf } from "../../object/identity.js";
import type { Json, JsonObject } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import { parsePath } from "../../object/path.js";
import type { LintFinding, LintReport } from "../../report/lint-report.js";
import { yamlLines } from "../text/yaml-text.js";

/** `spec.ignoreDifferences` of an Argo CD Application. */
export function renderArgoCdRules(report: LintReport): string {
  const ignoreDifferences = phantomsByObject(report).map((findings): JsonObject => {
    const [{ apiVersion, kind, namespace, name }] = findings;
    const group = groupOf(apiVersion);
    const pointers = distinct(findings.flatMap(({ path, pointer }) => (jqPath(path) ? [] : pointer)));
    const expressions = distinct(findings.flatMap(({ path }) => jqPath(path) ?? []));
    return {
      ...(group && { group }),
      kind,
      name,
      ...(namespace && { namespace }),
      ...(pointers.length > 0 && { jsonPointers: pointers }),
      ...(expressions.length > 0 && { jqPathExpressions: expressions }),
    };
  });
  return fragment("Merge this into the Application.", { spec: { ignoreDifferences } });
}

/** `spec.ignore` of a Flux Kustomization, whose targets are regular expressions. */
export function renderFluxRules(report: LintReport): string {
  const ignore = phantomsByObject(report).map((findings): JsonObject => {
    const [{ apiVersion, kind, namespace, name }] = findings;
    const fields = Object.entries({
      group: groupOf(apiVersion),
      version: versionOf(apiVersion),
      kind,
      name,
      namespace,
    });
    const target = fields.flatMap(([key, text]) => (text ? [[key, escapeRegExp(text)]] : []));
    return { paths: distinct(findings.map(({ pointer }) => pointer)), target: Object.fromEntries(target) };
  });
  const advice = "Merge this into the Kustomization. A HelmRelease takes the same list as spec.driftDetection.ignore.";
  return fragment(advice, { spec: { ignore } });
}

/** An error is a real difference, which no rule should hide. */
function phantomsByObject({ findings }: LintReport): [LintFinding, ...LintFinding[]][] {
  const phantoms = findings.filter(({ severity }) => severity === "warning");
  return [...groupBy(phantoms, objectKey).values()];
}

/** Finds list items by their key, which holds when others insert items. Undefined where a pointer does as well. */
function jqPath(text: string): string | undefined {
  const path = parsePath(text);
  const keys = path.filter((step) => typeof step === "object");
  // One of several key fields may be a default that the manifest does not state.
  if (keys.length === 0 || keys.some((key) => Object.keys(key).length !== 1)) return undefined;
  const steps = path.map((step, index) => {
    if (typeof step === "number") return `[${step}]`;
    if (typeof step === "string") return jqField(step, index === 0);
    const [name, value] = Object.entries(step)[0] ?? [""];
    return `[]? | select(${jqField(name, true)} == ${stringifyJson(value)})`;
  });
  return steps.join("");
}

/** At the start of an expression, jq reads a bracket without a dot as an array. */
function jqField(name: string, startsExpression: boolean): string {
  if (/^[A-Za-z_]\w*$/.test(name)) return `.${name}`;
  const subscript = `[${JSON.stringify(name)}]`;
  return startsExpression ? `.${subscript}` : subscript;
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&");
}

function distinct(texts: readonly string[]): string[] {
  return [...new Set(texts)];
}

function fragment(comment: string, value: Json): string {
  return `# ${comment}\n${yamlLines(value).join("\n")}\n`;
}

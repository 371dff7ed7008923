import { KubedeltaError } from "../../../object/errors.js";
import type { JsonObject } from "../../../object/json.js";
import { stringifyJson } from "../../../object/json-text.js";
import type { Renderers } from "../../renderers.js";
import { ARGOCD_FUNCTIONS } from "./go-dialect.js";

export interface Evaluation {
  /** The template as the ApplicationSet has it. */
  readonly text: string;
  /** The same in Helm's dialect. */
  readonly template: string;
  readonly parameters: JsonObject;
}

const CHART = "apiVersion: v2\nname: application-set\nversion: 0.0.0\n";

// Helm would drop nulls from values, and `<no value>` from what it prints. JSON text and base64 keep both.
const RESULTS = `results:
{{- range .Values.evaluations }}
{{- $template := printf "%s/_%s.tpl" $.Template.BasePath .template }}
{{- $parameters := index $.Values.parameters (atoi .parameters) | mustFromJson }}
- "={{ include $template $parameters | b64enc }}"
{{- end }}
`;

/** Gives the text of each evaluation, from one run of Helm. */
export async function evaluateAll(evaluations: readonly Evaluation[], renderers: Renderers): Promise<string[]> {
  const templates = new Map<string, string>();
  const parameterSets = new Map<JsonObject, string>();
  const numbered = evaluations.map(({ template, parameters }) => ({
    template: numberOf(template, templates),
    parameters: numberOf(parameters, parameterSets),
  }));
  const files = {
    "Chart.yaml": CHART,
    "templates/results.yaml": RESULTS,
    "templates/_functions.tpl": ARGOCD_FUNCTIONS,
    ...Object.fromEntries([...templates].map(([text, number]) => [`templates/_${number}.tpl`, text])),
  };
  const parameters = [...parameterSets.keys()].map((set) => stringifyJson(set));
  const output = await renderers.template(files, { evaluations: numbered, parameters }).catch((error) => {
    if (!(error instanceof KubedeltaError)) throw error;
    const texts = new Map(evaluations.map(({ template, text }) => [templates.get(template), text]));
    throw new KubedeltaError(retold(error.message, texts));
  });
  const results = [...output.matchAll(/^- "=(.*)"$/gm)].map(([, base64 = ""]) => Buffer.from(base64, "base64"));
  if (results.length !== evaluations.length) throw new KubedeltaError("Helm did not evaluate every Go template");
  return results.map(String);
}

/** Evaluations that are asked for in one turn of the event loop share a run of Helm. */
export function batchingEvaluator(renderers: Renderers): (evaluation: Evaluation) => Promise<string> {
  let open: { readonly evaluations: Evaluation[]; readonly results: Promise<string[]> } | undefined;

  async function run(evaluations: readonly Evaluation[]): Promise<string[]> {
    await new Promise(setImmediate);
    open = undefined;
    return evaluateAll(evaluations, renderers);
  }

  return async (evaluation) => {
    if (!open) {
      const evaluations: Evaluation[] = [];
      open = { evaluations, results: run(evaluations) };
    }
    const position = open.evaluations.push(evaluation) - 1;
    const results = await open.results;
    return results[position] as string;
  };
}

function numberOf<T>(item: T, numbers: Map<T, string>): string {
  const number = numbers.get(item) ?? String(numbers.size);
  numbers.set(item, number);
  return number;
}

/** The chart is ours, so its files mean nothing to the reader. Only actions are quoted: the rest may be a value. */
function retold(message: string, texts: ReadonlyMap<string | undefined, string>): string {
  const [, number, line] = /templates\/_(\d+)\.tpl:(\d+)/.exec(message) ?? [];
  const actions = texts
    .get(number)
    ?.split("\n")
    [Number(line) - 1]?.match(/\{\{.*?\}\}/g);
  const subject = actions ? `the Go template ${actions.join(" ")}` : "a Go template";
  const cause = message
    .replace(/^.*? fails at \S+: /, "")
    .replace(/^the chart calls fail or required with "(.*?)"/, "$1")
    .replace(/`helm template .*?, or /, "");
  return `${subject} cannot be evaluated: ${cause}`;
}

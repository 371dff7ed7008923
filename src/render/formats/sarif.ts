import { uniqueBy } from "../../object/collections.js";
import type { Report } from "../../report/report.js";
import { MANUAL } from "../manual.js";
import type { Item } from "../text/digest.js";
import { inert } from "../text/inert.js";
import { digestOf, repositoryPath } from "./digest-of.js";
import { renderJson } from "./json.js";

/** SARIF 2.1.0. `hash` gives a hexadecimal digest. */
export function renderSarif(
  report: Report,
  tool: { readonly version: string; hash(text: string): string },
): Iterable<string> {
  const { command, headline, verdicts = [], context, topics } = digestOf(report);
  const found = topics.flatMap(({ title, items }) => items.map((item) => ({ title, item })));
  const rules = uniqueBy(found, ({ item }) => item.rule).map(({ item: { rule: id } }) => {
    const { summary = id, advice = summary } = MANUAL.get(id) ?? {};
    return { id, shortDescription: { text: summary }, help: { text: advice } };
  });
  const results = found.map(({ title, item }) => ({
    ruleId: item.rule,
    ruleIndex: rules.findIndex(({ id }) => id === item.rule),
    level: item.level,
    message: { text: plainText(item.message) },
    locations: [
      { physicalLocation: physicalLocation(item), logicalLocations: [{ fullyQualifiedName: title, kind: "object" }] },
    ],
    partialFingerprints: { "kubedelta/v1": tool.hash(item.key).slice(0, 32) },
    suppressions: suppressionsOf(item),
  }));
  const invocation = {
    executionSuccessful: topics.every(({ outcome }) => outcome !== "unchecked"),
    toolExecutionNotifications: [headline, ...verdicts, ...context].map((text) => ({
      level: "note",
      message: { text: plainText(text) },
    })),
  };
  return renderJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "kubedelta", version: tool.version, rules } },
        automationDetails: { id: `kubedelta/${command}/` },
        invocations: [invocation],
        results,
      },
    ],
  });
}

function suppressionsOf({ approvalReason }: Item): object[] | undefined {
  if (approvalReason === undefined) return undefined;
  return [{ kind: "external", justification: inert(approvalReason) }];
}

function physicalLocation({ file, line }: Item): object | undefined {
  const path = repositoryPath(file)?.replace(/\p{Surrogate}/gu, "\ufffd");
  if (path === undefined) return undefined;
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  const uri = path.startsWith("/") ? `file://${encoded}` : encoded;
  return { artifactLocation: { uri }, region: { startLine: Math.max(line ?? 1, 1) } };
}

/** Even plain SARIF text has placeholders, such as `{0}`, and links, such as `[text](target)`. */
function plainText(text: string): string {
  return text.replace(/\{\d+\}/g, "{$&}").replaceAll("](", "] (");
}

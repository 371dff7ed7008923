import type { Report } from "../../report/report.js";
import type { Topic } from "../text/digest.js";
import { inert } from "../text/inert.js";
import { digestOf, repositoryPath } from "./digest-of.js";
import { escapeMarkup } from "./markup.js";

const ELEMENTS = { passed: "system-out", failed: "failure", unchecked: "error", skipped: "skipped" } as const;

/** A test case for each object or finding. What was not checked is an error or skipped, and never a pass. */
export function* renderJunit(report: Report): Generator<string> {
  const { command, headline, verdicts = [], context, topics } = digestOf(report);
  const name = `kubedelta ${command}`;
  const count = (outcome: Topic["outcome"]): number => topics.filter((topic) => topic.outcome === outcome).length;
  const totals = attributes({
    name,
    tests: Math.max(topics.length, 1),
    failures: count("failed"),
    errors: count("unchecked"),
    skipped: count("skipped") || undefined,
  });
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites${totals}>\n  <testsuite${totals}>\n`;
  if (topics.length === 0) yield `    <testcase${attributes({ classname: name, name: headline })}/>\n`;
  // Readers of this format merge cases of one name.
  const seen = new Map<string, number>();
  for (const topic of topics) {
    const { title } = topic;
    const repeat = (seen.get(title) ?? 0) + 1;
    seen.set(title, repeat);
    yield testCase(topic, name, repeat > 1 ? `${title} (${repeat})` : title);
  }
  const output = escapeMarkup([...context, ...verdicts, headline].join("\n"));
  yield `    <system-out>${output}</system-out>\n  </testsuite>\n</testsuites>\n`;
}

function testCase(topic: Topic, classname: string, name: string): string {
  const file = repositoryPath(topic.items[0]?.file);
  const start = `    <testcase${attributes({ classname, name, file: file && inert(file) })}`;
  if (topic.items.length === 0) return `${start}/>\n`;
  const element = ELEMENTS[topic.outcome];
  const body = escapeMarkup(topic.body().join("\n"));
  return `${start}>\n      <${element}${causeOf(topic)}>${body}</${element}>\n    </testcase>\n`;
}

/** The schema of JUnit's reports gives `skipped` no `type`. */
function causeOf({ outcome, label, items }: Topic): string {
  if (outcome === "passed") return "";
  return attributes({ type: outcome === "skipped" ? undefined : label, message: items[0]?.message });
}

function attributes(values: Readonly<Record<string, string | number | undefined>>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? "" : ` ${name}="${escapeMarkup(String(value))}"`))
    .join("");
}

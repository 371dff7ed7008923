import { stringifyJson } from "../../object/json-text.js";
import { inertJson } from "../text/inert.js";

/** A report as indented JSON. Each item of a top-level list is a piece of its own, so the whole may exceed any string. */
export function* renderJson(report: object): Generator<string> {
  const fields = Object.entries(report).filter(([, value]) => value !== undefined);
  yield "{";
  for (const [position, [key, value]] of fields.entries()) {
    yield `${position > 0 ? "," : ""}\n  ${JSON.stringify(key)}: `;
    if (Array.isArray(value) && value.length > 0) {
      for (const [index, item] of value.entries()) yield `${index > 0 ? "," : "["}\n    ${indented(item, "    ")}`;
      yield "\n  ]";
    } else {
      yield indented(value, "  ");
    }
  }
  yield "\n}\n";
}

function indented(value: unknown, margin: string): string {
  return inertJson(stringifyJson(value, 2)).replaceAll("\n", `\n${margin}`);
}

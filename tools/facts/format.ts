import type { FactsTable } from "../../src/schema/builtin/table.js";

/** One line for each kind, override and field, so that a new release gives a diff that can be read. */
export function formatTable({ kinds, types, ...header }: FactsTable): string {
  const kindLines = lines(kinds, " ", ({ overrides, ...kind }) => withBlock(kind, "overrides", overrides));
  const typeLines = lines(types, " ", ({ fields, ...type }) => withBlock(type, "fields", fields));
  return `${JSON.stringify(header).slice(0, -1)},\n"kinds":${kindLines},\n"types":${typeLines}}\n`;
}

function withBlock(head: object, name: string, block: Record<string, unknown> | undefined): string {
  if (!block) return JSON.stringify(head);
  return `${JSON.stringify(head).slice(0, -1)},"${name}":${lines(block, "  ", (row) => JSON.stringify(row))}}`;
}

function lines<T>(record: Record<string, T>, margin: string, format: (value: T) => string): string {
  const rows = Object.entries(record).map(([key, value]) => `${margin}${JSON.stringify(key)}:${format(value)}`);
  return `{\n${rows.join(",\n")}\n${margin.slice(1)}}`;
}

export function formatList(items: readonly unknown[]): string {
  return `[\n${items.map((item) => JSON.stringify(item)).join(",\n")}\n]\n`;
}

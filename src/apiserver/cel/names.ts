// Matches Unescape in k8s.io/apiserver/pkg/cel.

export const RESERVED: ReadonlySet<string> = new Set(
  "true false null in as break const continue else for function if import let loop package namespace return var void while".split(
    " ",
  ),
);
const ESCAPES: ReadonlyMap<string, string> = new Map([
  ["underscores", "__"],
  ["dot", "."],
  ["dash", "-"],
  ["slash", "/"],
]);

/** The property that a rule means by a field name: `x__dash__y` is `x-y`, and `__namespace__` is `namespace`. */
export function propertyName(field: string): string {
  if (!field.includes("__")) return field;
  return field.replace(
    /__([^_]+)__/g,
    (whole, word: string) => ESCAPES.get(word) ?? (whole === field && RESERVED.has(word) ? word : whole),
  );
}

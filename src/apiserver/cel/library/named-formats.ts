// Matches Format in k8s.io/apiserver/pkg/cel/library.

import { isDns1035Label, isDnsLabel, isDnsSubdomain, isLabelValue, isQualifiedName } from "../../metadata/syntax.js";
import { fitsFormat } from "../../validation/formats.js";
import { optional } from "../value.js";
import { type Overload, overload } from "./overload.js";

type Test = (text: string) => boolean;

/** The server overwrites a trailing dash, and the character before it, with one letter. */
function prefixOf(test: Test): Test {
  return (text) => test(text.length > 1 && text.endsWith("-") ? `${text.slice(0, -2)}a` : text);
}

const FORMATS: ReadonlyMap<string, Test> = new Map<string, Test>([
  ["dns1123Label", isDnsLabel],
  ["dns1123Subdomain", isDnsSubdomain],
  ["dns1035Label", isDns1035Label],
  ["dns1123LabelPrefix", prefixOf(isDnsLabel)],
  ["dns1123SubdomainPrefix", prefixOf(isDnsSubdomain)],
  ["dns1035LabelPrefix", prefixOf(isDns1035Label)],
  ["qualifiedName", isQualifiedName],
  ["labelValue", isLabelValue],
  ...["uri", "uuid", "byte", "date", "datetime"].map((name): [string, Test] => [
    name,
    (text) => fitsFormat(text, name),
  ]),
]);

export const NAMED_FORMATS: readonly Overload[] = [
  ...[...FORMATS.keys()].map((name) => overload(`format.${name}`, [], () => ({ type: "format", name }))),
  overload("format.named", ["string"], (name) => optional(FORMATS.has(name) ? { type: "format", name } : undefined)),
  overload(".validate", ["format", "string"], ({ name }, text) =>
    optional(FORMATS.get(name)?.(text) ? undefined : [`must have the format ${name}`]),
  ),
];

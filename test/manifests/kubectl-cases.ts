import type { Json } from "../../src/object/json.js";
import { canonicalJson } from "../../src/object/json-text.js";

const header = (name = "a") => `apiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: ${name}\n`;
const json = (name: string, rest = "") =>
  `{"apiVersion":"example.com/v1","kind":"Thing","metadata":{"name":"${name}"}${rest}}`;

const SCALARS =
  `y Y yes YES yEs n No on ON oN off true True tRue false ~ null Null NULL nUll 0 -0 +0 -0.0 1 +1 -1 007 0644
  -0644 089 0o17 0O17 0x1F 0X1f -0x10 0x 0xG 0b101 -0b101 0b2 1_000 1__0 1_ _1 -_1 0_7 1.0 1. 1.5 .5 -.5 +.5 .5_0 ._5 . 1_0.5
  1e3 1E3 1e+3 1e-3 1.e3 .5e1 1e 1e18 1e19 1e21 1e999 1e-999 12e03 1.10 1.2.3 12:30 1:2:3 2001-12-14 2001-12-14T21:59:43Z
  9007199254740993 9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809
  18446744073709551615 18446744073709551616 0x7FFFFFFFFFFFFFFF 0x1FFFFFFFFFFFFFFFF 07777777777777777777777777
  1234567890123456789.0 0.1234567890123456789 .inf -.inf .nan .Inf .iNf inf NaN = << + 1,000 500m 1Gi ٣`.split(/\s+/);

const KEYS = `y off 1 0x10 0644 1_000 1.0 1.10 1e6 100000.0 0.00001 3.14159265358979 089 .inf 9223372036854775807 ~ null
  2001-12-14 __proto__ constructor "<<" [a] {a:b} "y"`.split(/\s+/);

const BODIES = [
  ...SCALARS.map((scalar) => `v: ${scalar}`),
  ...KEYS.map((key) => `v:\n  ${key}: x`),
  ...[
    "!!str 12",
    "!!str",
    "!!int '12'",
    "!!int x",
    "!!int 1.5",
    "!!float 1",
    "!!bool yes",
    "!!bool x",
    "!!null ''",
  ].map((value) => `v: ${value}`),
  ...["!!binary aGk=", "!!binary aGk", "!!binary /w==", "!!binary |\n  aG\n  k=", "!!timestamp 2001-12-14"].map(
    (value) => `v: ${value}`,
  ),
  ...["!x 12", "!x", "!x [1]", "!x {a: 1}", "! 12", "!!set {a, b}", "!!omap [a: 1]", "!!map {}", "!!seq []"].map(
    (value) => `v: ${value}`,
  ),
  "v:",
  "v: 1\nv: 2",
  "v: {a: 1}\nv: {b: 2}",
  "v: {1: a, '1.0': b, y: c}",
  "v: {a, b: }",
  "v: {'a':1, \"b\":2}",
  "v: [a: 1, b]",
  "v: [a:b, http://x/y]",
  "v:\n  ? a\n  : 1",
  "v:\n  a:\n  :b: 1",
  "v:\n-\n- a\n-",
  "v:\n  1.5",
  "v: [\n1,\n2\n]",
  'v: "a\nb"',
  "v: a\n  b\n\n  c",
  "v: a #b\nw: a#b",
  "v: a: b",
  "v: @a",
  "v: %a",
  "v: *nowhere",
  "v:\n\ta: 1",
  "v:\ta\t",
  "v: 'unclosed",
  String.raw`v: "\x41\u00e9\U0001F600\e\0\_\N\ "`,
  String.raw`v: "it\'s \\' \'"`,
  String.raw`v: "\/"`,
  String.raw`v: "\q"`,
  String.raw`v: "\ud83d\ude00"`,
  "v: a\u0001b",
  "v: 'a\u007fb'",
  "v: a # \u0001",
  "v: 'a\u0085b'",
  "v: 'a\u2028b'",
  "v: \u00a0a",
  "v: |\n  a\n   b\n\n",
  "v: |+\n  a\n\n",
  "v: |-\n  a\n",
  "v: |2\n    a\n  b",
  "v: >\n  a\n  b\n\n  c\n   d\n",
  "v: |\n  a\n  ---\n  b",
  "v: |\r\n  a\r\n  b\r\nw: 'c\r\n  d'\r\n",
  "v: |\nw: 1",
  "v: &a {x: 1}\nw: *a",
  "v: &a 1\nw: &a 2\nx: *a",
  "v: &a 010\nw: {*a : x}",
  "v: &a {x: *a}",
  "b: &b {x: 1, z: 1}\nv:\n  <<: *b\n  x: 2",
  "b: &b {x: 1, z: 1}\nv:\n  x: 2\n  <<: *b",
  "b: &b {x: 1}\nv:\n  x: 2\n  <<: *b\n  x: 3",
  "b: &b {x: 1}\nv:\n  <<: *b\n  x:",
  "b: &b {x: 1}\nc: &c {x: 2, z: 2}\nv: {<<: [*b, *c]}",
  "b: &b {x: 1}\nc: &c {x: 2, z: 2}\nv:\n  <<: *b\n  <<: *c",
  "b: &b {x: 1}\nc: &c {x: 2, <<: *b}\nv: {<<: *c}",
  "v: {<<: {__proto__: 1}}",
  "v: {<<: 1}",
  "v: {{ .Values.v }}",
  "v: {{ v }}",
  "{{- if .Values.v }}\nv: 1\n{{- end }}",
  "v: '{{ v }}'\nw: |\n  {{ w }}\nx: down {{ $labels.x }}",
  "v: [{a: {b: 1}}]",
];

/** Texts whose reading by kubectl is recorded in test/recorded/kubectl-input.json. */
export const CASES: Record<string, string> = {
  ...Object.fromEntries(BODIES.map((body) => [body, `${header()}${body}`])),
  "empty and comment-only documents": `---\n---\n# note\n---\n${header()}--- # next\n${header("b")}---\nnull\n---\n`,
  "CRLF separators": `${header()}---\n${header("b")}`.replaceAll("\n", "\r\n"),
  "text after a separator": `${header()}--- x\n${header("b")}`,
  "four dashes": `${header()}----\n${header("b")}`,
  "an end marker": `${header()}...\n---\n${header("b")}`,
  "a directive": `%YAML 1.1\n---\n${header()}`,
  "an anchor of another document": `${header()}v: &a 1\n---\n${header("b")}v: *a`,
  "a BOM after a separator": `${header()}---\n\ufeff${header("b")}`,
  "an indented document": header().replace(/^/gm, "  "),
  "a top-level list": `[${json("a")}]`,
  "a List": `apiVersion: v1\nkind: List\nitems:\n- ${json("a")}\n- ${json("b")}`,
  "a List in a List": `apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: List, items: [${json("a")}]}`,
  "a typed list": "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}",
  "a List with null items": `apiVersion: v1\nkind: List\nitems:\n---\n${header()}`,
  "items on another kind": `${header()}items: [${json("b")}]`,
  "items that are no list": `${header()}items: 1`,
  JSON: `\n\t${json("a", ',\n\t"v":[1.0,1e3,9007199254740993,"\\ud83d\\ude00","y"],"w":1,"w":2')}`,
  "a JSON stream": `${json("a", ',"v":"}\\""')}${json("b")}\n${json("c")}\n`,
  "JSON, then YAML": `${json("a")}\n---\n${header("b")}`,
  "JSON documents between separators": `${json("a")}\n---\n${json("b")}\n---\n${json("c")}`,
  "a JSON stream, then YAML": `${json("a")}\n${json("b")}\n---\n${header("c")}`,
  "flow-style YAML": "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, v: yes}",
  "JSON with a trailing comma": json("a", ","),
  "truncated JSON": json("a").slice(0, -1),
};

/** Objects in a short form that is exact, without what all cases share. */
export function summarize(objects: readonly Json[]) {
  const shared = /"apiVersion":"example.com\/v1",|"kind":"Thing",|"metadata":\{"name":"a"\},/g;
  return objects.map((object) => canonicalJson(object).replace(shared, "")).join(" ");
}

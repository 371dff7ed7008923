// Says when stringFormatValidator in github.com/google/cel-go/ext may refuse a call of `format()`.

import type { Expr } from "../parse.js";
import type { Type } from "./types.js";

/** The types that each clause of `format()` takes in every release. */
const CLAUSES: Readonly<Record<string, RegExp>> = {
  s: /^(?:string|bool|bytes|int|uint|double|duration|timestamp|list|map)$/,
  d: /^u?int$/,
  o: /^u?int$/,
  b: /^(?:u?int|bool)$/,
  x: /^(?:u?int|string|bytes)$/,
  X: /^(?:u?int|string|bytes)$/,
  e: /^double$/,
  f: /^double$/,
};

/** The server holds a literal format against a literal list of arguments. This tells where that may fail. */
export function doubtAboutLiterals(expr: Expr, types: ReadonlyMap<Expr, Type>): string | undefined {
  const [format, list] = expr.op === "call" && expr.name === ".format" ? expr.args : [];
  if (format?.op !== "literal" || list?.op !== "call" || list.name !== "[]") return undefined;
  const clauses = [...String(format.value).matchAll(/%%|%(?:\.\d+)?(.?)/g)].flatMap(([, letter]) => letter ?? []);
  const fit = list.args.every((arg, index) => {
    const name = types.get(arg)?.name ?? "";
    return name === "dyn" || CLAUSES[clauses[index] ?? ""]?.test(name);
  });
  return fit && clauses.length === list.args.length
    ? undefined
    : "gives format() arguments that may not fit its clauses";
}

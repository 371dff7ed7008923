import { compilePattern } from "../../../apiserver/validation/pattern.js";

const GLOB_SIGNS: Readonly<Record<string, string>> = {
  ".": "\\.",
  "*": ".*",
  "?": ".",
  "{": "(?:",
  ",": "|",
  "}": ")",
  "[!": "[^",
};

/** Argo CD's `glob.Match`, without separators. */
export function fitsGlob(text: string, glob: string): boolean {
  if (glob === text || glob === "*") return true;
  const pattern = glob.replace(/[.*?{,}]|\[!/g, (sign) => GLOB_SIGNS[sign] ?? sign);
  return compilePattern(`^(?:${pattern})$`)?.test(text) ?? false;
}

import { lintFilter } from "../../src/commands/lint/lint.js";
import { parseManifests } from "../../src/manifests/parse.js";

export async function filter(text: string) {
  const { output, report } = await lintFilter(Buffer.from(text));
  return { text: Buffer.from(output).toString(), ...report };
}

export function objectIn(text: string) {
  const { manifests, problems } = parseManifests(text, "text");
  if (problems.length > 0) throw new Error(`${problems[0].message} in\n${text}`);
  return manifests[0].object;
}

import { joinInputs, parseDocument } from "../../manifests/parse.js";
import type { JsonObject } from "../../object/json.js";
import type { Manifest, ManifestInput } from "../../object/manifest.js";
import { documentsOf } from "../../yaml/documents.js";
import { isHook } from "./model/release.js";

/** Where a template is, and its text if that is at hand. */
export type FindTemplate = (source: string) => { readonly file: string; readonly text?: string | undefined };

const SOURCE_HEADING = /^---\n# Source: (.+)\n/m;
const IN_CRDS = /^[^/]+(?:\/charts\/[^/]+)*\/crds\//;

/**
 * The objects in Helm's output or in a release's manifest, each placed at the template that Helm names above it.
 * A release has no `find`. It holds what Helm made of a repeated key, the last value, so a repeat is no fault in it.
 */
export function parseRendered(text: string, name: string, find?: FindTemplate): ManifestInput {
  const [start = "", ...parts] = text.split(SOURCE_HEADING);
  const isInstalled = find === undefined;
  const inputs = [parsePart(start, { file: name }, false, isInstalled)];
  for (let at = 0; at < parts.length; at += 2) {
    const [source = "", body = ""] = parts.slice(at, at + 2);
    inputs.push(parsePart(body, find?.(source) ?? { file: source }, IN_CRDS.test(source), isInstalled));
  }
  return joinInputs(inputs);
}

function parsePart(
  body: string,
  { file, text }: ReturnType<FindTemplate>,
  inCrds: boolean,
  isInstalled: boolean,
): ManifestInput {
  // Lines of the output are lines of the file only where Helm copied it.
  const copied = text?.trimEnd() === body.trimEnd();
  const documents = [...documentsOf(body)].map((one) => (isInstalled ? { ...one, repeats: undefined } : one));
  const { manifests, problems, warnings } = joinInputs(documents.map((one) => parseDocument(one, file)));
  return {
    manifests: manifests.map((manifest): Manifest => {
      const { object } = manifest;
      const helmRole = roleOf(object, inCrds);
      return { ...(copied ? manifest : { object, location: { file } }), rendered: true, helmRole };
    }),
    problems: copied ? problems : problems.map(({ message }) => ({ file, message: `once rendered: ${message}` })),
    warnings: copied ? warnings : warnings?.map((warning) => `Once rendered, ${warning}`),
  };
}

function roleOf(object: JsonObject, inCrds: boolean): Manifest["helmRole"] {
  if (inCrds) return "crd";
  return isHook(object) ? "hook" : undefined;
}

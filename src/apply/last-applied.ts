// Matches GetOriginalConfiguration and GetModifiedConfiguration in k8s.io/kubectl/pkg/util.
import { LAST_APPLIED, LAST_APPLIED_PATH } from "../object/identity.js";
import { digObject, digString, isObject, type JsonObject, withValue } from "../object/json.js";
import { canonicalJson, parseJson } from "../object/json-text.js";

/** The manifest in kubectl's last-applied annotation. `malformed` when the annotation holds no JSON object. */
export function lastAppliedOf(object: JsonObject | undefined): JsonObject | undefined | "malformed" {
  const text = digString(object, ...LAST_APPLIED_PATH);
  if (!text) return undefined;
  try {
    const manifest = parseJson(text);
    return isObject(manifest) ? manifest : "malformed";
  } catch {
    return "malformed";
  }
}

/** The annotation for a manifest, byte for byte, since its size can refuse the apply. Go escapes HTML in JSON. */
export function lastAppliedText(manifest: JsonObject): string {
  const annotations = digObject(manifest, "metadata", "annotations");
  const bare = withValue(
    manifest,
    ["metadata", "annotations"],
    annotations && withValue(annotations, [LAST_APPLIED], undefined),
  );
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${canonicalJson(bare).replace(/[<>&\u2028\u2029]/g, escaped)}\n`;
}

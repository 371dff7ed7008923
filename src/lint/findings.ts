import { keyedPath } from "../apiserver/merge/keyed-path.js";
import { mergeTypeOf } from "../apiserver/merge/merge-type.js";
import { objectKey, refOf } from "../object/identity.js";
import type { Manifest } from "../object/manifest.js";
import { formatPath, type Path } from "../object/path.js";
import { LINT_RULES, type LintedObject, type LintFinding } from "../report/lint-report.js";
import { isSensitive, withoutInvalidKey } from "../report/mask-secrets.js";
import type { ResourceType } from "../schema/schema.js";
import type { Flaw } from "./flaw.js";

export interface FindingContext {
  /** For objects that state none. */
  readonly namespace: string | undefined;
  /** A digest in hex. */
  readonly hash: (text: string) => string;
}

const FINGERPRINT_LENGTH = 16;

export function describeObject({ object, location }: Manifest, fallback?: string): LintedObject {
  const { apiVersion, kind, namespace = fallback, name } = refOf(object);
  return { apiVersion, kind, ...(namespace && { namespace }), name, ...location };
}

export function findingOf(flaw: Flaw, manifest: Manifest, type: ResourceType, context: FindingContext): LintFinding {
  const { rule, at, reason, edit, whyNotFixable } = flaw;
  const { namespace, ...clusterScoped } = describeObject(manifest, context.namespace);
  const object = type.namespaced && namespace ? { ...clusterScoped, namespace } : clusterScoped;
  const shown = (path: Path): Path => (isSensitive(manifest.object) ? withoutInvalidKey(path) : path);
  const path = formatPath(shown(keyedPath(manifest.object, at, mergeTypeOf(type))));
  return {
    rule,
    severity: LINT_RULES[rule].severity,
    ...object,
    ...(manifest.lineOf && { line: manifest.lineOf(at) }),
    path,
    pointer: pointerOf(shown(at)),
    message: `${path} ${reason}`,
    fixable: edit !== undefined,
    ...(whyNotFixable && { whyNotFixable }),
    fingerprint: context.hash(JSON.stringify([rule, objectKey(object), path])).slice(0, FINGERPRINT_LENGTH),
  };
}

function pointerOf(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

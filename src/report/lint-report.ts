import type { InputProblem } from "../object/manifest.js";

export const LINT_RULES = {
  "erased-value": { severity: "warning", summary: "A null, empty or zero value that the server does not store" },
  "defaulted-value": { severity: "warning", summary: "A null, empty or zero value that the server replaces" },
  "respelled-value": { severity: "warning", summary: "A value that the server stores in another spelling" },
  "ignored-status": { severity: "warning", summary: "A status block, which an apply cannot write" },
  "server-metadata": { severity: "warning", summary: "Metadata that the server keeps for itself" },
  "ineffective-value": { severity: "error", summary: "A value that asks for something, and is dropped or overruled" },
  "unknown-field": { severity: "error", summary: "A field that the schema does not declare" },
  "unreadable-value": { severity: "error", summary: "A value that the server cannot decode as its field's type" },
  "duplicate-key": { severity: "error", summary: "A list item with the same key as an earlier one" },
} as const;

export type LintRule = keyof typeof LINT_RULES;

export interface LintedObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  /** Both are absent for an object that came from no file. */
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

export interface LintFinding extends LintedObject {
  readonly rule: LintRule;
  /** A `warning` is a phantom difference: only the text is at odds with the server. An `error` is a likely mistake. */
  readonly severity: "error" | "warning";
  readonly path: string;
  /** The same place as a JSON Pointer (RFC 6901). */
  readonly pointer: string;
  readonly message: string;
  readonly fixable: boolean;
  /** Why `--fix` leaves a warning alone. */
  readonly whyNotFixable?: string | undefined;
  /** Depends on the rule, the object's identity and the path alone. */
  readonly fingerprint: string;
}

export interface UncheckedObject extends LintedObject {
  /** `no-schema` is what `ignoreMissingSchemas` forgives. */
  readonly cause: "no-schema" | "failed";
  readonly message: string;
}

export interface LintReport {
  readonly schemaVersion: 1;
  readonly command: "lint";
  /** The Kubernetes release whose built-in kinds were modelled, such as `1.34`. */
  readonly kubernetes: string;
  /** How many objects were checked. */
  readonly checked: number;
  /** What is still there, at its line after any fix. */
  readonly findings: readonly LintFinding[];
  /** What `fix` put right, at its line before the fix. */
  readonly fixed: readonly LintFinding[];
  readonly unchecked: readonly UncheckedObject[];
  /** Input that could not be read, and files that could not be written. */
  readonly errors: readonly InputProblem[];
  /** Where a render may differ from what would be deployed. */
  readonly warnings: readonly string[];
}

export function lintExitCode(
  { findings, unchecked, errors }: LintReport,
  { ignoreMissingSchemas = false }: { readonly ignoreMissingSchemas?: boolean | undefined } = {},
): 0 | 1 | 2 {
  if (errors.length > 0 || unchecked.some(({ cause }) => cause !== "no-schema" || !ignoreMissingSchemas)) return 2;
  return findings.length > 0 ? 1 : 0;
}

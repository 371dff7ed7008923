import { CRD_KIND, groupOf } from "../../object/identity.js";
import { dig, digObject, digString, type Json, type JsonObject, jsonEqual } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import type { Decision } from "./decision.js";

/** What the main thread needs of an AdmissionReview. The CRDs stay in its text. */
export interface Review {
  readonly uid: string;
  readonly name: string;
  readonly user: string | undefined;
  readonly dryRun: boolean;
  readonly keepsSpec: boolean;
  /** Why it is not an update of a CRD. */
  readonly misdirected: string | undefined;
}

const API_VERSION = "admission.k8s.io/v1";
const LONGEST_NAME = 253;
const DEFAULT_TIMEOUT_MS = 10_000;
const LONGEST_TIMEOUT_MS = 30_000;

/** Undefined for anything but an AdmissionReview of v1. */
export function readReview(text: string): Review | undefined {
  try {
    const review = parseJson(text);
    const request = digObject(review, "request");
    const uid = digString(request, "uid");
    if (digString(review, "apiVersion") !== API_VERSION || !uid) return undefined;
    const name = digString(request, "name") ?? digString(request, "object", "metadata", "name") ?? "";
    return {
      uid,
      name: name.slice(0, LONGEST_NAME),
      user: digString(request, "userInfo", "username")?.slice(0, LONGEST_NAME),
      dryRun: dig(request, "dryRun") === true,
      keepsSpec: jsonEqual(dig(request, "oldObject", "spec"), dig(request, "object", "spec")),
      misdirected: whyMisdirected(request),
    };
  } catch {
    return undefined;
  }
}

function whyMisdirected(request: Json | undefined): string | undefined {
  const isCrd = (key: string): boolean =>
    digString(request, key, "kind") === CRD_KIND.kind &&
    digString(request, key, "apiVersion") === CRD_KIND.apiVersion &&
    digObject(request, key, "spec") !== undefined;
  if (digString(request, "operation") === "UPDATE" && isCrd("oldObject") && isCrd("object")) return undefined;
  return `this webhook judges only an UPDATE of customresourcedefinitions.${groupOf(CRD_KIND.apiVersion)}`;
}

export function answerTo({ uid }: Review, { warnings, denial }: Decision): JsonObject {
  const verdict: JsonObject =
    denial === undefined
      ? { allowed: true }
      : { allowed: false, status: { code: 403, reason: "Forbidden", message: denial } };
  return { apiVersion: API_VERSION, kind: "AdmissionReview", response: { uid, ...verdict, warnings } };
}

/**
 * How long a check may take, given the `timeout` in the server's request. The server rounds what it has left up to whole
 * seconds, and counts the connection and the answer's way back too.
 */
export function budgetMs(timeout: string | null): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)(ms|s)$/.exec(timeout ?? "") ?? [];
  const unitMs = unit === "s" ? 1000 : 1;
  const stated = amount === undefined ? DEFAULT_TIMEOUT_MS : Number(amount) * unitMs;
  const timeoutMs = Math.min(stated, LONGEST_TIMEOUT_MS);
  return Math.max(timeoutMs / 2, timeoutMs - 1500);
}

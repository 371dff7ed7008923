import { refOf } from "../../../src/object/identity.js";
import type { JsonObject } from "../../../src/object/json.js";
import { builtinResource } from "../../../src/schema/builtin/index.js";
import type { ControlPlane } from "../../../test/support/control-plane.js";

export interface Cause {
  readonly reason: string;
  readonly field: string;
  readonly message: string;
}

/** `stored` where the write is accepted, `causes` where validation refuses it, and neither where it fails otherwise. */
export interface Answer {
  readonly stored?: JsonObject;
  readonly causes?: readonly Cause[];
}

export function collectionPath(object: JsonObject): string {
  const ref = refOf(object);
  const { plural, namespaced } = builtinResource(ref);
  const root = ref.apiVersion === "v1" ? "/api/v1" : `/apis/${ref.apiVersion}`;
  return `${root}${namespaced ? `/namespaces/${ref.namespace}` : ""}/${plural}`;
}

export function objectPath(object: JsonObject): string {
  return `${collectionPath(object)}/${encodeURIComponent(refOf(object).name)}`;
}

export async function dryRun(plane: ControlPlane, method: "POST" | "PUT", object: JsonObject): Promise<Answer> {
  const path = method === "POST" ? collectionPath(object) : objectPath(object);
  const { status, body } = await plane.request(method, `${path}?dryRun=All`, object);
  if (status < 300) return { stored: body };
  // A create meets the existing object only after it has passed validation.
  if (body.reason === "AlreadyExists") return { causes: [] };
  return status === 422 ? { causes: body.details.causes } : {};
}

export async function create(plane: ControlPlane, object: JsonObject): Promise<JsonObject> {
  const { status, body } = await plane.request("POST", collectionPath(object), object);
  if (status !== 201) throw new Error(`Creating ${objectPath(object)} answered ${status}: ${body.message}`);
  return body;
}

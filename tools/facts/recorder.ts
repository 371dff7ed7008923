import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { groupOf } from "../../src/object/identity.js";
import { isList, isObject, type Json, type JsonObject, withValue } from "../../src/object/json.js";
import { parseJson, stringifyJson } from "../../src/object/json-text.js";
import type { ApiResource } from "../../src/object/live-source.js";
import { childSchema, type ResourceType, type Schema } from "../../src/schema/schema.js";
import { type ControlPlane, waitFor } from "../../test/support/control-plane.js";
import { groupPath } from "./openapi.js";

const MUTATING_PLUGINS = [
  "DefaultIngressClass",
  "DefaultStorageClass",
  "DefaultTolerationSeconds",
  "LimitRanger",
  "Priority",
  "RuntimeClass",
  "StorageObjectInUseProtection",
  "TaintNodesByCondition",
];

export const RECORDER_FLAGS = [
  // These run before webhooks, and their edits would pass for defaults.
  `--disable-admission-plugins=${MUTATING_PLUGINS.join(",")}`,
  // A server that takes image volumes at all also defaults their pull policy.
  "--feature-gates=ImageVolume=true",
];

const MARK = "denied the request: ";
const BOOKKEEPING = ["managedFields", "namespace", "uid", "creationTimestamp", "generation"];

export type Recorder = Awaited<ReturnType<typeof startRecorder>>;

/** Webhooks are never called for these kinds, so only valid objects of them can be observed. */
export function bypassesWebhooks({ apiVersion }: { apiVersion: string }): boolean {
  return groupOf(apiVersion) === "admissionregistration.k8s.io";
}

/**
 * A mutating webhook sees an object after decoding and defaulting, and before validation. This one refuses each
 * dry run with the object as its message, so any object can be observed, valid or not.
 */
export async function startRecorder(plane: ControlPlane) {
  // The server's own certificate is good for 127.0.0.1.
  const [cert, key] = ["crt", "key"].map((suffix) => readFileSync(join(plane.folder, `apiserver.${suffix}`)));
  const server = createServer({ cert, key }, async (incoming, reply) => {
    const { apiVersion, kind, request } = parseJson(Buffer.concat(await incoming.toArray()).toString());
    const response = { uid: request.uid, allowed: !request.dryRun, status: { message: stringifyJson(request.object) } };
    reply.setHeader("content-type", "application/json").end(JSON.stringify({ apiVersion, kind, response }));
  });
  // Closing an idle connection would race with the API server's next call on it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  await plane.request("POST", "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", {
    metadata: { name: "recorder" },
    webhooks: [
      {
        name: "recorder.kubedelta.test",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        timeoutSeconds: 30,
        clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: cert.toString("base64") },
        rules: [{ operations: ["CREATE"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"] }],
      },
    ],
  });

  /** The object as the server decoded it, or the server's error. */
  async function observe(resource: ApiResource, object: JsonObject, fieldValidation = "Ignore") {
    const collection = `${groupPath(resource.apiVersion)}${resource.namespaced ? "/namespaces/default" : ""}`;
    const path = `${collection}/${resource.plural}?dryRun=All&fieldValidation=${fieldValidation}`;
    const { status, body } = await plane.request("POST", path, object);
    const accepted = status === 201 && bypassesWebhooks(resource);
    const mark = body.message?.indexOf(MARK) ?? -1;
    if (!accepted && mark < 0) {
      if (status === 400 || status === 422) return { error: body.message as string };
      throw new Error(`Probing ${resource.kind} gave ${status}: ${body.message ?? "the webhook was not called"}`);
    }
    const seen = accepted ? body : withoutCurrentTimes(parseJson(body.message.slice(mark + MARK.length)));
    return { object: BOOKKEEPING.reduce((rest, name) => withValue(rest, ["metadata", name], undefined), seen) };
  }

  /** As `observe`, after storage as well: protobuf forgets empty lists, and a read decodes and defaults again. */
  async function observeStored(type: ResourceType, object: JsonObject, fieldValidation?: string) {
    const first = await observe(type, object, fieldValidation);
    return first.object ? observe(type, throughProtobuf(first.object, type.schema) as JsonObject) : first;
  }

  const probe = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "probe" } };
  await waitFor("the webhook to be called", async () => {
    const { status } = await plane.request("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", probe);
    return status !== 201;
  });
  return { observe, observeStored, stop: () => void server.close().closeAllConnections() };
}

/** Protobuf cannot tell an empty list from none, nor an empty map value from null. Raw JSON is stored as text. */
function throughProtobuf(value: Json, schema: Schema | undefined): Json {
  if (!schema?.type || schema.mergesAs) return value;
  if (isList(value)) return value.length === 0 ? null : value.map((item) => throughProtobuf(item, schema.items));
  return mapFields(value, (field, name) => {
    const child = childSchema(schema, name);
    const stored = throughProtobuf(field, child);
    if (stored !== null || schema.properties) return stored;
    if (child?.items) return [];
    return child?.format === "byte" ? "" : null;
  });
}

/** A default of "now" is no fact, and would differ from run to run. */
function withoutCurrentTimes(value: Json): Json | undefined {
  if (typeof value === "string" && value.endsWith("Z") && Math.abs(Date.parse(value) - Date.now()) < 60_000)
    return undefined;
  return isList(value) ? value.map(withoutCurrentTimes) : mapFields(value, withoutCurrentTimes);
}

function mapFields(value: Json, edit: (field: Json, name: string) => Json | undefined): Json {
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([name, field]) => [name, edit(field, name)]);
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

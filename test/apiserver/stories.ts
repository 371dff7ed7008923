// A story is a few applies to one object. The same stories run against the model and against a real server.

import { mergeApply } from "../../src/apiserver/merge/apply.js";
import { ownersOf } from "../../src/apiserver/merge/owners.js";
import { applyMergePatch } from "../../src/apiserver/patch/json-merge.js";
import { applyClientSide } from "../../src/apply/client-side.js";
import { applyServerSide } from "../../src/apply/server-side.js";
import type { JsonObject } from "../../src/object/json.js";
import { parseJson, stringifyJson } from "../../src/object/json-text.js";
import { found } from "../../src/object/live-source.js";
import { builtinType } from "../../src/schema/builtin/index.js";
import { typeFromCrd } from "../../src/schema/from-crd.js";
import { widgetCrd } from "../support/widgets.js";

const text = { type: "string" };
const integer = { type: "integer" };
const anything = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const listMap = (keys, properties) => ({
  type: "array",
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": keys,
  items: { type: "object", required: keys.slice(0, 1), properties },
});

export const WIDGET_CRD = widgetCrd({
  color: text,
  size: integer,
  note: { ...text, nullable: true },
  engine: { type: "object", properties: { model: text, power: integer, fuel: { ...text, default: "diesel" } } },
  labels: { type: "object", additionalProperties: text },
  selector: { type: "object", additionalProperties: text, "x-kubernetes-map-type": "atomic" },
  args: { type: "array", items: text },
  tags: { type: "array", items: text, "x-kubernetes-list-type": "set" },
  parts: listMap(["name"], { name: text, count: integer }),
  ports: listMap(["port", "protocol"], { port: integer, protocol: { ...text, default: "TCP" }, name: text }),
  values: anything,
  limits: {
    type: "object",
    properties: {
      mode: { ...text, nullable: true, default: "auto" },
      percent: { ...integer, maximum: 100, exclusiveMaximum: true },
    },
  },
  source: {
    type: "object",
    properties: { git: text, chart: text },
    oneOf: [{ required: ["git"] }, { required: ["chart"] }],
  },
  owners: { ...listMap(["name"], { name: text }), maxItems: 1 },
});
// This version accepts any spec, so a story can store through it what v1 would refuse.
WIDGET_CRD.spec.versions.push({
  name: "v1beta1",
  served: true,
  storage: false,
  schema: { openAPIV3Schema: { type: "object", properties: { spec: anything } } },
});

export const widget = (spec) => ({ apiVersion: "example.com/v1", kind: "Widget", spec });
export const betaWidget = (spec) => ({ ...widget(spec), apiVersion: "example.com/v1beta1" });

/** A Deployment with one container, which has these fields. */
export function deployment(container, spec = {}) {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "web:1", ...container }] } };
  return { apiVersion: "apps/v1", kind: "Deployment", spec: { selector: { matchLabels: labels }, template, ...spec } };
}

export const containerOf = (spec) => spec.template.spec.containers[0];

/**
 * What a story is told with. Each apply gives the stored `spec`, or "conflict" or "invalid" when it is refused.
 * `edit` is a JSON merge patch by someone else. In the model it changes no owner, unless it states managedFields.
 */
function storyteller(name, { apply, edit }) {
  const named = (manifest) => ({ ...manifest, metadata: { ...manifest.metadata, name, namespace: "default" } });
  const applyAs = (mode, manager, forceConflicts, manifest) =>
    apply(named(manifest), { mode, manager, forceConflicts, migrates: true });
  return {
    serverSide: (manager, manifest) => applyAs("server-side", manager, false, manifest),
    force: (manager, manifest) => applyAs("server-side", manager, true, manifest),
    clientSide: (manifest) => applyAs("client-side", "kubectl-client-side-apply", false, manifest),
    edit: (patch) => edit(named(patch)),
  };
}

export function inTheModel() {
  const clusterView = { serverVersion: "v1.34.3", list: () => found([]) };
  let live: JsonObject | undefined;
  let owners = [];
  function apply(manifest, applier) {
    const type = manifest.kind === "Widget" ? typeFromCrd(WIDGET_CRD, manifest.apiVersion) : builtinType(manifest);
    const isServerSide = applier.mode === "server-side";
    const input = { type, manifest, live, owners, clusterView, applier, strict: true };
    const { object, refusals } = isServerSide ? applyServerSide(input) : applyClientSide(input);
    if (refusals.length > 0) return refusals[0].cause === "conflict" ? "conflict" : "invalid";
    if (isServerSide) owners = mergeApply({ type, live, owners, applied: manifest, manager: applier.manager }).owners();
    live = object;
    return live.spec;
  }
  function edit(patch) {
    const { managedFields, ...metadata } = patch.metadata;
    if (managedFields) owners = ownersOf(patch);
    live = applyMergePatch(live, { ...patch, apiVersion: live.apiVersion, metadata });
  }
  return storyteller("story", { apply, edit });
}

export function onTheServer(plane, name) {
  async function apply(manifest, { mode, manager, forceConflicts }) {
    const flags = [
      `--server-side=${mode === "server-side"}`,
      `--field-manager=${manager}`,
      `--force-conflicts=${forceConflicts}`,
    ];
    const answer = await plane.kubectl(["apply", "-f", "-", "-ojson", ...flags], stringifyJson(manifest));
    if (answer.code === 0) return parseJson(answer.stdout).spec;
    return /Apply failed with \d+ conflict/.test(answer.stderr) ? "conflict" : "invalid";
  }
  async function edit(patch) {
    const body = stringifyJson(patch);
    const answer = await plane.kubectl(["patch", "-f", "-", "--type=merge", "-p", body], body);
    if (answer.code !== 0) throw new Error(answer.stderr);
  }
  return storyteller(name, { apply, edit });
}

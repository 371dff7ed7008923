// A story is a few applies to one object. The same stories run against the model and against a real server.

import { mergeApply } from "../../src/apiserver/merge/apply.js";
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
  values: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
});

export const widget = (spec) => ({ apiVersion: "example.com/v1", kind: "Widget", spec });

/**
 * What a story is told with. Each apply gives the stored `spec`, or "conflict" or "invalid" when it is refused.
 * `edit` is a JSON merge patch by someone else, for the stories of client-side apply.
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
    live = applyMergePatch(live, patch);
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
    const answer = await plane.kubectl(["patch", patch.kind, name, "--type=merge", "-p", stringifyJson(patch)]);
    if (answer.code !== 0) throw new Error(answer.stderr);
  }
  return storyteller(name, { apply, edit });
}

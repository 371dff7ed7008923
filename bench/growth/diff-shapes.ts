import { digObject, type Json, type JsonObject } from "../../src/object/json.js";
import { crdOf, listOf, mapOf, objectSchema, type Shape } from "./shape.js";

const SIZE = 1000;
/** Ten times as many still fit into the last-applied annotation. */
const CLIENT_SIDE_SIZE = 500;
const DIFF = ["diff", "new.yaml", "--live=live.yaml"];
const SERVER_SIDE = ["--server-side", "--force-conflicts"];
const FIX = ["lint", "--fix", "new.yaml"];
const FORMATS = ["json", "unified", "markdown", "html", "sarif", "github", "junit"];

/** An object as it is live, in revision 0, or as the manifest states it, in revision 1. */
type Revision = (size: number, revision: number) => JsonObject;

function resource(apiVersion: string, kind: string, body: JsonObject, metadata: JsonObject = {}): JsonObject {
  return { apiVersion, kind, metadata: { name: "a", namespace: "default", ...metadata }, ...body };
}

function withMetadata(object: JsonObject, metadata: JsonObject): JsonObject {
  return { ...object, metadata: { ...digObject(object, "metadata"), ...metadata } };
}

function deployment(container: JsonObject): JsonObject {
  const labels = { app: "a" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "c", image: "c:1", ...container }] } };
  return resource("apps/v1", "Deployment", { spec: { selector: { matchLabels: labels }, template } });
}

function variables(size: number, revision: number): JsonObject[] {
  return listOf(size, (index) => ({ name: `E${index}`, value: `v${revision}` }));
}

function strings(size: number, revision: number): JsonObject {
  return mapOf(size, (index) => `v${revision}-${index}`);
}

const keyedList: Revision = (size, revision) => deployment({ env: variables(size, revision) });
const configMap: Revision = (size, revision) => resource("v1", "ConfigMap", { data: strings(size, revision) });

const reorderedList: Revision = (size, revision) => {
  const env = variables(size, 0);
  return deployment({ env: revision ? env.toReversed() : env });
};

const replacedItems: Revision = (size, revision) =>
  deployment({ env: listOf(size, (index) => ({ name: `E${revision}_${index}`, value: "v" })) });

const setList: Revision = (size, revision) => {
  const finalizers = listOf(size, (index) => `example.com/f${index * (revision + 1)}`);
  return resource("v1", "ConfigMap", {}, { finalizers });
};

const atomicList: Revision = (size, revision) => deployment({ args: listOf(size, (index) => `${revision}-${index}`) });
const labels: Revision = (size, revision) => resource("v1", "ConfigMap", {}, { labels: strings(size, revision) });

const secret: Revision = (size, revision) =>
  resource("v1", "Secret", { data: mapOf(size, (index) => btoa(`password-${revision}-${index}`)) });

/** The server spells each of them anew, which is an effect for each change. */
const quantities: Revision = (size, revision) => {
  const hard = listOf(size, (index) => [`count/k${index}.example.com`, revision ? "2000m" : "1"]);
  return resource("v1", "ResourceQuota", { spec: { hard: Object.fromEntries(hard) } });
};

const widget: Revision = (size, revision) =>
  resource("example.com/v1", "Widget", { spec: { parts: variables(size, revision) } });

const WIDGET_CRD = crdOf([
  objectSchema({
    parts: {
      type: "array",
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["name"],
      items: objectSchema(
        { name: { type: "string" }, value: { type: "string" }, weight: { type: "integer", default: 1 } },
        { required: ["name"] },
      ),
    },
  }),
]);

function managedBy(manager: string, fieldsV1: JsonObject): JsonObject {
  return { manager, operation: "Apply", apiVersion: "v1", fieldsType: "FieldsV1", fieldsV1 };
}

/** FieldsV1 for every field of a value whose lists of objects are keyed by `name`. */
function fieldsOf(value: Json): JsonObject {
  if (typeof value !== "object" || value === null) return {};
  if (!Array.isArray(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [`f:${key}`, fieldsOf(child)]));
  }
  const entryOf = (item: JsonObject | string): [string, JsonObject] =>
    typeof item === "string"
      ? [`v:${JSON.stringify(item)}`, {}]
      : [`k:${JSON.stringify({ name: item.name })}`, { ".": {}, ...fieldsOf(item) }];
  return Object.fromEntries(value.map(entryOf));
}

/** The object after a server-side apply by `manager`. */
function appliedBy(manager: string, object: JsonObject): JsonObject {
  const { apiVersion = "", kind: _kind, metadata: _metadata, ...body } = object;
  const { name: _name, namespace: _namespace, ...metadata } = digObject(object, "metadata") ?? {};
  const entry = { ...managedBy(manager, fieldsOf({ ...body, metadata })), apiVersion };
  return withMetadata(object, { managedFields: [entry] });
}

/** The object after a client-side apply. */
function lastApplied(object: JsonObject): JsonObject {
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(object) };
  return withMetadata(object, { annotations });
}

function diffOf(name: string, flags: readonly string[], files: Shape["files"], size = SIZE): Shape {
  return { name: `diff: ${name}`, size, files, args: [...DIFF, ...flags], exitCode: 1 };
}

function bothApplies(name: string, revision: Revision, crds: readonly JsonObject[] = []): Shape[] {
  const filesWith = (apply: (object: JsonObject) => JsonObject) => (size: number) => ({
    "live.yaml": [...crds, apply(revision(size, 0))],
    "new.yaml": [revision(size, 1)],
  });
  return [
    diffOf(`${name}, client-side`, [], filesWith(lastApplied), CLIENT_SIDE_SIZE),
    diffOf(
      `${name}, server-side`,
      SERVER_SIDE,
      filesWith((object) => appliedBy("kubectl", object)),
    ),
  ];
}

function conflicts(size: number): ReturnType<Shape["files"]> {
  return { "live.yaml": [appliedBy("other", keyedList(size, 0))], "new.yaml": [keyedList(size, 1)] };
}

function managers(size: number): ReturnType<Shape["files"]> {
  const managedFields = listOf(size, (index) => managedBy(`m${index}`, { "f:data": { [`f:k${index}`]: {} } }));
  return { "live.yaml": [withMetadata(configMap(size, 0), { managedFields })], "new.yaml": [configMap(size, 1)] };
}

function sharedKeys(size: number): ReturnType<Shape["files"]> {
  const fields = fieldsOf({ data: strings(size, 0) });
  const managedFields = [managedBy("kubectl", fields), managedBy("other", fields)];
  return { "live.yaml": [withMetadata(configMap(size, 0), { managedFields })], "new.yaml": [configMap(1, 1)] };
}

function customKinds(size: number): ReturnType<Shape["files"]> {
  const groups = listOf(size, (index) => `g${index}.example.com`);
  const crds = groups.map((group) => crdOf([objectSchema({})], group));
  const widgets = groups.map((group) => resource(`${group}/v1`, "Widget", { spec: {} }));
  return { "live.yaml": crds, "new.yaml": [...crds, ...widgets] };
}

function ignoreRules(size: number): ReturnType<Shape["files"]> {
  const ignore = listOf(size, (index) => ({ kind: "ConfigMap", name: `c${index * 2}`, path: "data", reason: "r" }));
  return { ...objects(size), "rules.yaml": [{ version: 1, ignore }] };
}

function needlessKeys(size: number): ReturnType<Shape["files"]> {
  return { "new.yaml": [quantities(size, 1)] };
}

function objects(size: number): ReturnType<Shape["files"]> {
  const named = (revision: number): JsonObject[] =>
    listOf(size, (index) => withMetadata(configMap(1, revision), { name: `c${index}` }));
  return { "live.yaml": named(0).map(lastApplied), "new.yaml": named(1) };
}

function needlessFields(size: number): ReturnType<Shape["files"]> {
  const env = listOf(size, (index) => ({ name: `E${index}`, value: "" }));
  return { "new.yaml": [deployment({ env })] };
}

export const DIFF_SHAPES: readonly Shape[] = [
  ...bothApplies("changed items of a keyed list", keyedList),
  ...bothApplies("replaced items of a keyed list", replacedItems),
  ...bothApplies("reordered items of a keyed list", reorderedList),
  ...bothApplies("items of a custom resource's list", widget, [WIDGET_CRD]),
  ...bothApplies("items of a set", setList),
  ...bothApplies("items of an atomic list", atomicList),
  ...bothApplies("keys of a ConfigMap", configMap),
  ...bothApplies("keys of a Secret", secret),
  ...bothApplies("labels", labels),
  { ...diffOf("conflicts", ["--server-side"], conflicts), exitCode: 2 },
  diffOf("forced conflicts", SERVER_SIDE, conflicts),
  diffOf("entries of managedFields", SERVER_SIDE, managers, 300),
  diffOf("objects of one kind", [], objects),
  diffOf("respelled quantities", SERVER_SIDE, (size) => ({
    "live.yaml": [appliedBy("kubectl", quantities(size, 0))],
    "new.yaml": [quantities(size, 1)],
  })),
  diffOf("removed keys that another manager keeps", SERVER_SIDE, sharedKeys),
  diffOf("CRDs, each with an object", [], customKinds, 200),
  diffOf("ignore rules, and as many objects", ["--config=rules.yaml"], ignoreRules, 300),
  ...FORMATS.map((format) => diffOf(`changes as ${format}`, [...SERVER_SIDE, `--output=${format}`], conflicts)),
  { name: "lint: findings", size: SIZE, files: needlessFields, args: ["lint", "new.yaml"], exitCode: 1 },
  { name: "lint: fixes in one map", size: SIZE, files: needlessKeys, args: FIX, exitCode: 0 },
  { name: "lint: fixes in a list", size: SIZE, files: needlessFields, args: FIX, exitCode: 0 },
];

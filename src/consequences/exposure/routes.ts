// What an Ingress or a route lets in, in one shape for all their kinds.

import { type KindRef, refOf, sameKind } from "../../object/identity.js";
import { dig, digList, type Json, type JsonObject } from "../../object/json.js";
import { GRPC_ROUTE, HTTP_ROUTE, INGRESS } from "../../object/kinds.js";
import { weaklyMemoized } from "../../object/memoized.js";
import { textAt } from "../fields.js";

const OPENSHIFT_ROUTE: KindRef = { apiVersion: "route.openshift.io/v1", kind: "Route" };
const STREAM_ROUTES = ["TLSRoute", "TCPRoute", "UDPRoute"].map((kind) => ({ ...HTTP_ROUTE, kind }));

export const ROUTE_KINDS: readonly KindRef[] = [INGRESS, HTTP_ROUTE, GRPC_ROUTE, ...STREAM_ROUTES, OPENSHIFT_ROUTE];
export const CLASS_ANNOTATION = ["metadata", "annotations", "kubernetes.io/ingress.class"];

export interface Route {
  /** Empty for any. */
  readonly host: string;
  /** Without a slash at its end, so empty for the root. */
  readonly path: string;
  readonly isExact: boolean;
  /** `class nginx` or `Gateway infra/public`. Empty for the cluster's default. */
  readonly entrance: string;
  readonly backend: string;
  /** The key of what a request must be for it to apply: routes without a host have only their entrance in common. */
  readonly site: string;
}

export const routesOf = weaklyMemoized((object: JsonObject): Route[] => {
  const ref = refOf(object);
  if (sameKind(ref, INGRESS)) return ofIngress(object);
  return sameKind(ref, OPENSHIFT_ROUTE) ? ofOpenShiftRoute(object) : ofGatewayRoute(object);
});

function pathOf(text: string): string {
  return text.replace(/\/\*?$/, "");
}

function ofIngress(ingress: JsonObject): Route[] {
  const className = textAt(ingress, "spec", "ingressClassName") || textAt(ingress, ...CLASS_ANNOTATION);
  const entrance = className && `class ${className}`;
  const route = (host: string, item: Json): Route => ({
    host,
    path: pathOf(textAt(item, "path")),
    isExact: dig(item, "pathType") === "Exact",
    entrance,
    backend: `${refOf(ingress).namespace}/${textAt(item, "backend", "service", "name")}`,
    site: host || "any host of an Ingress",
  });
  const backend = dig(ingress, "spec", "defaultBackend");
  const fallback = backend ? [{ backend }] : [];
  const routes = digList(ingress, "spec", "rules").flatMap((rule) => {
    const items = digList(rule, "http", "paths");
    return [...items, ...fallback].map((item) => route(textAt(rule, "host"), item));
  });
  return [...routes, ...fallback.map((item) => route("", item))];
}

function ofOpenShiftRoute(object: JsonObject): Route[] {
  const { namespace, name } = refOf(object);
  const host = textAt(object, "spec", "host");
  const path = pathOf(textAt(object, "spec", "path"));
  const backend = `${namespace}/${textAt(object, "spec", "to", "name")}`;
  // Without a host, the router makes one up from the name.
  return [{ host, path, isExact: false, entrance: "", backend, site: host || `${namespace}/${name}` }];
}

function ofGatewayRoute(route: JsonObject): Route[] {
  const { kind, namespace } = refOf(route);
  const hostnames = digList(route, "spec", "hostnames").filter((host) => typeof host === "string");
  // A route whose parent is a Service steers traffic inside a mesh.
  const parents = digList(route, "spec", "parentRefs").filter((parent) => dig(parent, "kind") !== "Service");
  const matches = orOne(digList(route, "spec", "rules")).flatMap((rule) => {
    const [first] = digList(rule, "backendRefs");
    const backend = `${textAt(first, "namespace") || namespace}/${textAt(first, "name")}`;
    return orOne(digList(rule, "matches")).map((match) => ({
      path: pathOf(textAt(match, "path", "value")),
      isExact: dig(match, "path", "type") === "Exact",
      backend,
    }));
  });
  return parents.flatMap((parent) => {
    const gateway = `${textAt(parent, "namespace") || namespace}/${textAt(parent, "name")}`;
    const entrance = `${textAt(parent, "kind") || "Gateway"} ${gateway}`;
    const listener = `${kind} ${entrance} ${textAt(parent, "sectionName")}`;
    const hosts = hostnames.length > 0 ? hostnames : [""];
    return hosts.flatMap((host) => matches.map((match) => ({ ...match, host, entrance, site: host || listener })));
  });
}

/** No rule and no match default to one that takes every request. */
function orOne(items: readonly Json[]): readonly Json[] {
  return items.length > 0 ? items : [{}];
}

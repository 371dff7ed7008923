import { groupBy, uniqueBy } from "../../object/collections.js";
import { kindKey } from "../../object/identity.js";
import { HTTP_ROUTE, INGRESS } from "../../object/kinds.js";
import { type ObjectChange, touches } from "../change.js";
import type { Cluster } from "../cluster.js";
import type { Finding } from "../rule.js";
import { someOf } from "../some-of.js";
import { mayBeAmongUnknown } from "../unknowns.js";
import { CLASS_ANNOTATION, ROUTE_KINDS, type Route, routesOf } from "./routes.js";

const SPEC_FIELDS = ["rules", "defaultBackend", "ingressClassName", "hostnames", "parentRefs", "host", "path"];
const FIELDS = [...SPEC_FIELDS.map((field) => ["spec", field]), CLASS_ANNOTATION];

/** The routes that one object gains and loses, whatever the others serve. */
interface Shift {
  readonly change: ObjectChange;
  readonly added: readonly Route[];
  readonly removed: readonly Route[];
}

export async function hostExposure(cluster: Cluster): Promise<Finding[]> {
  const changes = cluster.changesOf(...ROUTE_KINDS).filter((change) => touches(change, ...FIELDS));
  const shifts = changes.map(shiftOf).filter(({ added, removed }) => added.length + removed.length > 0);
  if (shifts.length === 0) return [];
  const heirs = shifts.some(({ removed }) => removed.length > 0) ? [INGRESS, HTTP_ROUTE] : [];
  const kinds = uniqueBy([...shifts.map(({ change }) => change.ref), ...heirs], kindKey);
  const listings = await Promise.all(kinds.map(({ apiVersion, kind }) => cluster.list({ apiVersion, kind })));
  const before = new RouteTable(listings.flatMap((listing) => listing.before).flatMap(routesOf));
  const after = new RouteTable(listings.flatMap((listing) => listing.after).flatMap(routesOf));
  return shifts.flatMap(({ change, added, removed }) => {
    const opened = added.filter((route) => !before.near(route).some((other) => servedAlready(other, route)));
    const closed = removed.filter((route) => !after.near(route).some((other) => standsInFor(other, route)));
    return [...closing(change, closed, after), ...opening(change, opened, before)];
  });
}

function shiftOf(change: ObjectChange): Shift {
  const had = change.before ? routesOf(change.before) : [];
  const has = change.after ? routesOf(change.after) : [];
  const before = new RouteTable(had);
  const after = new RouteTable(has);
  const added = has.filter((route) => !before.around(route).some((other) => sharesEntrance(other, route)));
  const removed = had.filter((route) => after.around(route).length === 0);
  const places = has.map(({ host, path }) => host + path);
  return mayBeAmongUnknown(removed, places) ? { change, added: [], removed: [] } : { change, added, removed };
}

/** An unstated class may well be the stated one. */
function sharesEntrance(a: Route, b: Route): boolean {
  if (a.entrance === b.entrance) return true;
  return [a, b].some(({ entrance }) => entrance === "") && [a, b].every(({ entrance }) => !entrance.includes("/"));
}

/** Another object's wider path sends the requests elsewhere, unless it has the same backend. So does another's catch-all. */
function standsInFor(other: Route, route: Route): boolean {
  return other.backend === route.backend || (other.path === route.path && route.host !== "");
}

function servedAlready(other: Route, route: Route): boolean {
  return standsInFor(other, route) && sharesEntrance(other, route);
}

class RouteTable {
  private readonly byPath: ReadonlyMap<string, readonly Route[]>;
  private readonly sites: ReadonlySet<string>;

  constructor(routes: readonly Route[]) {
    this.byPath = groupBy(routes, ({ site, path }) => `${site} ${path}`);
    this.sites = new Set(routes.map(({ site }) => site));
  }

  hasHostOf({ site }: Route): boolean {
    return this.sites.has(site);
  }

  /** The routes of the same host that take its path. */
  near({ site, path, isExact }: Route): Route[] {
    const segments = path.split("/");
    const prefixes = new Set(["", ...segments.map((_, index) => segments.slice(0, index + 1).join("/"))]);
    const routes = [...prefixes].flatMap((prefix) => this.byPath.get(`${site} ${prefix}`) ?? []);
    return routes.filter((other) => !other.isExact || (isExact && other.path === path));
  }

  /** Those of a wildcard host too. */
  around(route: Route): Route[] {
    const wildcard = route.host.replace(/^[^.]+/, "*");
    return [...this.near(route), ...(wildcard === route.host ? [] : this.near({ ...route, site: wildcard }))];
  }
}

function closing(change: ObjectChange, routes: readonly Route[], after: RouteTable): Finding[] {
  if (routes.length === 0) return [];
  // Where the host stays, another rule may take a path in a way that only its controller knows, as by a regular expression.
  const isOutage = (route: Route): boolean => route.host !== "" && !after.hasHostOf(route);
  const isDanger = !change.after || routesOf(change.after).length === 0 || routes.some(isOutage);
  const places = routes.map((route) => placeText(route, after));
  return [
    {
      ref: change.ref,
      severity: isDanger ? "danger" : "caution",
      clause: `stops serving ${someOf(places)}`,
      causes: [{ change, paths: FIELDS }],
      identity: ["closes", ...new Set(routes.map(({ host, path }) => host + path).sort())],
    },
  ];
}

function opening(change: ObjectChange, routes: readonly Route[], before: RouteTable): Finding[] {
  if (routes.length === 0) return [];
  const places = routes.map((route) => placeText(route, before));
  const entrances = routes.map(({ entrance }) => entrance).filter((entrance) => entrance !== "");
  return [
    {
      ref: change.ref,
      severity: "caution",
      clause: `starts to serve ${someOf(places)}${entrances.length > 0 ? ` through ${someOf(entrances)}` : ""}`,
      causes: [{ change, paths: FIELDS }],
      identity: ["opens", ...new Set(routes.map(({ host, path, entrance }) => `${host}${path} ${entrance}`).sort())],
    },
  ];
}

/** The path is said only where the other side has the host too. */
function placeText(route: Route, otherSide: RouteTable): string {
  const { host, path } = route;
  if (host === "") return path === "" ? "requests for any host" : `${path} on any host`;
  const hasExactPath = otherSide.near({ ...route, isExact: true }).some(({ isExact }) => isExact);
  if (hasExactPath) return `the paths below ${host}${path}`;
  return otherSide.hasHostOf(route) ? host + path : host;
}

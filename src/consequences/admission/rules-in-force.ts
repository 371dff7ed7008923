import type { PolicyEngine } from "../../apiserver/admission/policy/policy-engine.js";
import { decodeBuiltin } from "../../apiserver/builtin/decode.js";
import type { ClusterView, ListRequest } from "../../apiserver/request.js";
import { needKey } from "../../diff/live-state.js";
import { uniqueBy } from "../../object/collections.js";
import { kindKey, NAMESPACE_KIND, type ObjectRef, refOf, sameKind } from "../../object/identity.js";
import type { JsonObject } from "../../object/json.js";
import { LIMIT_RANGE, RESOURCE_QUOTA } from "../../object/kinds.js";
import { found, type Lookup, unreadable } from "../../object/live-source.js";
import { builtinType } from "../../schema/builtin/index.js";
import type { Sides } from "../change.js";
import type { Cluster } from "../cluster.js";

export type Side = keyof Sides<unknown>;
type Objects = Lookup<readonly JsonObject[]>;

/** What admission consults, before the apply and after it. */
export class RulesInForce {
  /** Absent where no admission policy is bound. */
  policies: PolicyEngine | undefined;
  private readonly lists = new Map<string, Sides<Objects>>();

  constructor(private readonly cluster: Cluster) {}

  /** Reads the policies, with what they consult about these objects. */
  async readPolicies(targets: readonly ObjectRef[]): Promise<void> {
    const { policies, lists, unreadPolicies } = await this.cluster.policiesFor(targets);
    if (unreadPolicies && targets.length > 0) this.cluster.gaps.add(unreadPolicies);
    this.policies = policies;
    for (const [key, stored] of lists) this.lists.set(key, this.withChanges(key, stored));
  }

  /** Reads what governs every object of these namespaces. */
  async readNamespaces(names: readonly string[]): Promise<void> {
    const requests = names.flatMap((namespace) =>
      [LIMIT_RANGE, RESOURCE_QUOTA].map((kind) => ({ ...kind, namespace })),
    );
    await Promise.all([this.readLists(requests), this.readObjects(names.map((name) => ({ ...NAMESPACE_KIND, name })))]);
  }

  /** What cannot be read is a gap of the rule, and refuses nothing. */
  async readLists(requests: readonly ListRequest[]): Promise<void> {
    const reading = requests.map(async (request) => {
      const { before, after } = await this.cluster.list(request, request.namespace);
      const stored = (objects: readonly JsonObject[]): Objects => found(objects.map((one) => this.withDefaults(one)));
      this.lists.set(needKey(request), { before: stored(before), after: stored(after) });
    });
    await Promise.all(reading);
  }

  async readObjects(wanted: readonly ObjectRef[]): Promise<void> {
    const refs = uniqueBy(wanted, needKey);
    const answers = await this.cluster.get(refs);
    for (const [index, ref] of refs.entries()) {
      const sides = answers[index];
      if (sides) this.lists.set(needKey(ref), { before: asList(sides.before), after: asList(sides.after) });
    }
  }

  list(side: Side, request: ListRequest): Objects {
    return this.lists.get(needKey(request))?.[side] ?? unreadable(`${kindKey(request)} was not read`);
  }

  objects(side: Side, request: ListRequest): readonly JsonObject[] {
    const listed = this.list(side, request);
    return listed.state === "found" ? listed.value : [];
  }

  view(side: Side): ClusterView {
    const { serverVersion } = this.cluster;
    return { serverVersion, policies: this.policies, list: (request) => this.list(side, request) };
  }

  private withChanges(key: string, stored: Objects): Sides<Objects> {
    if (stored.state === "unreadable") return { before: stored, after: stored };
    const isListed = (ref: ObjectRef): boolean =>
      [ref, { ...ref, name: undefined }, { ...ref, name: undefined, namespace: undefined }].map(needKey).includes(key);
    const changes = this.cluster.changesOfKey(key.slice(0, key.indexOf("/"))).filter(({ ref }) => isListed(ref));
    const all = stored.state === "found" ? stored.value : [];
    const untouched = all.filter((object) => !this.cluster.changeOf(refOf(object)));
    const on = (side: Side): Objects =>
      found([
        ...untouched.map((one) => this.withDefaults(one)),
        ...changes.map((change) => change[side]).filter((one) => one !== undefined),
      ]);
    return { before: on("before"), after: on("after") };
  }

  /** A manifest of the repository lacks them, and a LimitRange's bounds stand in for the defaults that it omits. */
  private withDefaults(object: JsonObject): JsonObject {
    const type = !this.cluster.isLive && sameKind(refOf(object), LIMIT_RANGE) && builtinType(LIMIT_RANGE);
    return type ? decodeBuiltin(object, type).object : object;
  }
}

function asList(lookup: Lookup<JsonObject>): Objects {
  if (lookup.state === "unreadable") return lookup;
  return found(lookup.state === "found" ? [lookup.value] : []);
}

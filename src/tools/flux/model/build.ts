import { groupOf, inNamespace, NAMESPACE_KIND, refOf, sameKind } from "../../../object/identity.js";
import {
  dig,
  digList,
  digObject,
  digString,
  isObject,
  type Json,
  type JsonObject,
  withValue,
} from "../../../object/json.js";
import { decodedText } from "./base64.js";
import { isOwnedBy, policyOf, titleOf } from "./owner.js";
import { substituted, type Variables } from "./substitute.js";
import { whyTransformed } from "./targets.js";

export interface Kustomization {
  /** With the text of each patch parsed. */
  readonly object: JsonObject;
  /** Absent when it substitutes nothing. */
  readonly variables: Variables | undefined;
}

/** A manifest after Flux's build, as far as that can be told. */
export interface Built {
  readonly object: JsonObject;
  /** Why the real result may differ. */
  readonly unchecked?: string | undefined;
  /** Its real name is in doubt too. */
  readonly nameUnknown?: boolean;
}

/** What `flux build` prints in place of an encrypted value. */
const SOPS_MASK = "**SOPS**";
const ADVICE = ": give it the output of flux build kustomization";
/** These can change any object, and add or rename some. */
const WHOLESALE = ["components", "namePrefix", "nameSuffix", "buildMetadata"];

export function whyEncrypted(manifest: JsonObject): string | undefined {
  const values =
    manifest.kind === "Secret"
      ? ["data", "stringData"].flatMap((field) => Object.values(digObject(manifest, field) ?? {}))
      : [];
  const masked = values.some((value) => typeof value === "string" && (value + decodedText(value)).includes(SOPS_MASK));
  const encrypted = masked || dig(manifest, "sops", "mac") !== undefined;
  return encrypted ? "it is encrypted with SOPS, which kubedelta does not decrypt" : undefined;
}

/** What Flux makes of a manifest before it adds its marks. `accounts` are the ServiceAccounts of the input. */
export function build(
  manifest: JsonObject,
  { object: owner, variables }: Kustomization,
  accounts: readonly JsonObject[],
): Built {
  // Only Flux's own build adds its labels.
  if (isOwnedBy(manifest, owner)) return { object: manifest, unchecked: whyEncrypted(manifest) };
  const title = titleOf(owner);
  const target = digString(owner, "spec", "targetNamespace");
  const moved = target ? movedTo(target, manifest, accounts) : manifest;
  const result = variables && !policyOf(moved, { substitute: "disabled" }) ? substituted(moved, variables) : moved;
  const object = typeof result === "string" ? withIdentity(moved, variables) : result;
  const wholesale = WHOLESALE.find(
    (field) => digString(owner, "spec", field) || digList(owner, "spec", field).length > 0,
  );
  const transformed = wholesale
    ? `${title} has ${wholesale}, which kubedelta does not apply`
    : (whyTransformed(manifest, owner.spec, title) ?? whyTransformed(moved, owner.spec, title));
  const stray = target && serviceNamespaces(object).some((namespace) => namespace !== target);
  const unchecked =
    whyEncrypted(manifest) ||
    (transformed && transformed + ADVICE) ||
    (typeof result === "string" && `${title} substitutes variables in it, and ${result}`) ||
    (stray && `the targetNamespace of ${title} may move the Service that it refers to${ADVICE}`) ||
    undefined;
  const { namespace, name } = refOf(object);
  const renames = wholesale !== undefined && wholesale !== "buildMetadata";
  return {
    object,
    unchecked,
    nameUnknown: renames || (typeof result === "string" && `${namespace}${name}`.includes("${")),
  };
}

/** An object that cannot be built must still be found, or its live counterpart would read as deleted. */
function withIdentity(manifest: JsonObject, variables: Variables | undefined): JsonObject {
  const { namespace = "", name } = refOf(manifest);
  const identity = variables && substituted({ namespace, name }, variables);
  if (typeof identity !== "object") return manifest;
  const named = withValue(manifest, ["metadata", "name"], digString(identity, "name") ?? name);
  return inNamespace(named, digString(identity, "namespace") || undefined);
}

/** Kustomize's `namespace`, which also renames a Namespace and follows the accounts that a binding names. */
function movedTo(target: string, manifest: JsonObject, accounts: readonly JsonObject[]): JsonObject {
  const ref = refOf(manifest);
  if (sameKind(ref, NAMESPACE_KIND)) return withValue(manifest, ["metadata", "name"], target);
  const moved = inNamespace(manifest, target);
  if (groupOf(ref.apiVersion) !== "rbac.authorization.k8s.io" || !manifest.subjects) return moved;
  const follow = (subject: Json): Json => {
    if (!isObject(subject)) return subject;
    const given = accounts
      .map(refOf)
      .some(
        ({ namespace = "default", name }) => name === subject.name && (subject.namespace ?? namespace) === namespace,
      );
    return subject.name === "default" || (given && subject.kind === "ServiceAccount")
      ? { ...subject, namespace: target }
      : subject;
  };
  return { ...moved, subjects: digList(manifest, "subjects").map(follow) };
}

function serviceNamespaces(object: JsonObject): Json[] {
  const services = [
    ...digList(object, "webhooks").map((webhook) => dig(webhook, "clientConfig", "service")),
    dig(object, "spec", "conversion", "webhook", "clientConfig", "service"),
    object.kind === "APIService" ? dig(object, "spec", "service") : undefined,
  ];
  return services.flatMap((service) => (service ? (digString(service, "namespace") ?? "") : []));
}

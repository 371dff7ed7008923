// What a Pod may do to its node. The fields are those that the Pod Security Standards restrict.

import { DEFAULT_CAPABILITIES } from "../../apiserver/admission/pod-security/baseline.js";
import { uniqueBy } from "../../object/collections.js";
import { refOf } from "../../object/identity.js";
import { dig, digList, digString, isNumber, type Json, type JsonObject } from "../../object/json.js";
import type { Path } from "../../object/path.js";
import { containersOf, podSpecOf, templatePathOf } from "../workloads.js";

export interface Power {
  /** Part of a fingerprint. */
  readonly id: string;
  /** Reads on from `gains`. */
  readonly words: string;
  /** The fields behind it. */
  readonly paths: readonly Path[];
}

const HOST_NAMESPACES = {
  hostPID: "the host's processes",
  hostNetwork: "the host's network",
  hostIPC: "the host's IPC",
};

/** The powers that a workload's Pods have afterwards and had not before, the greatest first. */
export function powersGained(before: JsonObject | undefined, after: JsonObject): Power[] {
  const former = before ?? {};
  const containers = containerPairs(former, after);
  const powers = [
    ...containers.flatMap(privilegedMode),
    ...hostNamespaces(former, after),
    ...hostPaths(former, after),
    ...containers.flatMap(capabilities),
    ...containers.flatMap(root),
    ...hostPorts(former, after),
    ...containers.flatMap(escalation),
  ];
  const spec = [...templatePathOf(refOf(after)), "spec"];
  return uniqueBy(powers, ({ id }) => id).map((power) => ({
    ...power,
    paths: power.paths.map((path) => [...spec, ...path]),
  }));
}

/** A container's security context, with what it inherits from the Pod's. */
interface Security {
  readonly isPrivileged: boolean;
  readonly capabilities: readonly string[];
  /** `image`: nothing is said, so the image decides. */
  readonly user: "root" | "image" | "other";
  readonly allowsEscalation: Json | undefined;
}

interface ContainerPair {
  readonly name: string;
  readonly path: Path;
  readonly now: Security;
  /** Of the container with that name. A new one is held against those that go, since it may only be renamed. */
  readonly former: readonly Security[];
}

function nameOf(item: Json): string {
  return digString(item, "name") ?? "";
}

function containerPairs(before: JsonObject, after: JsonObject): ContainerPair[] {
  const names = new Set(containersOf(after).map(nameOf));
  const former = containersOf(before);
  const gone = former.filter((container) => !names.has(nameOf(container)));
  return ["containers", "initContainers"].flatMap((field) =>
    digList(podSpecOf(after), field).map((container) => {
      const name = nameOf(container);
      const same = former.find((other) => nameOf(other) === name);
      return {
        name,
        path: [field, { name }, "securityContext"],
        now: securityOf(container, after),
        former: (same ? [same] : gone).map((other) => securityOf(other, before)),
      };
    }),
  );
}

function securityOf(container: Json, workload: JsonObject): Security {
  const own = (...keys: string[]): Json | undefined => dig(container, "securityContext", ...keys);
  const inherited = (...keys: string[]): Json | undefined =>
    own(...keys) ?? dig(podSpecOf(workload), "securityContext", ...keys);
  const added = digList(own("capabilities"), "add").filter((name) => typeof name === "string");
  return {
    isPrivileged: own("privileged") === true || inherited("windowsOptions", "hostProcess") === true,
    capabilities: added.map((name) => name.toUpperCase().replace(/^CAP_/, "")),
    user: userOf(inherited("runAsUser"), inherited("runAsNonRoot")),
    allowsEscalation: own("allowPrivilegeEscalation"),
  };
}

function userOf(runAsUser: Json | undefined, runAsNonRoot: Json | undefined): Security["user"] {
  if (runAsNonRoot === true) return "other";
  if (!isNumber(runAsUser)) return "image";
  return runAsUser === 0 ? "root" : "other";
}

function containerPower({ name, path }: ContainerPair, id: string, words: string): Power {
  return { id: `${id} ${name}`, words: `${words} in container ${name}`, paths: [path, ["securityContext"]] };
}

function isOrWasPrivileged({ now, former }: ContainerPair): boolean {
  return [now, ...former].some(({ isPrivileged }) => isPrivileged);
}

function privilegedMode(pair: ContainerPair): Power[] {
  const isGained = pair.now.isPrivileged && !pair.former.some(({ isPrivileged }) => isPrivileged);
  return isGained ? [containerPower(pair, "privileged", "privileged mode")] : [];
}

function capabilities(pair: ContainerPair): Power[] {
  const held = pair.former.flatMap((former) => former.capabilities);
  if (isOrWasPrivileged(pair) || held.includes("ALL")) return [];
  return pair.now.capabilities
    .filter((name) => !DEFAULT_CAPABILITIES.has(name) && !held.includes(name))
    .map((name) => containerPower(pair, name, name === "ALL" ? "every capability" : `the capability ${name}`));
}

function root(pair: ContainerPair): Power[] {
  const users = pair.former.map(({ user }) => user);
  if (pair.now.user === "root") return users.includes("root") ? [] : [containerPower(pair, "root", "root")];
  const wasBarred = users.length > 0 && users.every((user) => user === "other");
  if (pair.now.user === "other" || !wasBarred) return [];
  return [containerPower(pair, "image-user", "leave to run as root")];
}

/** It is allowed unless it is forbidden, so stating `true` is news only in a new container. */
function escalation(pair: ContainerPair): Power[] {
  const { now, former } = pair;
  if (isOrWasPrivileged(pair) || now.allowsEscalation === false) return [];
  const wasForbidden = former.every(({ allowsEscalation }) => allowsEscalation === false);
  const isGained = former.length > 0 ? wasForbidden : now.allowsEscalation === true;
  return isGained ? [containerPower(pair, "escalation", "privilege escalation")] : [];
}

function hostNamespaces(before: JsonObject, after: JsonObject): Power[] {
  return Object.entries(HOST_NAMESPACES)
    .filter(([field]) => podSpecOf(after)[field] === true && podSpecOf(before)[field] !== true)
    .map(([field, words]) => ({ id: field, words, paths: [[field]] }));
}

interface HostPath {
  readonly volume: string;
  /** Ends in a slash, so that a prefix is a parent. */
  readonly folder: string;
  readonly isMounted: boolean;
  readonly isWritable: boolean;
}

function hostPathsOf(workload: JsonObject): HostPath[] {
  const mounts = containersOf(workload).flatMap((container) => digList(container, "volumeMounts"));
  const mounted = new Set(mounts.map(nameOf));
  const writable = new Set(mounts.filter((mount) => dig(mount, "readOnly") !== true).map(nameOf));
  return digList(podSpecOf(workload), "volumes").flatMap((volume) => {
    const path = digString(volume, "hostPath", "path");
    if (path === undefined) return [];
    const folder = `${path}/`.replace(/\/+/g, "/");
    const name = nameOf(volume);
    return { volume: name, folder, isMounted: mounted.has(name), isWritable: writable.has(name) };
  });
}

function hostPaths(before: JsonObject, after: JsonObject): Power[] {
  const held = hostPathsOf(before);
  const isHeld = ({ folder, isMounted, isWritable }: HostPath): boolean =>
    held
      .filter((other) => folder.startsWith(other.folder))
      .some((other) => (other.isMounted || !isMounted) && (other.isWritable || !isWritable));
  const mounts = containerPairs({}, after).map(({ path }) => [...path.slice(0, -1), "volumeMounts"]);
  return hostPathsOf(after)
    .filter((hostPath) => !isHeld(hostPath))
    .map(({ volume, folder, isWritable }) => ({
      id: `hostPath ${isWritable ? "rw" : "ro"} ${folder}`,
      words: `${isWritable ? "write access to " : ""}the host's path ${folder.slice(0, -1) || "/"}`,
      paths: [["volumes", { name: volume }], ...mounts],
    }));
}

function hostPortsOf(workload: JsonObject): Power[] {
  return ["containers", "initContainers"].flatMap((field) =>
    digList(podSpecOf(workload), field).flatMap((container) =>
      digList(container, "ports").flatMap((port) => {
        const number = dig(port, "hostPort");
        if (!isNumber(number) || number === 0) return [];
        const id = `hostPort ${number}/${digString(port, "protocol") ?? "TCP"}`;
        return { id, words: `the host's port ${number}`, paths: [[field, { name: nameOf(container) }, "ports"]] };
      }),
    ),
  );
}

/** A Pod on the host's network has every port. */
function hostPorts(before: JsonObject, after: JsonObject): Power[] {
  if ([before, after].some((workload) => podSpecOf(workload).hostNetwork === true)) return [];
  const held = new Set(hostPortsOf(before).map(({ id }) => id));
  return hostPortsOf(after).filter(({ id }) => !held.has(id));
}

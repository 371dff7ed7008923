// Matches the checks of LevelBaseline in k8s.io/pod-security-admission/policy.

import type { Field } from "../../kinds/field.js";
import { APPARMOR_PREFIX } from "../../kinds/pod-annotations.js";
import {
  type CheckedPod,
  type Control,
  type Fault,
  faultsAt,
  hasUserNamespace,
  ofContainers,
  ofPodAndContainers,
  unconfinedProfiles,
  unmaskedProcMounts,
} from "./control.js";

export const DEFAULT_CAPABILITIES = new Set([
  "AUDIT_WRITE",
  "CHOWN",
  "DAC_OVERRIDE",
  "FOWNER",
  "FSETID",
  "KILL",
  "MKNOD",
  "NET_BIND_SERVICE",
  "SETFCAP",
  "SETGID",
  "SETPCAP",
  "SETUID",
  "SYS_CHROOT",
]);

/** Each with the first minor version that allows it. */
const SAFE_SYSCTLS = new Map([
  ["kernel.shm_rmid_forced", 0],
  ["net.ipv4.ip_local_port_range", 0],
  ["net.ipv4.ip_unprivileged_port_start", 0],
  ["net.ipv4.ping_group_range", 0],
  ["net.ipv4.tcp_syncookies", 0],
  ["net.ipv4.ip_local_reserved_ports", 27],
  ["net.ipv4.tcp_fin_timeout", 29],
  ["net.ipv4.tcp_keepalive_intvl", 29],
  ["net.ipv4.tcp_keepalive_probes", 29],
  ["net.ipv4.tcp_keepalive_time", 29],
  ["net.ipv4.tcp_rmem", 32],
  ["net.ipv4.tcp_wmem", 32],
  ["net.ipv4.tcp_notsent_lowat", 37],
  ["net.ipv4.tcp_slow_start_after_idle", 37],
]);
const SELINUX_TYPES = new Map([
  ["", 0],
  ["container_t", 0],
  ["container_init_t", 0],
  ["container_kvm_t", 0],
  ["container_engine_t", 31],
]);

const HANDLERS = [
  ["livenessProbe"],
  ["readinessProbe"],
  ["startupProbe"],
  ["lifecycle", "postStart"],
  ["lifecycle", "preStop"],
];
const CONFINED = "must be runtime/default, or start with localhost/";

/** In the order in which the server names them. */
export const BASELINE: readonly Control[] = [
  { name: "forbidden AppArmor profile", faults: appArmor },
  { name: "non-default capabilities", faults: capabilities },
  {
    name: "host namespaces",
    faults: ({ spec }) => switchedOn([spec.at("hostNetwork"), spec.at("hostPID"), spec.at("hostIPC")]),
  },
  { name: "hostPath volumes", faults: hostPaths },
  { name: "hostPort", faults: hostPorts },
  { name: "probe or lifecycle host", since: 34, faults: handlerHosts },
  { name: "privileged", faults: (pod) => switchedOn(ofContainers(pod, "privileged")) },
  { name: "procMount", faults: (pod) => (hasUserNamespace(pod) ? [] : unmaskedProcMounts(pod)) },
  { name: "seLinuxOptions", faults: seLinux },
  {
    name: "seccompProfile",
    faults: (pod) => (pod.minor < 19 ? seccompAnnotations(pod) : unconfinedProfiles(pod, "seccompProfile")),
  },
  { name: "forbidden sysctls", faults: sysctls },
  { name: "hostProcess", faults: (pod) => switchedOn(ofPodAndContainers(pod, "windowsOptions", "hostProcess")) },
];

function switchedOn(fields: readonly Field[]): Fault[] {
  return faultsAt(fields, ({ value }) => value === true, "may not be true");
}

function stated(fields: readonly Field[]): Fault[] {
  return faultsAt(fields, ({ value }) => Boolean(value), "may not be set");
}

function isAllowed(table: ReadonlyMap<string, number>, { text }: Field, { minor }: CheckedPod): boolean {
  return minor >= (table.get(text) ?? Number.POSITIVE_INFINITY);
}

function isConfined({ text }: Field): boolean {
  return text === "runtime/default" || text.startsWith("localhost/");
}

function appArmor(pod: CheckedPod): Fault[] {
  const annotations = pod.annotations.children.filter(({ step }) => String(step).startsWith(APPARMOR_PREFIX));
  return [
    ...unconfinedProfiles(pod, "appArmorProfile"),
    ...faultsAt(annotations, (one) => !one.isEmpty && !isConfined(one), CONFINED),
  ];
}

function capabilities(pod: CheckedPod): Fault[] {
  return ofContainers(pod, "capabilities", "add")
    .flatMap(({ children }) => children)
    .filter(({ text }) => !DEFAULT_CAPABILITIES.has(text))
    .map((field) => ({ field, reason: `may not be ${field.text}` }));
}

function hostPaths({ spec }: CheckedPod): Fault[] {
  return stated(spec.at("volumes").children.map((volume) => volume.at("hostPath")));
}

function hostPorts({ containers }: CheckedPod): Fault[] {
  const ports = containers.flatMap((container) => container.at("ports").children);
  return stated(ports.map((port) => port.at("hostPort")));
}

function handlerHosts({ containers }: CheckedPod): Fault[] {
  const handlers = containers.flatMap((container) => HANDLERS.map((steps) => container.at(...steps)));
  return stated(handlers.flatMap((handler) => [handler.at("httpGet", "host"), handler.at("tcpSocket", "host")]));
}

function seLinux(pod: CheckedPod): Fault[] {
  return ofPodAndContainers(pod, "seLinuxOptions").flatMap((options) => {
    const type = options.at("type");
    return [
      ...faultsAt([type], () => !isAllowed(SELINUX_TYPES, type, pod), `may not be ${type.text}`),
      ...stated([options.at("user"), options.at("role")]),
    ];
  });
}

function seccompAnnotations({ annotations, containers }: CheckedPod): Fault[] {
  const keys = containers.map((one) => `container.seccomp.security.alpha.kubernetes.io/${one.at("name").text}`);
  const profiles = ["seccomp.security.alpha.kubernetes.io/pod", ...keys].map((key) => annotations.at(key));
  return faultsAt(profiles, (one) => one.exists && one.text !== "docker/default" && !isConfined(one), CONFINED);
}

function sysctls(pod: CheckedPod): Fault[] {
  return pod.spec
    .at("securityContext", "sysctls")
    .children.map((sysctl) => sysctl.at("name"))
    .filter((name) => !isAllowed(SAFE_SYSCTLS, name, pod))
    .map((field) => ({ field, reason: `may not be ${field.text}` }));
}

// Matches validateResourceRequirements and validatePodResources in k8s.io/kubernetes/pkg/apis/core/validation.

import { parseQuantity } from "../../object/quantity.js";
import { forbidField } from "./checks.js";
import type { Field } from "./field.js";

const ONE = 10n ** 9n;
const MILLI = 10n ** 6n;
const CONTAINER_RESOURCE = /^(?:cpu|memory|ephemeral-storage|hugepages-.*|.*kubernetes\.io\/.*|(?!requests\.).*\/.*)$/;
export const POD_RESOURCE = /^(?:cpu|memory|hugepages-.*)$/;
const COUNTED =
  /^(?:pods|services(?:\.nodeports|\.loadbalancers)?|replicationcontrollers|resourcequotas|secrets|configmaps|persistentvolumeclaims)$/;

const isHugePages = ({ step }: Field): boolean => String(step).startsWith("hugepages-");
const isNative = (name: string): boolean => !name.includes("/") || name.includes("kubernetes.io/");

export function mayOvercommit(amount: Field): boolean {
  return isNative(String(amount.step)) && !isHugePages(amount);
}

export function checkResourceName(field: Field, name = String(field.step)): void {
  if (!CONTAINER_RESOURCE.test(name)) field.refuse("is not a resource that a container can have");
}

/** Objects and extended resources are counted. The server rounds up to thousandths before it looks. */
export function checkWholeAmount(amount: Field): void {
  const name = String(amount.step);
  if (!COUNTED.test(name) && (isNative(name) || name.startsWith("requests."))) return;
  const thousandths = (amount.amount + MILLI - 1n) / MILLI;
  // With a binary suffix, the server's thousandths wrap around at 64 bits.
  const isBinary = parseQuantity(amount.value)?.notation === "binary";
  const seen = isBinary ? BigInt.asIntN(64, thousandths) : thousandths;
  if (seen % 1000n === 0n) return;
  amount.refuse(seen === thousandths ? "must be a whole number" : "is too large for the server to count");
}

/** The requests and limits of one container, or a pod's overhead. */
export function checkAmounts(amounts: readonly Field[]): void {
  for (const amount of amounts) {
    checkResourceName(amount);
    checkWholeAmount(amount);
  }
  for (const pages of amounts.filter(isHugePages)) {
    const size = parseQuantity(String(pages.step).slice("hugepages-".length))?.nanos ?? 0n;
    const bytes = (pages.amount + ONE - 1n) / ONE;
    if (size <= 0n || size % ONE !== 0n) pages.refuse("must have a page size in its name, as hugepages-2Mi does");
    else if (bytes % (size / ONE) !== 0n) pages.refuse("must be a whole number of pages");
    if (!amounts.some(({ step }) => step === "cpu" || step === "memory")) pages.refuse("needs cpu or memory beside it");
  }
}

export function checkResources(resources: Field): void {
  if (resources.isEmpty) return;
  const limits = resources.at("limits");
  const requests = resources.at("requests").children;
  checkAmounts([...requests, ...limits.children]);
  for (const request of requests) {
    const limit = limits.at(request.step);
    if (!mayOvercommit(request) && (!limit.exists || request.amount !== limit.amount)) {
      request.refuse("needs a limit of the same amount, as this resource cannot be overcommitted");
    } else if (limit.exists && request.amount > limit.amount) {
      request.refuse(`must be at most the limit of ${limit.text}`);
    }
  }
}

/** The resources that the containers of a pod share. */
export function checkPodResources(spec: Field): void {
  const resources = spec.at("resources");
  if (!resources.exists) return;
  checkResources(resources);
  forbidField(resources.at("claims"), "on a pod, but only on its containers");
  const requests = resources.at("requests").children;
  const limits = resources.at("limits").children;
  for (const amount of [...requests, ...limits]) {
    if (!POD_RESOURCE.test(String(amount.step))) amount.refuse("is not a resource that containers can share");
  }
  for (const amount of [...requests, ...limits.filter(isHugePages)]) {
    if (amount.amount < peakOf(spec, amount.path.slice(-3))) amount.refuse("must cover the containers together");
  }
  for (const container of spec.at("containers").children) {
    for (const shared of limits) {
      const own = container.at("resources", "limits", shared.step);
      if (own.amount > shared.amount) own.refuse(`must be at most the pod's limit of ${shared.text}`);
    }
  }
}

/** The most that the containers need at one time. A sidecar runs beside all that start after it. */
function peakOf(spec: Field, steps: readonly (string | number)[]): bigint {
  let running = 0n;
  let peak = 0n;
  for (const container of spec.at("initContainers").children) {
    const needed = running + container.at(...steps).amount;
    if (needed > peak) peak = needed;
    if (container.at("restartPolicy").text === "Always") running = needed;
  }
  for (const container of spec.at("containers").children) running += container.at(...steps).amount;
  return running > peak ? running : peak;
}

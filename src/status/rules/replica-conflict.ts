import { LAST_APPLIED_PATH } from "../../object/identity.js";
import { dig, digList, digString, type Json } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import { isKnownDeployer } from "../../object/managers.js";
import { memoized } from "../../object/memoized.js";
import { scaleKeys } from "../../schema/scale-keys.js";
import { createdAt } from "../ages.js";
import { oldestFirst } from "../autoscalers.js";
import type { Item } from "../inventory.js";
import { isPaused } from "../paused.js";
import type { Rule, Subject, Suspicion } from "../rule.js";
import { countAt } from "../scaling.js";

/** An autoscaler must be the only one that decides the replicas. */
export const replicaConflict: Rule = (subject) => {
  const { item, inventory } = subject;
  const paths = inventory.autoscalersOf(item).length > 0 ? inventory.scalePathsOf(item) : undefined;
  if (!paths) return undefined;
  const autoscalers = oldestFirst(inventory.autoscalersOf(item));
  const path = scaleKeys(paths.specReplicasPath);
  const conflicts = [withManifest, withOwner, withEachOther].flatMap(
    (find) => find(subject, autoscalers as [Item, ...Item[]], path) ?? [],
  );
  return conflicts.sort((a, b) => a.since - b.since)[0];
};

type ConflictCheck = (
  subject: Subject,
  autoscalers: readonly [Item, ...Item[]],
  path: readonly string[],
) => Suspicion | undefined;

const withManifest: ConflictCheck = ({ item, commands }, [autoscaler], path) => {
  const pin = pinOf(item, path);
  if (!pin) return undefined;
  return {
    message: `${pin.by} pins ${path.join(".")} to ${pin.value}, and each sync undoes what HorizontalPodAutoscaler ${autoscaler.name} sets`,
    since: createdAt(autoscaler),
    evidence: [
      { item, path },
      { item: autoscaler, path: ["status", "desiredReplicas"] },
    ],
    cure: pin.isAnnotation
      ? {
          text: `Remove ${path.join(".")} from the last-applied annotation first, or the count falls to its default, and then from the manifest.`,
          command: commands.kubectl("apply edit-last-applied", item),
        }
      : {
          text: `Remove ${path.join(".")} from the manifest. Do so after the autoscaler has next scaled, or the count falls to its default.`,
        },
  };
};

const isDeployTool = memoized(isKnownDeployer);

function pinOf(
  { object }: Item,
  path: readonly string[],
): { by: string; value: Json; isAnnotation?: true } | undefined {
  const value = dig(object, ...path) ?? null;
  const deployers = digList(object, "metadata", "managedFields").filter(
    (entry) =>
      isDeployTool(digString(entry, "manager") ?? "") &&
      !digString(entry, "subresource") &&
      dig(entry, "fieldsV1", ...path.map((key) => `f:${key}`)) !== undefined,
  );
  const owner = (operation: string): string | undefined =>
    digString(
      deployers.find((entry) => digString(entry, "operation") === operation),
      "manager",
    );
  const applier = owner("Apply");
  if (applier) return { by: applier, value };
  const annotation = digString(object, ...LAST_APPLIED_PATH);
  if (annotation) {
    const stated = statedIn(annotation, path);
    return stated === undefined ? undefined : { by: "the last applied manifest", value: stated, isAnnotation: true };
  }
  // An update also owns what the server defaulted, and the default is 1.
  const updater = value === 1 ? undefined : owner("Update");
  return updater ? { by: updater, value } : undefined;
}

function statedIn(manifest: string, path: readonly string[]): Json | undefined {
  try {
    return dig(parseJson(manifest), ...path) ?? undefined;
  } catch {
    return undefined;
  }
}

const withOwner: ConflictCheck = ({ item, inventory, commands }, autoscalers, path) => {
  for (const owner of inventory.customOwnersOf(item)) {
    const ownerPath = inventory.scalePathsOf(owner)?.specReplicasPath ?? ".spec.replicas";
    const wanted = countAt(owner, ownerPath);
    const foreign = autoscalers.find((autoscaler) => !inventory.customOwnersOf(autoscaler).includes(owner));
    if (wanted === undefined || !foreign || isPaused(owner)) continue;
    return {
      message: `its owner, ${owner.kind} ${owner.name}, asks for ${wanted} replicas, and undoes what HorizontalPodAutoscaler ${foreign.name} sets`,
      since: createdAt(foreign),
      evidence: [
        { item: owner, path: scaleKeys(ownerPath) },
        { item, path },
        { item: foreign, path: ["status", "desiredReplicas"] },
      ],
      cure: {
        text: `Point the autoscaler at the ${owner.kind}, or leave the replicas out of it.`,
        command: commands.kubectl("edit", foreign),
      },
    };
  }
  return undefined;
};

const withEachOther: ConflictCheck = ({ commands }, autoscalers) => {
  const [, second] = autoscalers;
  return (
    second && {
      message: `HorizontalPodAutoscalers ${autoscalers.map(({ name }) => name).join(" and ")} all target it`,
      since: createdAt(second),
      evidence: autoscalers.map((autoscaler) => ({ item: autoscaler, path: ["status", "desiredReplicas"] })),
      cure: { text: "Keep one autoscaler, with the metrics of all.", command: commands.kubectl("delete", second) },
    }
  );
};

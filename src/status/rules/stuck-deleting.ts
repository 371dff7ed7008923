import { dig, digList } from "../../object/json.js";
import { stringifyJson } from "../../object/json-text.js";
import { instantOf } from "../ages.js";
import { conditionsOf } from "../conditions.js";
import type { Rule } from "../rule.js";

/** The conditions in which the namespace controller says what it waits for. */
const NAMESPACE_OBSTACLES = [
  "NamespaceDeletionDiscoveryFailure",
  "NamespaceDeletionContentFailure",
  "NamespaceContentRemaining",
  "NamespaceFinalizersRemaining",
];

/** A deletion that finalizers hold up for long has nobody working on it. */
export const stuckDeleting: Rule = ({ item, commands }) => {
  const since = instantOf(dig(item.object, "metadata", "deletionTimestamp"));
  const own = digList(item.object, "metadata", "finalizers");
  const forContent = item.kindKey === "Namespace" ? digList(item.object, "spec", "finalizers") : [];
  if (since === undefined || own.length + forContent.length === 0) return undefined;
  // The test keeps the patch from removing a finalizer that was added since.
  const patch = [
    { op: "test", path: "/metadata/finalizers", value: own },
    { op: "remove", path: "/metadata/finalizers" },
  ];
  const blockers = own.map(String);
  if (forContent.length > 0) blockers.push("what is left in it");
  return {
    message: `its deletion is held up by ${blockers.join(" and ")}`,
    since,
    evidence: [
      { item, path: ["metadata", "deletionTimestamp"] },
      { item, path: [own.length > 0 ? "metadata" : "spec", "finalizers"] },
      ...conditionsOf(item, NAMESPACE_OBSTACLES, "True").map(({ index }) => ({
        item,
        path: ["status", "conditions", index, "message"],
      })),
    ],
    cure:
      own.length > 0
        ? {
            text: "Bring back the controller that owns the finalizer, or whatever it waits for. Only if it is gone for good, remove the finalizer, which skips its clean-up.",
            command: commands.kubectl("patch", item, "--type=json", "-p", stringifyJson(patch)),
          }
        : {
            text: "Its conditions name the objects or APIs that it waits for.",
            command: commands.kubectl("describe", item),
          },
  };
};

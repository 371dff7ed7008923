// Matches setOverhead, setScheduling and validateOverhead in k8s.io/kubernetes/plugin/pkg/admission/runtimeclass.

import { isSame } from "../kinds/compare.js";
import type { Draft } from "../kinds/draft.js";
import type { Field } from "../kinds/field.js";
import type { ListRequest } from "../request.js";
import { listOrNoteUnknown, named, type Plugin } from "./plugin.js";

const RUNTIME_CLASSES: ListRequest = { apiVersion: "node.k8s.io/v1", kind: "RuntimeClass" };

export const runtimeClass: Plugin = {
  needs: (pod, live) => (!live && pod.at("spec", "runtimeClassName").exists ? [RUNTIME_CLASSES] : []),
  admit(draft) {
    if (draft.live) return;
    const name = draft.at("spec", "runtimeClassName");
    if (!name.exists) {
      setOverhead(draft, undefined);
      return;
    }
    const classes = listOrNoteUnknown(draft, RUNTIME_CLASSES, name, "may add overhead and scheduling rules to the Pod");
    const chosen = classes && named(classes, name.text);
    if (chosen) {
      setOverhead(draft, chosen.at("overhead", "podFixed"));
      mergeScheduling(draft, chosen.at("scheduling"));
    } else if (classes) {
      name.refuse("names no RuntimeClass", "forbidden");
    }
  },
};

function setOverhead(draft: Draft, fixed: Field | undefined): void {
  const overhead = draft.at("spec", "overhead");
  if (!overhead.isEmpty && !(fixed && isSame(overhead, fixed))) {
    overhead.refuse("must be left out, or be the overhead of the Pod's RuntimeClass", "forbidden");
  } else if (fixed?.value) {
    draft.fill(overhead, fixed.value, "comes from the RuntimeClass");
  }
}

function mergeScheduling(draft: Draft, scheduling: Field): void {
  for (const label of scheduling.at("nodeSelector").children) {
    const own = draft.at("spec", "nodeSelector", label.step);
    if (!own.exists) draft.fill(own, label.text, "comes from the RuntimeClass");
    else if (own.text !== label.text) own.refuse("conflicts with the node selector of the RuntimeClass", "forbidden");
  }
  const added = scheduling.at("tolerations").children;
  if (!scheduling.exists) return;
  const tolerations = draft.at("spec", "tolerations");
  const all = [...tolerations.children, ...added];
  // The server keeps only the tolerations that no other one covers, and the first of those that are equal.
  const kept = all.filter((one, at) =>
    all.every((other, index) => index === at || !covers(other, one) || (index > at && isSame(one, other))),
  );
  const merged = kept.map(({ value }) => value ?? null);
  if (merged.length > 0) draft.fill(tolerations, merged, "is merged with the tolerations of the RuntimeClass");
}

function covers(wide: Field, narrow: Field): boolean {
  if (isSame(wide, narrow)) return true;
  const same = (name: string): boolean => wide.at(name).text === narrow.at(name).text;
  const isExists = wide.at("operator").text === "Exists";
  const limit = wide.at("tolerationSeconds");
  const wanted = narrow.at("tolerationSeconds");
  const isShorter =
    wide.at("effect").text === "NoExecute" && limit.exists && (!wanted.exists || wanted.number > limit.number);
  return (
    (same("key") || (isExists && wide.at("key").isEmpty)) &&
    (same("effect") || wide.at("effect").isEmpty) &&
    !isShorter &&
    (isExists || (narrow.at("operator").text === "Equal" && same("value")))
  );
}

// What the DefaultStorageClass and DefaultIngressClass plugins share. The choice matches GetDefaultClass in
// k8s.io/kubernetes/pkg/volume/util.

import type { Field } from "../kinds/field.js";
import type { ListRequest } from "../request.js";
import { listOrNoteUnknown, nameOf, type Plugin } from "./plugin.js";

interface Classes {
  readonly list: ListRequest;
  /** The field of the spec that names a class. */
  readonly field: string;
  /** The path of the older annotation that names one. */
  readonly annotation: readonly string[];
  /** The annotations that mark a class as the default. */
  readonly marks: readonly string[];
}

/** Gives the cluster's default class to a new object that names none. */
export function defaultClassPlugin({ list, field, annotation, marks }: Classes): Plugin {
  const wantsDefault = (object: Field, live: Field | undefined): boolean =>
    !live && !object.at("spec", field).exists && !object.at(...annotation).exists;
  const isDefault = (one: Field): boolean =>
    marks.some((key) => one.at("metadata", "annotations", key).text === "true");
  return {
    needs: (object, live) => (wantsDefault(object, live) ? [list] : []),
    admit(draft) {
      if (!wantsDefault(draft.at(), draft.live)) return;
      const className = draft.at("spec", field);
      const classes = listOrNoteUnknown(draft, list, className, "may be set to a default class") ?? [];
      const [chosen] = classes.filter(isDefault).sort(newestFirst);
      if (chosen) draft.fill(className, nameOf(chosen), `is set to the cluster's default ${list.kind}`);
    },
  };
}

/** Classes of the same age go by name. */
function newestFirst(a: Field, b: Field): number {
  if (createdAt(a) !== createdAt(b)) return createdAt(a) > createdAt(b) ? -1 : 1;
  return nameOf(a) < nameOf(b) ? -1 : 1;
}

/** A class of the same input has no timestamp yet, and will be the newest. */
function createdAt(object: Field): string {
  return object.at("metadata", "creationTimestamp").text || "9999";
}

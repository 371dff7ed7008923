import { KubedeltaError } from "../../../object/errors.js";
import type { Json } from "../../../object/json.js";
import { documentsOf } from "../../../yaml/documents.js";

/** Argo CD reads no further than the first document. `place` names the text in a message. */
export function readFirstDocument(text: string, place: string): Json {
  for (const document of documentsOf(text)) {
    if ("fault" in document) throw new KubedeltaError(`${place}: ${document.fault.message}`);
    // Comments before the first separator are no document.
    if (document.value !== null) return document.value;
  }
  return null;
}

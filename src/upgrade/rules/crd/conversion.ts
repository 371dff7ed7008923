import { digObject, digString, type JsonObject, jsonEqual, withValue } from "../../../object/json.js";
import { type Claim, describeEdit, type Pair } from "../../claim.js";
import type { Crd } from "../../decode-crd.js";

const SOURCE = ["spec", "conversion"];
const CA_BUNDLE = ["webhook", "clientConfig", "caBundle"];

/** Only a running webhook can show that it converts. */
export function* conversion({ before, after }: Pair<Crd>): Iterable<Claim> {
  const was = digObject(before.json, ...SOURCE) ?? {};
  const now = digObject(after.json, ...SOURCE) ?? {};
  // A cluster's CRD has the bundle injected, which the file leaves to the injector again.
  const edit = { before: digString(now, ...CA_BUNDLE) ? was : withValue(was, CA_BUNDLE, undefined), after: now };
  if (jsonEqual(edit.before, edit.after)) return;
  const from = converterOf(was);
  const to = converterOf(now);
  const message = from === to ? "the conversion webhook's settings change" : describeEdit("conversion", from, to);
  yield { rule: "conversion-changed", message, source: SOURCE, ...edit };
}

function converterOf(conversion: JsonObject): string {
  const client = digObject(conversion, "webhook", "clientConfig");
  const service = digObject(client, "service");
  if (service) return `${service.namespace}/${service.name}:${service.port}${service.path ?? ""}`;
  return digString(client, "url") ?? "None";
}

import { write } from "../../../src/apiserver/write.js";
import { isList, isObject } from "../../../src/object/json.js";
import { mapItems, mapValues } from "../../../src/object/transform.js";
import { typeFromCrd } from "../../../src/schema/from-crd.js";
import { emptyCluster } from "../../../src/upgrade/witness/replay.js";
import { randomValue } from "../../differential/random-values.js";
import { rules } from "./support.js";

/** What the model stores for a create or an update under strict validation. Undefined for a refusal. */
export function stored(type, object, live = undefined) {
  const outcome = write({ type, object, live, clusterView: emptyCluster(rules) }, { merged: false, strict: true });
  return outcome.refusals.length > 0 ? undefined : outcome.object;
}

function withOddValues(value, random) {
  if (random.chance(0.06))
    return random.pick([null, "", 0, -1, 1.5, 31, "UPPER", "a-long-name-of-more-than-twenty", [], {}]);
  if (isList(value)) return mapItems(value, (item) => withOddValues(item, random));
  return isObject(value) ? mapValues(value, (child) => withOddValues(child, random)) : value;
}

/** Random objects that a CRD accepts. They owe nothing to the search under test. */
export function acceptedObjects(crd, random, tries, version = "v1") {
  const type = typeFromCrd(crd, `${crd.spec.group}/${version}`);
  const spec = type.schema.properties?.get("spec");
  const objects = Array.from({ length: tries }, (_, index) => ({
    apiVersion: type.apiVersion,
    kind: type.kind,
    metadata: { name: `object-${index}` },
    ...(spec && { spec: withOddValues(randomValue(spec, random), random) }),
  }));
  return objects.filter((object) => stored(type, object));
}

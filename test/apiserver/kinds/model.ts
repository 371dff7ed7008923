import {
  admissionNeeds,
  admit,
  needsReadLiveFields,
  validateAdmission,
} from "../../../src/apiserver/admission/index.js";
import { decodeBuiltin } from "../../../src/apiserver/builtin/decode.js";
import { ruleEngine } from "../../../src/apiserver/cel/engine.js";
import { prepareBuiltin } from "../../../src/apiserver/kinds/index.js";
import { validateMetadata } from "../../../src/apiserver/metadata/validate.js";
import type { Outcome } from "../../../src/apiserver/outcome.js";
import type { ClusterView, ListRequest } from "../../../src/apiserver/request.js";
import { refOf } from "../../../src/object/identity.js";
import { type JsonObject, jsonEqual } from "../../../src/object/json.js";
import { found } from "../../../src/object/live-source.js";
import { formatPath } from "../../../src/object/path.js";
import { builtinType } from "../../../src/schema/builtin/index.js";
import { instantiate, loadSamples } from "../../support/samples/index.js";

const SAMPLES = loadSamples();

/** A copy of a sample that a test may edit in place. */
export function sample(kind: string, name: string, namespace = "shop") {
  return instantiate(
    SAMPLES.find((one) => one.kind === kind && one.metadata.name === name),
    1,
    namespace,
  );
}

export function surroundingsOf(objects: readonly JsonObject[] = [], serverVersion = "v1.34.3"): ClusterView {
  const matches = (need: ListRequest) => (one) =>
    one.kind === need.kind &&
    (need.name ?? one.metadata.name) === one.metadata.name &&
    (need.namespace ?? one.metadata.namespace) === one.metadata.namespace;
  return { serverVersion, rules: ruleEngine, list: (need) => found(objects.filter(matches(need))) };
}

/** Decoding, admission and the kind's own rules. It throws if they list anything that `admissionNeeds` left out. */
export function predict(manifest: JsonObject, live?: JsonObject, cluster = surroundingsOf()): Outcome {
  const type = builtinType(manifest, cluster.serverVersion);
  const decoded = decodeBuiltin(manifest, type);
  if (decoded.refusals.length > 0) return decoded;
  const needs = admissionNeeds(manifest, live && !needsReadLiveFields(refOf(manifest)) ? {} : live);
  const list = (need: ListRequest) => {
    if (!needs.some((one) => jsonEqual(one, need))) throw new Error(`Undeclared need: ${JSON.stringify(need)}`);
    return cluster.list(need);
  };
  const request = { type, live, clusterView: { ...cluster, list } };
  const admitted = admit({ ...request, object: decoded.object });
  const prepared = prepareBuiltin({ ...request, object: admitted.object });
  const validated = validateAdmission({ ...request, object: decodeBuiltin(prepared.object, type).object });
  return {
    object: validated.object,
    effects: [...admitted.effects, ...prepared.effects, ...validated.effects],
    refusals: [
      ...admitted.refusals,
      ...prepared.refusals,
      ...validated.refusals,
      ...validateMetadata(prepared.object.metadata, ["metadata"]),
    ],
  };
}

export const refusalsOf = ({ refusals }: Outcome) => refusals.map(({ cause, path }) => `${cause} ${formatPath(path)}`);
export const effectsOf = ({ effects }: Outcome) => effects.map(({ kind, path }) => `${kind} ${formatPath(path)}`);

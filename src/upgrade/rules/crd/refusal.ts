import { decodeBuiltin } from "../../../apiserver/builtin/decode.js";
import { prepareBuiltin } from "../../../apiserver/kinds/index.js";
import { validateMetadata } from "../../../apiserver/metadata/validate.js";
import type { Refusal } from "../../../apiserver/outcome.js";
import { formatPath, type Path } from "../../../object/path.js";
import type { Schema } from "../../../schema/schema.js";
import { type Claim, quote, type Tools } from "../../claim.js";
import { type Crd, crdType } from "../../decode-crd.js";
import { emptyCluster } from "../../witness/replay.js";

/** The server must accept the new CRD. What it refuses only as an update has rules of its own. */
export function* refusal(
  { before, after }: { readonly before: Crd | undefined; readonly after: Crd },
  tools: Tools,
): Iterable<Claim> {
  const flaws = flawsOf(after, tools);
  // The old CRD is in use, so whatever it shares with the new one gets past its server.
  const tolerated = new Set(flaws.length > 0 && before ? flawsOf(before, tools).map(sentenceOf) : []);
  for (const flaw of flaws.filter((one) => !tolerated.has(sentenceOf(one)))) {
    const message = `the server refuses the CRD${flaw.cause === "unknown-field" ? " under strict validation" : ""}: ${sentenceOf(flaw)}`;
    yield {
      rule: "crd-refused",
      message,
      source: flaw.path,
      after: { path: formatPath(flaw.path), value: flaw.value ?? null },
    };
  }
}

function flawsOf({ manifest, versions }: Crd, { rules }: Tools): Refusal[] {
  const type = crdType();
  const { status: _, ...stated } = manifest;
  const { object, refusals } = decodeBuiltin(stated, type);
  if (refusals.some(({ cause }) => cause === "invalid")) return [...refusals];
  const flaws = [
    ...refusals,
    ...prepareBuiltin({ type, object, live: undefined, surroundings: emptyCluster(undefined) }).refusals,
    ...validateMetadata(object.metadata, ["metadata"]),
  ];
  function checkRules(schema: Schema | boolean | undefined, path: Path): void {
    if (typeof schema !== "object") return;
    for (const [index, { rule }] of (schema.rules ?? []).entries()) {
      const error = rules?.syntaxError(rule);
      if (error)
        flaws.push({
          cause: "invalid",
          path: [...path, "x-kubernetes-validations", index, "rule"],
          reason: `does not parse: ${error}`,
        });
    }
    for (const [key, child] of schema.properties ?? []) checkRules(child, [...path, "properties", key]);
    for (const key of ["items", "additionalProperties"] as const) checkRules(schema[key], [...path, key]);
  }
  for (const { type, index } of rules ? versions : [])
    checkRules(type.schema, ["spec", "versions", index, "schema", "openAPIV3Schema"]);
  return flaws;
}

function sentenceOf({ path, reason, value }: Refusal): string {
  return `${formatPath(path)} ${reason}${value === undefined ? "" : ` (it is ${quote(value)})`}`;
}

import { LAST_APPLIED, refOf, SECRET_KIND, sameKind } from "../object/identity.js";
import { dig, digObject, type JsonObject, jsonEqual, withValue } from "../object/json.js";
import { WITHHELD, withholdSecretValues } from "./withhold-secrets.js";

const MASK = "***";
const VALUE_FIELDS = [["data"], ["stringData"], ["binaryData"]];
const METADATA_FIELDS = [
  ["metadata", "labels"],
  ["metadata", "annotations"],
];

export interface ObjectPair {
  readonly live: JsonObject | undefined;
  readonly predicted: JsonObject | undefined;
}

/** True for a Secret and for a Helm release record. */
export function isSensitive(object: JsonObject | undefined): boolean {
  return object !== undefined && (sameKind(refOf(object), SECRET_KIND) || withholdSecretValues(object) !== object);
}

/** Masks each value of a Secret, and whatever in its metadata could give one away. Equal values get equal masks. */
export function maskSecrets({ live, predicted }: ObjectPair): ObjectPair & { readonly paths: readonly string[][] } {
  const sides = [live, predicted].filter((side) => side !== undefined);
  const keysUnder = (object: JsonObject, field: string[]): string[][] =>
    Object.keys(digObject(object, ...field) ?? {}).map((key) => [...field, key]);
  const paths = sides.flatMap((side) => {
    const withheld = withholdSecretValues(side);
    const telling = (path: string[]): boolean => path.at(-1) === LAST_APPLIED || dig(withheld, ...path) === WITHHELD;
    return [
      ...VALUE_FIELDS.flatMap((field) => keysUnder(side, field)),
      ...METADATA_FIELDS.flatMap((field) => keysUnder(side, field)).filter(telling),
    ];
  });
  const masked = (
    object: JsonObject | undefined,
    other: JsonObject | undefined,
    when: string,
  ): JsonObject | undefined =>
    object &&
    paths.reduce((result, path) => {
      const [value, counterpart] = [dig(object, ...path), dig(other, ...path)];
      const differs = counterpart !== undefined && !jsonEqual(value, counterpart);
      return value === undefined ? result : withValue(result, path, differs ? `${MASK} (${when})` : MASK);
    }, object);
  return { live: masked(live, predicted, "before"), predicted: masked(predicted, live, "after"), paths };
}

import { FAILSAFE_SCHEMA, Type } from "js-yaml";
import { isNumber } from "../object/json.js";
import { type PlainValue, readInteger, resolvePlain } from "../object/yaml-scalar.js";

const CORE = "tag:yaml.org,2002:";
export const MERGE_TAG = `${CORE}merge`;
/** The tag of unquoted text that is not a string. */
export const PLAIN_TAG = "!kubedelta/plain";

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** A tag such as `!!int`, which fails on text of another type. */
function checkedTag(name: string, accepts: (value: PlainValue | undefined, text: string) => boolean): Type {
  return new Type(CORE + name, {
    kind: "scalar",
    resolve: (text: string | null) => accepts(resolvePlain(text ?? ""), text ?? ""),
    construct: (text: string | null) => resolvePlain(text ?? ""),
  });
}

const binary = new Type(`${CORE}binary`, {
  kind: "scalar",
  resolve: (text: string | null) => {
    const encoded = (text ?? "").replace(/[\r\n]/g, "");
    return encoded.length % 4 === 0 && BASE64.test(encoded);
  },
  construct: (text: string | null) => Buffer.from(text ?? "", "base64").toString(),
});

/** kubectl ignores a tag that it does not know, and keeps a scalar under one as a string. */
const otherTags = (["scalar", "sequence", "mapping"] as const).map(
  (kind) => new Type("", { kind, multi: true, construct: (value: unknown) => value ?? "" }),
);

export const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type(PLAIN_TAG, {
      kind: "scalar",
      resolve: (text: string) => resolvePlain(text) !== undefined,
      construct: resolvePlain,
    }),
    new Type(MERGE_TAG, { kind: "scalar", resolve: (text: string) => text === "<<" }),
  ],
  explicit: [
    checkedTag("null", (value) => value === null),
    checkedTag("bool", (value) => typeof value === "boolean"),
    checkedTag("int", (_, text) => readInteger(text.replaceAll("_", "")) !== undefined),
    checkedTag("float", isNumber),
    binary,
    ...otherTags,
  ],
});

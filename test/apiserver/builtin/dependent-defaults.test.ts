import { expect, test } from "vitest";
import { decodeBuiltin } from "../../../src/apiserver/builtin/decode.js";
import { builtinType } from "../../../src/schema/builtin/index.js";
import recorded from "./dependent-defaults.generated.json" with { type: "json" };

// `npm run facts` records each probe in which one field decided another. The table cannot hold those; a rule must.
test.each(recorded)("$cause decides $affects", ({ sent, stored }) => {
  const type = builtinType(sent);
  expect(decodeBuiltin(sent, type).object).toEqual(stored);
  expect(decodeBuiltin(stored, type).object).toBe(stored);
});

import { expect, it } from "vitest";
import { fitsGlob } from "../../src/tools/argocd/model/glob.js";

it.each([
  ["*", "", true],
  ["{,apps}", "", true],
  ["https://*", "https://example.com/a/b", true],
  ["a?b", "a/b", true],
  ["*.k8s.io", "a-k8s.io", false],
  ["{a,b{c,d}}-*", "bd-1", true],
  ["shop-[0-9]", "shop-7", true],
  ["shop-[!0-9]", "shop-7", false],
  ["[^a]", "b", false],
  ["[*?]", "?", true],
  ["a,b", "a", false],
  ["a|b", "a", false],
  ["prod (eu+us)*", "prod (eu+us) 1", true],
  ["a\\*", "a*", true],
  ["a\\*", "ab", false],
  ["\\d", "d", true],
  ["[a", "a", false],
])("the glob %j on %j gives %s", (glob, text, fits) => {
  expect(fitsGlob(text, glob)).toBe(fits);
});

import { describe, expect, it } from "vitest";
import { findDigests, maskDigests } from "../../src/report/mask-digests.js";

const hex = (length: number, digits = "0a1b") => digits.repeat(length).slice(0, length);
const annotated = (annotations) => ({ spec: { template: { metadata: { annotations } } } });

describe("findDigests", () => {
  it.each([
    ["checksum/config", hex(8)],
    ["checksum/secret", "3862109841"],
    ["rollme", hex(64)],
    ["secret-version", hex(40)],
    ["checksum/git-credentials", hex(40)],
    ["revision", hex(64)],
    ["reloaded-from", `{"name":"db","hash":"${hex(40)}"}`],
  ])("takes %s: %s for one", (key, value) => {
    expect([...findDigests([annotated({ [key]: value })]).keys()]).toEqual([value]);
  });

  it.each([
    ["GIT_COMMIT", hex(40)],
    ["app.kubernetes.io/version", hex(40)],
    ["RELATED_IMAGE", `example.com/web@sha256:${hex(64)}`],
    ["pod-template-hash", "5d8f7c6b9d"],
    ["nginx.ingress.kubernetes.io/upstream-hash-by", "$request_uri"],
    ["HASH_ALGORITHM", "sha256"],
    ["tenant", "0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f"],
  ])("leaves %s: %s", (key, value) => {
    expect(findDigests([annotated({ [key]: value }), { env: [{ name: key, value }] }]).size).toBe(0);
  });
});

describe("maskDigests", () => {
  it("tells the sides apart only where a digest changes", () => {
    const [one, two, same] = [hex(64, "1a"), hex(64, "2b"), hex(64, "3c")];
    const live = annotated({ a: one, b: two, c: same });
    const predicted = annotated({ a: two, b: one, c: same });
    expect(maskDigests({ live, predicted })).toEqual({
      live: annotated({ a: "*** (before)", b: "*** (before)", c: "***" }),
      predicted: annotated({ a: "*** (after)", b: "*** (after)", c: "***" }),
    });
  });
});

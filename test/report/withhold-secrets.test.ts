import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { LAST_APPLIED } from "../../src/object/identity.js";
import { WITHHELD, withholdSecretValues } from "../../src/report/withhold-secrets.js";

const VALUE = 'hunter2 "quoted"';
const secret = (metadata = {}, data = { password: btoa(VALUE) }) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", ...metadata },
  data,
});

it("keeps the keys and drops the values, without touching its input", () => {
  const original = secret({}, JSON.parse('{"__proto__": "YQ==", "b": "Yg=="}'));
  expect(JSON.stringify(withholdSecretValues(original).data)).toBe('{"__proto__":"","b":""}');
  expect(original.data.b).toBe("Yg==");
});

it("does the same inside the last-applied annotation", () => {
  const applied = {
    ...secret({ annotations: { note: "was swordfish" } }),
    stringData: { old: "swordfish", gone: null },
  };
  const { metadata } = withholdSecretValues(
    secret({ annotations: { [LAST_APPLIED]: `${JSON.stringify(applied)}\n` } }),
  );
  expect(JSON.parse(metadata.annotations[LAST_APPLIED])).toEqual({
    ...secret({ annotations: { note: WITHHELD } }, { password: "" }),
    stringData: { old: "", gone: null },
  });
});

it("replaces a last-applied annotation that it cannot read by another that is no JSON", () => {
  const { metadata } = withholdSecretValues(secret({ annotations: { [LAST_APPLIED]: '{"data": "hunter2' } }));
  expect(metadata.annotations[LAST_APPLIED]).toBe(WITHHELD);
});

it.each([
  ["note", `the password is ${VALUE}.`],
  ["note", `{"x": ${JSON.stringify(VALUE)}}`],
  ["url", `postgres://me:${encodeURIComponent(VALUE)}@db`],
  ["copy", btoa(VALUE)],
  ["earlier", '{"stringData": {"password": "an older one"}}'],
  ["id", createHash("md5").update(VALUE).digest("hex")],
  ["id", createHash("sha256").update(VALUE).digest("base64")],
  ["state", gzipSync(JSON.stringify(secret())).toString("base64")],
  ["reconcile.external-secrets.io/data-hash", "12345"],
  ["checksum/config", "12345"],
  ["rev", createHash("sha256").update(VALUE).digest("hex").slice(0, 8)],
  ["rev", "db-3fa85f"],
  ["rev", "20481096"],
  ["rev", "fadebeef"],
])("withholds the annotation or label %s: %s", (key, text) => {
  const { metadata } = withholdSecretValues(secret({ annotations: { [key]: text }, labels: { [key]: text } }));
  expect([metadata.annotations, metadata.labels]).toEqual([{ [key]: WITHHELD }, { [key]: WITHHELD }]);
});

it("keeps ordinary labels and annotations", () => {
  const metadata = {
    labels: { "helm.sh/chart": "shop-1.2.3", tier: "the-facade" },
    annotations: {
      "vault.hashicorp.com/role": "shop",
      "kubernetes.io/service-account.uid": "0f8fad5b-d9cb-469f-a165-70867728950e",
    },
  };
  expect(withholdSecretValues(secret(metadata, { count: btoa("1") })).metadata).toEqual({ name: "db", ...metadata });
});

it("keeps the marks by which a deploy tool knows its objects", () => {
  const metadata = {
    labels: { "applyset.kubernetes.io/part-of": `applyset-${"a1".repeat(21)}Q-v1` },
    annotations: {
      "argocd.argoproj.io/tracking-id": "postgres:/Secret:shop/db",
      "meta.helm.sh/release-name": "postgres",
    },
  };
  expect(withholdSecretValues(secret(metadata, { user: btoa("postgres") })).metadata).toMatchObject(metadata);
});

it("covers a Helm release in a ConfigMap, and no other object", () => {
  const release = { ...secret({ labels: { owner: "helm" } }, { release: "H4sI" }), kind: "ConfigMap" };
  expect(withholdSecretValues(release).data).toEqual({ release: "" });
  for (const other of [
    { ...secret(), kind: "ConfigMap" },
    { ...secret(), apiVersion: "example.com/v1" },
  ]) {
    expect(withholdSecretValues(other)).toBe(other);
  }
});

it("keeps the labels by which Helm finds a release's records", () => {
  const labels = { owner: "helm", name: "preview-3fa85f64", modifiedAt: "1700000000", version: "3" };
  expect(withholdSecretValues(secret({ labels })).metadata.labels).toEqual(labels);
});

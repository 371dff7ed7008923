import { describe, expect, it } from "vitest";
import { diffAgainst, entryOf, scenario } from "../support/offline.js";

const placesOf = ({ notes }) => notes.map(({ kind, path }) => `${kind} ${path}`);

describe("notes", () => {
  it.each([
    ["port-key--add-udp-client", ["ineffective spec.ports[port=5353,protocol=UDP]"]],
    ["string-data--key-removed-client", ["ineffective data.shape"]],
    ["field-removed--co-owned", ["ineffective data.shape"]],
    ["server-owned--custom-status", ["ineffective status"]],
    ["account-alias--old-field-edited", ["ineffective spec.jobTemplate.spec.template.spec.serviceAccount"]],
    ["drift--key-added-by-hand", ["foreign data.shape"]],
    ["autoscaled--still-stated", ["conflict spec.replicas"]],
    ["injected--sidecar", []],
    ["string-data--applied-again", []],
    ["server-owned--crd-status", []],
    ["quantity--canonical-form", []],
  ])("%s", async (name, expected) => {
    expect(placesOf(await entryOf(name))).toEqual(expected);
  });

  it("names a misspelt field: refused under strict validation, ineffective without it", async () => {
    const strict = await entryOf("pruning--unknown-field");
    const lax = await entryOf("pruning--unknown-field", { validate: false });

    expect(strict).toMatchObject({
      action: "rejected",
      reasons: [{ cause: "unknown-field", message: expect.stringContaining("did you mean") }],
    });
    expect(lax).toMatchObject({ action: "unchanged", notes: [{ kind: "ineffective", path: strict.reasons[0].path }] });
  });

  it("counts what the server erases, and lists it under explain", async () => {
    const { live, desired } = scenario("crd-empty-list--all-three");
    const [quiet, explained] = await Promise.all(
      [false, true].map((explain) => diffAgainst(live, desired, { explain })),
    );

    expect([quiet.summary.normalized, quiet.resources[0].notes]).toEqual([3, []]);
    expect(explained.resources[0].notes.map(({ path, line }) => [path, line])).toEqual([
      ["spec.names.categories", 11],
      ["spec.names.shortNames", 12],
      ["spec.versions[0].additionalPrinterColumns", 17],
    ]);
  });

  it("does not count a zero value that clears a field as erased", async () => {
    const entry = await entryOf("zero-omitted--read-only-cleared", { explain: true });
    expect(entry.changes).toMatchObject([{ op: "remove", before: true }]);
    expect(entry.notes).toEqual([]);
  });

  it("says what the server will allocate", async () => {
    expect(placesOf(await entryOf("create--service"))).toContain("unknown spec.clusterIP");
  });

  it("says that an object is being deleted", async () => {
    const { live, desired } = scenario("drift--image-edited");
    live[0].metadata.deletionTimestamp = "2026-01-01T00:00:00Z";
    expect(placesOf((await diffAgainst(live, desired)).resources[0])).toEqual(["unknown "]);
  });

  it("explains a null that server-side apply made", async () => {
    const { reasons } = await entryOf("refused--emptied-object");
    expect(reasons).toMatchObject([{ path: "spec.cache", message: expect.stringContaining("turns it into null") }]);
  });
});

it("doubts a new node port outside the default range", async () => {
  const ports = [80, 30080].map((nodePort) => ({ name: `p${nodePort}`, port: nodePort, nodePort }));
  const service = { apiVersion: "v1", kind: "Service", metadata: { name: "web" }, spec: { type: "NodePort", ports } };
  const [{ notes }] = (await diffAgainst([], [service])).resources;
  expect(notes.filter(({ message }) => message.includes("range of node ports")).map(({ path }) => path)).toEqual([
    "spec.ports[port=80,protocol=TCP].nodePort",
  ]);
});

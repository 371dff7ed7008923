import { expect, it } from "vitest";
import { workspace } from "../cli/run.js";

const STRAY = "second line of hunter2";
const secret = (fields) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", namespace: "default" },
  ...fields,
});
const list = (...items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });

it.each([
  ["data", ""],
  ["data", null],
  ["data", "not base64"],
  ["stringData", ""],
  ["stringData", 1],
])("does not quote a key that no Secret may have, in %s with the value %j", async (field, value) => {
  const { run } = workspace({
    "secret.json": JSON.stringify(secret({ [field]: { [STRAY]: value } }), null, 2),
    "none.json": list(),
    "one.json": list(secret({ data: { a: "YQ==" } })),
  });
  for (const command of [
    "diff secret.json --live none.json --explain -o json",
    "diff secret.json --live one.json --server-side --explain -o unified",
    "diff secret.json --live one.json --explain -o json",
    "lint secret.json -o json",
  ]) {
    const { stdout, stderr } = await run(command);
    expect(stdout, command).toMatch(/Secret|"checked": 1/);
    expect(stdout + stderr, command).not.toContain("hunter2");
  }
});

it("gives the line of such a key, and the key itself with --show-secrets", async () => {
  const { run } = workspace({
    "secret.yaml": `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n  a: YQ==\n  ${STRAY}: ""\n`,
    "none.json": list(),
  });
  const { stdout } = await run("diff secret.yaml --live none.json -o json");
  expect(JSON.parse(stdout).resources[0].reasons).toMatchObject([{ path: 'data["***"]', line: 6 }]);
  expect((await run("diff secret.yaml --live none.json --show-secrets")).stdout).toContain(STRAY);
});

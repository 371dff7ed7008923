import { expect, it } from "vitest";
import { snapshotOf } from "../support/offline.js";
import { workspace } from "./run.js";

const DAY_MS = 86_400_000;
const manifest = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "web", namespace: "shop" } };
const takenAt = (time: string) =>
  snapshotOf({ serverVersion: "v1.34.3", manifest, live: manifest }).replace("2026-01-01T00:00:00Z", time);
const daysOld = (days: number) => takenAt(new Date(Date.now() - days * DAY_MS).toISOString());
const FILES = {
  "app.json": JSON.stringify(manifest),
  old: daysOld(30.5),
  future: daysOld(-1),
  undated: takenAt("once"),
};

it.each(["31d", "30d13h", "800h"])("takes a snapshot that is younger than %s", async (age) => {
  expect(await workspace(FILES).run(`diff app.json --live old --max-age ${age}`)).toMatchObject({ code: 0 });
});

it.each([
  ["diff app.json --live old --max-age 30d", /old is 30d12h\w* old \(taken .*\), and --max-age is 30d/],
  ["status --live old --max-age 90m", /old is 30d12h\w* old .* is 1h30m/],
  ["upgrade kube://widgets.example.com kube://widgets.example.com --live old --max-age 1h", /old is 30d12h\w* old/],
  ["diff app.json --live app.json --max-age 1h", /plain list, which does not say when it was taken/],
  ["diff app.json --live future --max-age 1h", /in the future/],
  ["diff app.json --live undated --max-age 1h", /capturedAt of undated is no time/],
  ["diff app.json --max-age 1h", /needs --live/],
  ["diff app.json --live old --max-age 0", /more than zero/],
  ["diff app.json --live old --max-age=", /Use a time such as/],
  ["diff app.json --live old --max-age 1w", /Use a time such as/],
])("refuses %s", async (command, message) => {
  expect(await workspace(FILES).run(command)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

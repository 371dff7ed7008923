import { describe, expect, it } from "vitest";
import { nextStart, parseSchedule } from "../../src/tools/argocd/model/cron.js";
import { comparedRevision, syncedRevision } from "../../src/tools/argocd/model/revisions.js";
import { whyWindowsForbid } from "../../src/tools/argocd/model/sync-windows.js";
import { application } from "./objects.js";

/** A Friday. */
const NOW = Date.parse("2026-07-03T22:30:10Z");

describe("a schedule", () => {
  it.each([
    ["* * * * *", "2026-07-03T22:31"],
    ["5/20 * * * *", "2026-07-03T22:45"],
    ["0 9-17/4 * * MON-fri", "2026-07-06T09:00"],
    ["0 0 1,15 jan ?", "2027-01-01T00:00"],
    ["0 0 20 * sun", "2026-07-05T00:00"],
    ["0 0 */10 * sun", "2026-07-05T00:00"],
    ["0 0 29 2 *", "2028-02-29T00:00"],
  ])("%s next starts at %s", (text, start) => {
    expect(nextStart(parseSchedule(text), NOW)).toBe(Date.parse(`${start}Z`));
  });

  it.each(["", "@daily", "* * * *", "60 * * * *", "* * * * 7", "*/0 * * * *", "5-1 * * * *", "x * * * *"])(
    "%j is refused",
    (text) => expect(parseSchedule(text)).toBeUndefined(),
  );
});

describe("sync windows", () => {
  const open = { schedule: "0 22 * * *", duration: "1h", applications: ["sh*"] };
  const deny = (more = {}) => ({ kind: "deny", ...open, ...more });
  const allow = (more = {}) => ({ kind: "allow", ...open, ...more });
  const ended = { duration: "30m" };
  const manualSync = true;

  it.each([
    ["none", [], "anyone"],
    ["a denial", [deny()], "nobody"],
    ["a denial that has ended", [deny(ended)], "anyone"],
    ["a denial with manualSync", [deny({ manualSync })], "a person"],
    ["two denials, one with manualSync", [deny({ manualSync }), deny()], "nobody"],
    ["a denial beside an allowance", [allow(), deny()], "nobody"],
    ["an allowance that has ended", [allow(ended)], "nobody"],
    ["an ended allowance with manualSync", [allow({ ...ended, manualSync })], "a person"],
    ["one open allowance of two", [allow(ended), allow()], "anyone"],
    ["a denial at another hour of its zone", [deny({ timeZone: "Europe/Berlin" })], "anyone"],
    ["a denial in summer time", [deny({ timeZone: "America/New_York", schedule: "0 18 * * *" })], "nobody"],
    ["a denial for another Application", [deny({ applications: ["web"] })], "anyone"],
    ["a denial for the namespace", [deny({ applications: ["web"], namespaces: ["shop"] })], "nobody"],
    ["a denial for the cluster", [deny({ applications: [], clusters: ["https://*.svc"] })], "nobody"],
    ["a denial that needs both to match", [deny({ namespaces: ["web"], andOperator: true })], "anyone"],
    ["a denial that names nothing", [deny({ applications: [] })], "anyone"],
    ["a window without a duration", [allow({ duration: "" })], "nobody"],
    ["a window in an unknown zone", [allow({ timeZone: "Nowhere" })], "nobody"],
  ])("with %s", (_, windows, who) => {
    const maySync = (isManual) => !whyWindowsForbid(windows, application("shop", []), { now: NOW, isManual });
    expect([maySync(true), maySync(false)]).toEqual([who !== "nobody", who === "anyone"]);
  });
});

describe("an Application's revisions", () => {
  const source = { repoURL: "file:///shop", path: "app", directory: { recurse: true } };
  const copied = { ...source, directory: { recurse: true, jsonnet: {} } };
  const after = (sync, revision) => ({
    status: {
      history: [{ revision: "1", source }],
      operationState: { operation: { sync }, syncResult: { revision, source } },
    },
  });

  it("has none that is synced after an attempt at another, or at local manifests", () => {
    expect(syncedRevision(after({}, "1")).ids).toEqual(["1"]);
    expect(syncedRevision(after({ dryRun: true }, "2")).ids).toEqual(["1"]);
    expect(syncedRevision(after({}, "2"))).toBeUndefined();
    expect(syncedRevision(after({ manifests: ["{}"] }, "1"))).toBeUndefined();
  });

  it("has none that is compared until the status is about the present spec", () => {
    const status = { sync: { status: "Synced", revision: "1", comparedTo: { source: copied } } };
    expect(comparedRevision({ spec: { source }, status }).ids).toEqual(["1"]);
    expect(comparedRevision({ spec: { source: { ...source, path: "other" } }, status })).toBeUndefined();
    expect(comparedRevision({ spec: { source, destination: { namespace: "other" } }, status })).toBeUndefined();
  });
});

import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it } from "vitest";
import { diff, diffExitCode, KubedeltaError, snapshot, status, upgrade, upgradeExitCode } from "../../src/index.js";
import { workspace } from "../cli/run.js";
import { create, grant, kubeconfig, scratchFolder, startFaultProxy } from "../cluster/loopback.js";
import { waitFor } from "../support/control-plane.js";
import { describeLive } from "../support/live.js";
import { faultPlans, injecting, placeOf } from "./faults.js";
import { asText, MANIFESTS, NEW_CRD, stockShop } from "./shop.js";

const SEED = Number(process.env.KUBEDELTA_TEST_SEED ?? 1);
const SCALE = Number(process.env.KUBEDELTA_FUZZ_SCALE ?? 1);
/** A namespace has dozens of kinds, most of them empty. A larger scale puts faults into their lists too. */
const TELLING = /^\/apis?$|example\.com|configmaps|secrets|deployments|namespaces\/default$/;
const { folder, write } = scratchFolder();
const AUDIT_LOG = join(folder, "audit.log");
const AUDIT_POLICY = write("audit.json", {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  rules: [{ level: "Metadata", users: ["reader"] }],
});
// Many snapshots are written at once, and each watches for signals.
process.setMaxListeners(100);
const PRUNING = { objects: MANIFESTS, selector: "app=shop", prune: true };
const JUDGING = { namespace: "default", now: "2100-01-01T00:00:00Z" };
const UPGRADING = { new: write("crd.json", NEW_CRD), impact: true };

const outcomes = ({ resources }) =>
  resources.map(({ kind, name, action, changes }) => `${kind} ${name}: ${action} ${changes.map(({ path }) => path)}`);
const rules = ({ findings }) => findings.map(({ kind, name, rule }) => `${kind} ${name}: ${rule}`);

/** Each of these three fails on a false claim, and says whether the report is the whole truth. */
function checkDiff(report, truth) {
  const claims = outcomes({ resources: report.resources.filter(({ action }) => action !== "unchecked") });
  expect(outcomes(truth)).toEqual(expect.arrayContaining(claims));
  if (claims.length < truth.resources.length) expect(diffExitCode(report)).toBe(2);
  return claims.length === truth.resources.length;
}

function checkStatus(report, truth) {
  expect(rules(truth)).toEqual(expect.arrayContaining(rules(report)));
  const isWhole = report.findings.length === truth.findings.length && report.summary.checked === truth.summary.checked;
  if (!isWhole && report.unchecked.length === 0) {
    expect(rules(report)).toEqual(rules(truth));
    expect(report.warnings).toEqual([expect.stringMatching(/^The Namespace itself was not checked: .*forbidden/)]);
  }
  return isWhole;
}

function checkUpgrade(report, truth) {
  const [[crd], [real]] = [report.crds, truth.crds];
  if (crd.change !== "unchecked") expect([crd.change, crd.verdict]).toEqual([real.change, real.verdict]);
  const isWhole = crd.impact?.checked === real.impact.checked && crd.impact.unchecked.length === 0;
  if (isWhole) expect(crd.impact.affected).toEqual(real.impact.affected);
  else expect(upgradeExitCode(report, ["affected"])).toBe(2);
  return isWhole;
}

/** Takes a snapshot, and reads it. One that fails must leave no file. */
const throughSnapshot = (what, read) => async (connection) => {
  const live = join(folder, randomUUID());
  await snapshot({ ...connection, ...what, outputFile: live }).catch((error) => {
    expect(existsSync(live)).toBe(false);
    throw error;
  });
  return read(live);
};

const COMMANDS = {
  diff: [(connection) => diff({ ...connection, ...PRUNING }), checkDiff],
  status: [(connection) => status({ ...connection, ...JUDGING }), checkStatus],
  upgrade: [(connection) => upgrade({ ...connection, ...UPGRADING }), checkUpgrade],
  "snapshot, then diff": [throughSnapshot(PRUNING, (live) => diff({ ...PRUNING, live })), checkDiff],
  "snapshot, then upgrade": [
    throughSnapshot({ files: [UPGRADING.new], customResources: true }, (live) => upgrade({ ...UPGRADING, live })),
    checkUpgrade,
  ],
  "snapshot, then status": [
    throughSnapshot({ namespace: "default" }, (live) => status({ ...JUDGING, live })),
    checkStatus,
  ],
};

function suite(plane) {
  beforeAll(() => stockShop(plane));

  const kubeconfigFor = ({ url }) =>
    write(
      randomUUID(),
      kubeconfig({ server: url, "certificate-authority": plane.caFile }, { token: plane.tokens.admin }),
    );

  async function behindProxy(plan) {
    const proxy = await startFaultProxy(plane, injecting(plan));
    const requestTimeoutMs = plan.some(({ fault }) => fault === "stall") ? 1000 : undefined;
    return { proxy, connection: { kubeconfig: kubeconfigFor(proxy), requestTimeoutMs } };
  }

  it("has something for each command to find", async () => {
    const connection = { kubeconfig: plane.kubeconfig };
    const [changes, health, verdict] = await Promise.all(
      [COMMANDS.diff, COMMANDS.status, COMMANDS.upgrade].map(([run]) => run(connection)),
    );
    expect(changes.summary).toMatchObject({ unchanged: 14, update: 2, create: 1, delete: 2, unchecked: 0 });
    expect(rules(health)).toContain("Widget stuck: scale-not-propagated");
    expect(verdict.crds).toMatchObject([{ verdict: "breaking", impact: { affectedCount: 1 } }]);
  });

  describe("behind a faulty proxy", () => {
    it.each(Object.keys(COMMANDS))("%s is right, or says what it did not check", async (name) => {
      const [run, check] = COMMANDS[name];
      const sound = await behindProxy([]);
      const truth = await run(sound.connection);
      const places = [...new Set(sound.proxy.urls("").map(placeOf))]
        .filter((place) => SCALE > 1 || TELLING.test(place))
        .sort();
      const results = await Promise.all(
        faultPlans(places, 2 * SCALE, SEED).map(async (plan) => {
          try {
            return check(await run((await behindProxy(plan)).connection), truth) ? "whole" : "partial";
          } catch (error) {
            return error instanceof KubedeltaError ? "refused" : `${JSON.stringify(plan)}: ${error.message}`;
          }
        }),
      );
      expect(results.filter((result) => !/^(?:whole|partial|refused)$/.test(result))).toEqual([]);
      expect(results).toContain("partial");
    });
  });

  it("leaves unchecked what an answer that unpacks to 2 GiB would have told", async () => {
    const bomb = Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(8 << 20, " "))));
    const proxy = await startFaultProxy(
      plane,
      ({ url }, response) =>
        url.includes("configmaps") && response.writeHead(200, { "content-encoding": "gzip" }).end(bomb) && true,
    );
    const { resources } = await diff({ kubeconfig: kubeconfigFor(proxy), objects: [MANIFESTS[0]] });
    expect(resources).toMatchObject([
      { action: "unchecked", reasons: [{ message: expect.stringMatching(/500 MiB/) }] },
    ]);
  });

  it("sees only get, list and watch in its audit log, from a user who may do anything", async () => {
    await grant(plane, "reader", [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }]);
    const as = `--kubeconfig ${plane.kubeconfigFor("reader")}`;
    const { run } = workspace({ "app.json": asText(MANIFESTS), "crd.json": asText([NEW_CRD]) });
    const commands = [
      ["diff app.json crd.json --server-side --force-conflicts", 1],
      ["diff app.json --prune -l app=shop", 1],
      ["upgrade crd.json", 1],
      [`status -A --now ${JUDGING.now}`, 1],
      ["snapshot -A", 0],
      ["snapshot crd.json --custom-resources", 0],
    ];
    const events = () => readFileSync(AUDIT_LOG, "utf8").split("\n").slice(0, -1).map(JSON.parse);
    const verbs = () => [...new Set(events().map(({ verb }) => verb))].filter((verb) => verb !== "watch").sort();
    for (const [command, code] of commands) {
      const before = events().length;
      expect(await run(`${command} ${as}`), command).toMatchObject({ code });
      expect(events().length, command).toBeGreaterThan(before);
    }
    expect(verbs()).toEqual(["get", "list"]);
    // The log would have shown a write.
    await run(`diff app.json --dry-run server ${as}`);
    expect(verbs()).toContain("patch");
  });

  it("keeps a failing aggregated API from spoiling the rest, or from passing for empty", async () => {
    const [group, version] = ["metrics.example.com", "v1"];
    const service = { namespace: "default", name: "missing" };
    const spec = { group, version, service, groupPriorityMinimum: 100, versionPriority: 100 };
    await create(plane, "/apis/apiregistration.k8s.io/v1/apiservices", { metadata: { name: `v1.${group}` }, spec });
    await waitFor("the API to fail", async () => (await plane.request("GET", `/apis/${group}/v1`)).status === 503);
    const connection = { kubeconfig: plane.kubeconfig };
    const gauge = { apiVersion: `${group}/v1`, kind: "Gauge", metadata: MANIFESTS[0].metadata };
    const input = { ...PRUNING, objects: [...MANIFESTS, gauge] };
    const saved = throughSnapshot(input, (live) => diff({ ...input, live }));
    const [direct, replayed, { notCaptured }, health, verdict] = await Promise.all([
      diff({ ...connection, ...input }),
      saved(connection),
      snapshot({ ...connection, namespace: "default", outputFile: join(folder, "all") }),
      status({ ...connection, ...JUDGING }),
      upgrade({ ...connection, ...UPGRADING }),
    ]);
    for (const { summary } of [direct, replayed])
      expect(summary).toMatchObject({ unchanged: 14, update: 2, create: 1, delete: 2, unchecked: 1 });
    expect(notCaptured.join()).toContain(group);
    expect(JSON.stringify(health.unchecked)).toContain(group);
    expect(rules(health)).toContain("Widget stuck: scale-not-propagated");
    expect(verdict.crds[0].impact.affectedCount).toBe(1);
  });
}

describeLive("a real server", suite, {
  flags: [`--audit-policy-file=${AUDIT_POLICY}`, `--audit-log-path=${AUDIT_LOG}`],
});

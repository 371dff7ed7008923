import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { findingKey } from "../../src/report/report.js";
import { workspace } from "../cli/run.js";
import { reportOf, resource } from "../render/reports.js";
import { describeInBrowser, eventually, htmlOf, openFromDisk, textOf, textsOf, visit } from "./support.js";

const EDGE = { apiVersion: "example.com/v1", kind: "Collector", namespace: "shop", name: "edge" };
const FINDING = {
  ...EDGE,
  rule: "scale-not-propagated",
  severity: "error",
  message: "the spec asks for 5 replicas",
  evidence: [{ ...EDGE, path: "spec.replicas", value: 5, manager: "helm" }],
  cure: { text: "Restart the operator.", command: "kubectl rollout restart deployment/operator" },
};
const CHAIN = [
  { role: "autoscaler", kind: "HorizontalPodAutoscaler", names: ["edge"], replicas: 5, broken: false },
  { role: "spec", kind: "Collector", names: ["edge"], replicas: 5, broken: false },
  { role: "workload", kind: "Deployment", names: ["edge"], replicas: 3, ready: 3, broken: true },
];
const STATUS = {
  schemaVersion: 1,
  command: "status",
  generatedAt: "2026-01-10T12:00:00Z",
  now: "2026-01-10T12:00:00Z",
  against: { type: "cluster", name: "prod" },
  graceSeconds: 300,
  summary: { checked: 1, paused: 0, errors: 1, warnings: 0 },
  findings: [FINDING],
  diagnoses: [{ ...EDGE, severity: "error", cause: FINDING.rule, symptoms: [], chain: CHAIN }],
  settling: [],
  unchecked: [{ what: "StatefulSet", reason: "no permission" }],
  warnings: [],
};

function diffTo(after: number) {
  const changesOf = (before) => [{ path: "spec.replicas", op: "change", before, after }];
  return reportOf(Array.from({ length: 40 }, (_, at) => resource(`web-${at}`, "update", { changes: changesOf(at) })));
}

/** Serves the page, and `state.review` with `state.etag`. */
async function startWatcher(review) {
  const state = { review, etag: '"1"', down: false, statuses: [] };
  const html = htmlOf(review, { refreshFrom: "review.json" });
  const server = createServer(({ url, headers, socket }, response) => {
    if (state.down) return socket.destroy();
    if (url !== "/review.json") return response.setHeader("content-type", "text/html").end(html);
    const status = headers["if-none-match"] === state.etag ? 304 : 200;
    state.statuses.push(status);
    return response.writeHead(status, { etag: state.etag }).end(JSON.stringify(state.review));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { state, url: `http://127.0.0.1:${server.address().port}/` };
}

describeInBrowser("the page with several reports", () => {
  it("has tabs, the scaling chain, ages and a banner", async () => {
    const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {}}";
    const lint = JSON.parse((await workspace().run("lint - -o json", manifest)).stdout);
    const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();
    const diff = diffTo(2);
    const firstSeen = { [findingKey(FINDING)]: hoursAgo(3.5), [findingKey(diff.resources[0])]: hoursAgo(5.5) };
    const html = htmlOf({ reports: [diff, STATUS, lint], firstSeen, stale: ["The cluster is silent."] });
    const { page } = await openFromDisk(html);
    await textOf(page, "[role=alert]").toContain("The cluster is silent.");
    await textsOf(page, "time").toEqual(["seen for 5 h"]);
    await page.getByRole("tab", { name: "diff" }).press("ArrowRight");
    await textsOf(page, "h1").toEqual(["Incomplete: 1 error on 1 object"]);
    await textsOf(page, "time").toEqual(["seen for 3 h"]);
    await textsOf(page, ".chain li:has(.broken)").toEqual([expect.stringMatching(/✗ broken.*Workload has3/)]);
    await page.getByRole("searchbox").fill("rollout");
    await textsOf(page, "section h2").toEqual(["Objects with findings1"]);
    await page.getByRole("tab", { name: "status" }).press("ArrowRight");
    await textOf(page).toMatch(/1 finding.*ConfigMap.*data is empty/s);
  });

  it("lets ages go on while no new report comes", async () => {
    const now = new Date().toISOString();
    const drift = { manager: "kubectl-edit", operation: "Update", time: now };
    const changes = [{ path: "spec.replicas", op: "change", before: 1, after: 2, drift }];
    const diff = { ...reportOf([resource("web", "update", { changes })]), generatedAt: now };
    const young = { ...FINDING, since: now };
    const status = { ...STATUS, now, findings: [young], settling: [{ ...young, name: "other" }] };
    const { url } = await startWatcher({ reports: [diff, status] });
    const { page } = await visit("about:blank");
    await page.clock.install();
    await page.goto(url);
    await textOf(page).toContain("just now");
    await eventually(async () => {
      await page.clock.fastForward("01:00:00");
      return page.locator("body").innerText();
    }).toMatch(/\d h ago/);
    await page.getByRole("tab", { name: "status" }).click();
    await eventually(() => page.locator(".tag", { hasText: /^for \d+ h$/ }).count()).toBe(2);
  });

  it("advises flags only where a command was typed", async () => {
    const notes = [{ kind: "unknown", path: "", message: "a webhook may refuse it: --dry-run=server asks" }];
    const warnings = [
      "Its deletions are in its Application: name it with --argocd-app.",
      "Application shop deploys to the cluster edge: diff against that one, with --applier argocd",
      "If ci is how this input is applied, give --field-manager ci.",
      "HelmRelease shop installs another release: give --release shop-web -n shop",
    ];
    const web = resource("web", "update", { notes });
    const { apiVersion, kind, namespace, name } = web;
    const danger = { rule: "data-loss", severity: "danger", message: "it goes", causes: [], fingerprint: "abcdef" };
    const plain = reportOf([web]);
    const consequences = [{ apiVersion, kind, namespace, name, ...danger }];
    const report = { ...plain, consequences, warnings, summary: { ...plain.summary, normalized: 1 } };
    const flagsOn = async ({ page }) => {
      await textOf(page).toContain("a webhook may refuse it");
      return (await page.locator("body").innerText()).match(/--[a-z-]+/g)?.sort();
    };
    const saved = await openFromDisk(htmlOf({ reports: [report] }));
    expect(await flagsOn(saved)).toEqual(
      "--applier --approve --argocd-app --dry-run --explain --field-manager --reason --release".split(" "),
    );
    const { url } = await startWatcher({ reports: [{ ...report, stale: [] }] });
    const live = await visit(url);
    expect(await flagsOn(live)).toBeUndefined();
    await textOf(live.page).toMatch(
      /the key argocdApp in .*"applier: argocd" in .*"fieldManager: ci" in .*"release: shop-web" and "namespace: shop" in /s,
    );
  });

  it("refreshes in place, and says when the watcher is gone", async () => {
    const { state, url } = await startWatcher({ reports: [diffTo(2)] });
    const { page, requests } = await visit(url, { viewport: { width: 1000, height: 400 } });
    await page.getByRole("searchbox").fill("web-1");
    const toggle = page.getByRole("button", { name: "web-13" });
    await toggle.click();
    await page.evaluate(() => scrollTo(0, 300));
    await eventually(() => state.statuses).toContain(304);

    Object.assign(state, { review: { reports: [diffTo(77), STATUS] }, etag: '"2"' });
    await textOf(page).toContain("1 → 77");
    expect(await page.locator(".card").count()).toBe(11);
    expect(await toggle.getAttribute("aria-expanded")).toBe("false");
    expect(await page.evaluate(() => scrollY)).toBe(300);

    state.down = true;
    await textOf(page, "[role=alert]").toContain("The watcher cannot be reached");
    expect(await page.getByRole("alert").boundingBox()).toSatisfy(({ y }) => y >= 0);
    state.down = false;
    await textOf(page, "[role=alert]").toBe("");
    expect(new Set(requests)).toEqual(new Set([url, `${url}review.json`]));
  });
});

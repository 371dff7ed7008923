import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { seeded } from "../../differential/random.js";
import { describeLive } from "../../support/live.js";
import { promisesNoChange, randomUpgrade } from "./mutations.js";
import { acceptedObjects } from "./objects.js";
import { STORIES } from "./stories.js";
import { compare } from "./support.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

describeLive("verdicts on a real server", (plane) => {
  let groups = 0;

  /** Installs a CRD under a group of its own, so that old and new are served side by side. Undefined if it is refused. */
  async function install(crd) {
    const group = `g${++groups}.example.com`;
    const created = await plane.request("POST", CRDS, {
      ...crd,
      metadata: { name: `widgets.${group}` },
      spec: { ...crd.spec, group },
    });
    return created.status === 201 ? created.body : undefined;
  }

  async function installAll(pairs) {
    const installed = [];
    for (const pair of pairs)
      installed.push({ ...pair, was: await install(pair.before), now: await install(pair.after) });
    // The server holds each create for 2 s until its CRD is 5 s old.
    await sleep(5500);
    return installed;
  }

  async function outcome(crd, { object, previous }, writesStatus = false) {
    const apiVersion = `${crd.spec.group}/${object.apiVersion.split("/")[1]}`;
    const url = `/apis/${apiVersion}/namespaces/default/widgets`;
    let reply = await plane.request("POST", url, { ...(previous ?? object), apiVersion });
    if (previous && reply.status < 300) {
      reply = await plane.request("PUT", `${url}/${object.metadata.name}`, {
        ...object,
        apiVersion,
        metadata: reply.body.metadata,
      });
    }
    if (writesStatus && object.status && reply.status < 300) {
      reply = await plane.request("PUT", `${url}/${object.metadata.name}/status`, {
        ...reply.body,
        status: object.status,
      });
    }
    await plane.request("DELETE", `${url}/${object.metadata.name}`);
    return reply.status < 300 ? { ...reply.body, apiVersion: "", metadata: {} } : undefined;
  }

  async function expectWitnessesToHold({ was, now, report }) {
    const witnesses = report.findings.flatMap(({ witness }) => witness ?? []);
    for (const witness of witnesses) {
      const writesStatus = was.spec.versions.some(({ subresources }) => subresources?.status);
      const [before, after] = [await outcome(was, witness, writesStatus), await outcome(now, witness, writesStatus)];
      expect(before, witness.outcome).toBeDefined();
      expect(after === undefined, witness.outcome).toBe(witness.effect === "rejected");
      expect(after, witness.outcome).not.toEqual(before);
    }
    return witnesses.length;
  }

  const judged = (pair) => ({ ...pair, report: compare(pair.before, pair.after) });
  const isRefused = ({ findings }) => findings.some(({ rule }) => rule === "crd-refused");

  it("confirms each story's witness, and refuses the CRDs that are said to be refused", async () => {
    const stories = STORIES.map(judged).filter(
      ({ report }) => isRefused(report) || report.findings.some(({ witness }) => witness),
    );
    for (const story of await installAll(stories)) {
      expect(story.now === undefined, String(story.expected)).toBe(isRefused(story.report));
      if (story.now) expect(await expectWitnessesToHold(story)).toBeGreaterThan(0);
    }
  });

  it("agrees on a sample of random upgrades", async () => {
    const pairs = Array.from({ length: 60 }, (_, seed) => judged(randomUpgrade("example.com", seeded(seed + 1))));
    const tally = { witnesses: 0, unharmed: 0 };
    for (const pair of (await installAll(pairs)).filter(({ was, now }) => was && now)) {
      expect(isRefused(pair.report)).toBe(false);
      tally.witnesses += await expectWitnessesToHold(pair);
      for (const object of promisesNoChange(pair.report) ? acceptedObjects(pair.before, seeded(1), 25) : []) {
        const before = await outcome(pair.was, { object });
        expect(before).toBeDefined();
        expect(await outcome(pair.now, { object }), String(pair.report.findings.map(({ rule }) => rule))).toEqual(
          before,
        );
        tally.unharmed++;
      }
    }
    expect(tally.witnesses).toBeGreaterThan(10);
    expect(tally.unharmed).toBeGreaterThan(50);
  });
});

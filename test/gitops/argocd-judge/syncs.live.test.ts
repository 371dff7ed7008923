import { appendFileSync } from "node:fs";
import { expect, it } from "vitest";
import { workspace } from "../../cli/run.js";
import { commit } from "../../serve/running.js";
import { describeArgocd } from "../../support/argocd.js";
import { untilCrdsServed } from "../../support/crds.js";
import { freeFormCrd } from "../objects.js";
import { tell } from "./rounds.js";
import { storyOf } from "./stories.js";

const SEED = Number(process.env.KUBEDELTA_SEED ?? 1);
const APPLICATIONS = Number(process.env.KUBEDELTA_ARGOCD_APPS ?? 9);
const ROUNDS = Number(process.env.KUBEDELTA_ARGOCD_ROUNDS ?? 3);
/** A file that gets a line of JSON for each Application and round, with its commit, objects and verdicts. */
const LOG = process.env.KUBEDELTA_ARGOCD_LOG;

describeArgocd("generated syncs", (argocd, plane) => {
  it("leave every object as predicted", { timeout: 3_600_000 }, async () => {
    const crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
    await plane.request("POST", crds, freeFormCrd("example.com", "v1", "Gadget"));
    await untilCrdsServed(plane);
    // This one waits for the repo server, which the others would find not listening yet.
    const { cwd } = workspace();
    commit(cwd, { "empty/README": "" });
    await argocd.addApplication("first", { source: { repoURL: `file://${cwd}`, path: "empty" } });
    const stories = Array.from({ length: APPLICATIONS }, (_, index) => storyOf(SEED, index));
    const results = [];
    for await (const result of tell(argocd, plane, stories, ROUNDS)) {
      results.push(result);
      if (LOG) appendFileSync(LOG, `${JSON.stringify(result)}\n`);
    }
    expect(results.flatMap(missesOf)).toEqual([]);
    expect(results.filter(({ isSynced }) => isSynced).length).toBeGreaterThan(results.length / 2);
  });
});

function missesOf({ story, round, objects }) {
  const missed = objects.filter(({ verdict }) => verdict === "miss");
  return missed.map(({ kind, detail }) => `${story.name}, round ${round}, ${kind}: ${detail}`);
}

import { applyPatch, parsePatch } from "diff";
import fc from "fast-check";
import { expect, it } from "vitest";
import { renderDiffUnified } from "../../src/render/diff/unified.js";
import { editsBetween } from "../../src/render/text/hunks.js";
import { yamlLines } from "../../src/render/text/yaml-text.js";
import { reportOf, resource } from "./reports.js";

const render = (resources, rest = {}) => [...renderDiffUnified(reportOf(resources, rest))].join("");
const object = (spec, metadata = {}) => ({ kind: "Deployment", metadata: { name: "web", ...metadata }, spec });

it("says in comments what a deletion takes along, a CRD's verdict, and a tool's other opinion", () => {
  const deletion = { owner: "Helm release shop/web", takesAlong: ["the data on its volume"] };
  const places = [{ version: "v1", path: "spec.size" }];
  const breaking = [{ places, message: "the field is removed", fingerprint: "9a7b4585dfd4aff0" }];
  const upgrade = { verdict: "breaking", counts: { breaking: 1, caution: 0, safe: 0 }, breaking };
  const text = render([
    resource("old", "delete", { deletion, origin: "drift" }),
    resource("crd", "update", { upgrade }),
    resource("same", "unchanged", { dryRun: { disagreements: [{ path: "", message: "the model refuses it" }] } }),
  ]);
  for (const said of ["goes with it: the data", "(not from this change)", "spec.size: the field", "the model refuses"])
    expect(text).toContain(said);
  expect(text).toMatch(/^(?:#.*\n)+$/);

  const disagreements = [{ ...resource("web", "unchanged"), type: "phantom", message: "No sync cures it.", paths: [] }];
  const secondOpinions = [{ owner: "Application argocd/shop", status: "OutOfSync", disagreements }];
  expect(render([resource("web", "unchanged")], { secondOpinions })).toMatch(/^# +No sync cures it\.$/m);
});

it("has hunks for what changes and comments for the rest", () => {
  const live = object({ replicas: 1 }, { resourceVersion: "7", uid: "u" });
  const changes = [{ path: "spec.replicas", op: "change", before: 1, after: -1, drift: { manager: "kubectl-edit" } }];
  const text = render(
    [
      resource("web", "update", { live, predicted: object({ replicas: 2 }) }),
      resource("new", "create", { predicted: object({}), notes: [{ kind: "unknown", path: "", message: "a\n+b" }] }),
      resource("bad", "rejected", { live, changes, reasons: [{ cause: "invalid", path: "", message: "Negative." }] }),
      resource("same", "unchanged", { live, predicted: live }),
    ],
    { errors: [{ file: "f.yaml", line: 3, message: "malformed YAML" }] },
  );
  expect(`\n${text}`).toMatchInlineSnapshot(`
    "
    # Deployment shop/web (web.yaml:1): update
    --- live/Deployment.apps/shop/web.yaml
    +++ predicted/Deployment.apps/shop/web.yaml
    @@ -2,4 +2,4 @@
     metadata:
       name: web
     spec:
    -  replicas: 1
    +  replicas: 2
    # Deployment shop/new (new.yaml:1): create
    #   unknown: a\\n+b
    --- /dev/null
    +++ predicted/Deployment.apps/shop/new.yaml
    @@ -0,0 +1,4 @@
    +kind: Deployment
    +metadata:
    +  name: web
    +spec: {}
    # Deployment shop/bad (bad.yaml:1): rejected
    #   rejected: Negative.
    #   change: spec.replicas
    #   drift: spec.replicas was set by kubectl-edit
    # error: f.yaml:3: malformed YAML
    # Compared with cluster prod (v1.34.3).
    # Incomplete: 1 part of the input could not be read. Of the rest: 1 to create, 1 to update, 1 rejected, 1 unchanged.
    "
  `);
});

it("is empty when there is nothing to say", () => {
  expect(render([resource("same", "unchanged")])).toBe("");
});

it("is a patch that turns the live object into the prediction", () => {
  const lists = fc.array(fc.tuple(fc.nat(5), fc.nat(12)), { minLength: 1, maxLength: 60, size: "max" });
  const applies = fc.property(lists, (items) => {
    const live = object(items.filter(([, fate]) => fate !== 0).map(([value]) => value));
    const predicted = object([...items.filter(([, fate]) => fate !== 1).map(([value]) => value), "end"]);
    const [patch] = parsePatch(render([resource("web", "update", { live, predicted })]));
    const [before, after] = [live, predicted].map(yamlLines);
    expect(applyPatch(`${before.join("\n")}\n`, patch)).toBe(`${after.join("\n")}\n`);
    for (const { lines, oldStart, newStart } of patch.hunks) {
      expect([before[oldStart - 1], after[newStart - 1]]).toEqual([lines[0].slice(1), lines[0].slice(1)]);
    }
  });
  fc.assert(applies, { seed: 1, numRuns: 300 });
});

it("stays correct when too much differs to search", () => {
  const [before, after] = ["a", "b"].map((side) => ["top", ...Array.from({ length: 200_000 }, (_, i) => side + i)]);
  const edits = editsBetween(before, after);
  const without = (sign) => edits.flatMap((edit) => (edit.sign === sign ? [] : [edit.text])).join();
  expect([without("+") === before.join(), without("-") === after.join()]).toEqual([true, true]);
});

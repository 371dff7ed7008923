import { beforeAll, expect, it } from "vitest";
import { diff } from "../../../src/index.js";
import { waitFor } from "../../support/control-plane.js";
import { untilCrdsServed } from "../../support/crds.js";
import { describeLive } from "../../support/live.js";
import { EXPRESSIONS, SCHEMA, VALUE } from "./expressions.js";
import { crdOf, GROUP, namesIn, STORIES, storyCrd, widget } from "./stories.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const WIDGETS = `/apis/${GROUP}/v1/widgets`;

describeLive("CEL on a real server", (plane) => {
  const apply = (path: string, object, query = "") =>
    plane.request(
      "PATCH",
      `${path}/${object.metadata.name}?fieldManager=test${query}`,
      object,
      "application/apply-patch+yaml",
    );
  const store = async (path: string, object) => expect((await apply(path, object)).body.message).toBeUndefined();
  const refusers = async (name: string, fields) =>
    namesIn((await apply(WIDGETS, widget(name, fields), "&dryRun=All")).body.message ?? "");

  beforeAll(async () => {
    await store(CRDS, storyCrd(false));
    await untilCrdsServed(plane);
    await Promise.all(STORIES.map(([, stored], index) => stored && store(WIDGETS, widget(`w${index}`, stored))));
    await store(CRDS, storyCrd(true));
    await waitFor("the rules", async () => (await refusers("probe", { small: 10 })).length > 0);
  });

  it.each(STORIES.map((story, index) => [...story, index] as const))("%s", async (_, __, written, refusedBy, index) => {
    expect(await refusers(`w${index}`, written)).toEqual(refusedBy);
  });

  it.each([
    [true, "recreate", 1],
    [false, "unchanged", 0],
  ])(
    "agrees with kubectl on a no-op under a failing transition rule (server-side: %s)",
    async (serverSide, action, code) => {
      const object = widget(`no-op-${serverSide}`, { rising: 1 });
      const applyOnce = () =>
        plane.kubectl(["apply", `--server-side=${serverSide}`, "-f", "-"], JSON.stringify(object));
      expect((await applyOnce()).code).toBe(0);
      const report = await diff({ objects: [object], kubeconfig: plane.kubeconfigFor("admin"), serverSide });
      expect([report.resources[0].action, (await applyOnce()).code]).toEqual([action, code]);
    },
  );

  it("gives each expression the result in the table", async () => {
    const rules = EXPRESSIONS.map(({ rule }, index) => ({ rule, message: `#${index}#` }));
    const spec = { ...SCHEMA, "x-kubernetes-validations": rules };
    await store(CRDS, crdOf("table.example.com", { type: "object", properties: { spec } }));
    const path = "/apis/table.example.com/v1/widgets";
    await untilCrdsServed(plane);
    const object = { ...widget("a", { spec: VALUE }), apiVersion: "table.example.com/v1" };
    const { body } = await plane.request("POST", `${path}?dryRun=All`, object);
    const messages: string[] = body.details.causes.map(({ message }) => message);
    const disagreements = EXPRESSIONS.flatMap(({ rule, result }, index) => {
      const message = messages.find((text) => text.includes(`#${index}#`));
      const failure = message?.includes(`rule: #${index}#`) ? "error" : "fails";
      const actual = message === undefined ? "holds" : failure;
      return actual === result ? [] : `${rule} → ${message ?? "holds"}`;
    });
    expect(disagreements).toEqual([]);
  });
});

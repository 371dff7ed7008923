import { expect, it } from "vitest";
import { diff } from "../../../src/index.js";
import { waitFor } from "../../support/control-plane.js";
import { describeLive } from "../../support/live.js";
import { widget, widgetCrd } from "../../support/widgets.js";

describeLive("an owner at a version that the CRD has dropped", (plane) => {
  const apply = (object, ...flags) => plane.kubectl(["apply", "-f", "-", ...flags], JSON.stringify(object));
  const crdWith = (...versions) => widgetCrd({ size: { type: "integer" } }, { versions });
  const statusAt = async (version) => (await plane.request("GET", `/apis/example.com/${version}/widgets`)).status;
  const actionOf = async (object, serverSide) => {
    const report = await diff({ objects: [object], kubeconfig: plane.kubeconfig, serverSide });
    return report.resources[0].action;
  };

  it("fails a server-side apply, and not a client-side one", async () => {
    await apply(crdWith("v1", "v1alpha1"));
    await waitFor("the CRD", async () => (await statusAt("v1alpha1")) === 200);
    expect((await apply(widget("a", { size: 1 }, "example.com/v1alpha1"), "--server-side")).code).toBe(0);
    await apply(crdWith("v1"));
    await waitFor("the version to go", async () => (await statusAt("v1alpha1")) === 404);

    const edited = widget("a", { size: 2 });
    const refusal = async () => (await apply(edited, "--server-side", "--dry-run=server")).stderr;
    await waitFor("the refusal", async () => (await refusal()).includes("invalid group/version"), 20);
    expect(await actionOf(edited, true)).toBe("rejected");
    expect(await actionOf(edited, false)).toBe("update");
    expect((await apply(edited)).code).toBe(0);
  });
});

import { rmSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { describeLive } from "../support/live.js";
import { configMap, put, scratch, startServe } from "./running.js";

describeLive("serve's warnings", (plane) => {
  it("tell of an ignore rule whose path its kind does not have", async () => {
    const folder = scratch();
    const ignore = [{ kind: "Deployment", path: "spec.replica", reason: "scaled" }];
    put(folder, "kubedelta.yaml", { version: 1, sources: [{ name: "app", files: "app.json" }], ignore });
    put(folder, "app.json", configMap("settings", "1"));
    const serve = await startServe(folder, [], { KUBECONFIG: plane.kubeconfig });
    onTestFinished(async () => {
      await serve.stop();
      rmSync(folder, { recursive: true });
    });
    expect((await serve.json("diff")).warnings).toEqual([expect.stringContaining("Deployment has no spec.replica")]);
  });
});

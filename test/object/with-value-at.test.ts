import { expect, it } from "vitest";
import { withValueAt } from "../../src/object/with-value-at.js";

const pod = { metadata: { name: "web" }, containers: [{ name: "app" }] };

it("makes the objects on the way to a value, and shares the rest", () => {
  const edited = withValueAt(pod, ["containers", 0, "limits", "cpu"], "1");
  expect(edited).toEqual({ metadata: { name: "web" }, containers: [{ name: "app", limits: { cpu: "1" } }] });
  expect(edited.metadata).toBe(pod.metadata);
});

it("removes a key", () => {
  expect(withValueAt(pod, ["containers", 0, "name"], undefined).containers).toEqual([{}]);
});

it("returns the same object for a missing item, and for the removal of what is not there", () => {
  expect(withValueAt(pod, ["containers", 1, "name"], "sidecar")).toBe(pod);
  expect(withValueAt(pod, ["status", "phase"], undefined)).toBe(pod);
});

it("finds an item by its key, appends one that is missing, and removes one", () => {
  const sidecar = { name: "sidecar" };
  const two = withValueAt(pod, ["containers", sidecar], sidecar);
  expect(two.containers).toEqual([{ name: "app" }, sidecar]);
  expect(withValueAt(two, ["containers", sidecar, "image"], "proxy").containers[1].image).toBe("proxy");
  expect(withValueAt(two, ["containers", { name: "app" }], undefined).containers).toEqual([sidecar]);
});

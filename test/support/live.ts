import { afterAll, beforeAll, describe } from "vitest";
import { findBinaries } from "./binaries.js";
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from "./control-plane.js";
import { takeControlPlane } from "./spare-plane.js";

/** A suite with a control plane of its own, skipped where none can start. `plane` is usable inside tests and hooks. */
export function describeLive(name: string, suite: (plane: ControlPlane) => void, options?: ControlPlaneOptions) {
  describe.skipIf(!findBinaries())(name, () => {
    const plane = {} as ControlPlane;
    beforeAll(async () => {
      Object.assign(plane, await (options ? startControlPlane(options) : takeControlPlane()));
    });
    afterAll(() => plane.stop?.());
    suite(plane);
  });
}

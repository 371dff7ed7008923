import { expect } from "vitest";
import { widget } from "../stories.js";

const core = (kind, fields) => ({ apiVersion: "v1", kind, ...fields });

/** Rules of single kinds, and of every kind's metadata. */
export const KIND_STORIES = {
  async "an immutable ConfigMap keeps its binary data too"({ clientSide }) {
    const holding = (logo) => core("ConfigMap", { immutable: true, binaryData: { logo } });
    expect(await clientSide(holding("YQ=="))).not.toBe("invalid");
    expect(await clientSide(holding("Yg=="))).toBe("invalid");
  },

  async "a port gets its node port back, unless another port now states it"({ clientSide }) {
    const service = (...ports) => core("Service", { spec: { type: "NodePort", ports } });
    const http = { name: "http", port: 80 };
    await clientSide(service({ ...http, nodePort: 30080 }));
    expect((await clientSide(service(http))).ports[0].nodePort).toBe(30080);
    const { ports } = await clientSide(service({ ...http, port: 81 }, { name: "new", port: 82, nodePort: 30080 }));
    expect(ports.map(({ nodePort }) => nodePort === 30080)).toEqual([false, true]);
  },

  async "an object may have two owners, but only one controller"({ clientSide }) {
    const owner = (name, controller) => ({ apiVersion: "v1", kind: "ConfigMap", name, uid: name, controller });
    const ownedBy = (...ownerReferences) => ({ ...widget({ size: 1 }), metadata: { ownerReferences } });
    expect(await clientSide(ownedBy(owner("a", true), owner("b", true)))).toBe("invalid");
    expect(await clientSide(ownedBy(owner("a", true), owner("b", false)))).toEqual({ size: 1 });
  },
};

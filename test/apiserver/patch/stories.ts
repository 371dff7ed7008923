import { expect } from "vitest";
import { containerOf, deployment, widget } from "../stories.js";

const env = (names) => [...names].map((name) => ({ name, value: "1" }));
const TCP = { containerPort: 53, protocol: "TCP" };
const UDP = { containerPort: 53, protocol: "UDP" };

/** Client-side apply: a strategic merge patch for a Deployment, and a JSON merge patch for a Widget. */
export const PATCH_STORIES = {
  async "a field that left the manifest goes, and one that it never had stays"({ clientSide, edit }) {
    await clientSide(deployment({}, { minReadySeconds: 5 }));
    await edit(deployment({}, { replicas: 7 }));
    const spec = await clientSide(deployment({}));
    expect(spec.minReadySeconds).toBeUndefined();
    expect(spec.replicas).toBe(7);
  },

  async "dropping replicas resets what an autoscaler has raised"({ clientSide, edit }) {
    await clientSide(deployment({}, { replicas: 2 }));
    await edit(deployment({}, { replicas: 7 }));
    expect((await clientSide(deployment({}))).replicas).toBe(1);
  },

  async "the same manifest undoes an edit of what it states"({ clientSide, edit }) {
    await clientSide(deployment({}));
    await edit(deployment({ image: "web:hotfix" }));
    expect(containerOf(await clientSide(deployment({}))).image).toBe("web:1");
  },

  async "a list with a merge key keeps others' items, and one without is replaced"({ clientSide, edit }) {
    await clientSide(deployment({ env: env("AB"), args: ["a"] }));
    await edit(deployment({ env: env("XAB"), args: ["a", "x"] }));
    const container = containerOf(await clientSide(deployment({ env: env("AC"), args: ["a"] })));
    expect(container.env).toEqual(env("XAC"));
    expect(container.args).toEqual(["a"]);
  },

  async "a new order alone is a change"({ clientSide }) {
    await clientSide(deployment({ env: env("ABC") }));
    expect(containerOf(await clientSide(deployment({ env: env("CAB") }))).env).toEqual(env("CAB"));
  },

  async "ports are keyed by number alone, so removing one of two removes both"({ clientSide }) {
    await clientSide(deployment({ ports: [TCP, UDP] }));
    expect(containerOf(await clientSide(deployment({ ports: [TCP] }))).ports).toBeUndefined();
  },

  async "a new strategy clears the defaults of the old one"({ clientSide }) {
    expect((await clientSide(deployment({}))).strategy.rollingUpdate).toEqual({
      maxSurge: "25%",
      maxUnavailable: "25%",
    });
    const strategy = { type: "Recreate" };
    expect((await clientSide(deployment({}, { strategy }))).strategy).toEqual(strategy);
  },

  async "an item without its merge key fails the patch"({ clientSide }) {
    await clientSide(deployment({ env: env("A") }));
    expect(await clientSide(deployment({ env: [{ value: "1" }] }))).toBe("invalid");
  },

  async "a custom resource merges its maps, and replaces even a keyed list"({ clientSide, edit }) {
    await clientSide(widget({ labels: { a: "1", b: "1" }, parts: [{ name: "a" }] }));
    await edit(widget({ labels: { x: "1" }, parts: [{ name: "a" }, { name: "x" }] }));
    expect(await clientSide(widget({ labels: { a: "2" }, parts: [{ name: "a" }] }))).toEqual({
      labels: { a: "2", x: "1" },
      parts: [{ name: "a" }],
    });
  },

  async "a null deletes a custom resource's field, but only the first time"({ clientSide, edit }) {
    await clientSide(widget({ size: 1, note: "old" }));
    expect(await clientSide(widget({ size: 1, note: null }))).toEqual({ size: 1 });
    await edit(widget({ note: "back" }));
    expect(await clientSide(widget({ size: 1, note: null }))).toEqual({ size: 1, note: "back" });
  },

  async "an edit of an integer above 2^53 is missed"({ clientSide }) {
    await clientSide(widget({ size: 2n ** 53n }));
    expect((await clientSide(widget({ size: 2n ** 53n + 1n }))).size).toBe(2n ** 53n);
  },

  async "a patch cannot be ordered when changed items share a key and stand apart"({ clientSide }) {
    const http = { containerPort: 80 };
    await clientSide(deployment({ ports: [{ containerPort: 443 }] }));
    expect(await clientSide(deployment({ ports: [TCP, http, UDP] }))).toBe("invalid");
  },

  async "a null inside a replaced list is dropped, even where null is allowed"({ clientSide }) {
    await clientSide(widget({ size: 1 }));
    const { values } = await clientSide(widget({ values: { hosts: [{ name: "a", port: null }] } }));
    expect(values).toEqual({ hosts: [{ name: "a" }] });
  },
};

import { expect } from "vitest";
import { containerOf, deployment, widget } from "../stories.js";

const parts = (names) => [...names].map((name) => ({ name }));

/** Metadata in which one manager has applied these fields of the spec, and nobody else owns anything. */
function ownedBy(manager, fields) {
  const apiVersion = "example.com/v1";
  const entry = { manager, operation: "Apply", apiVersion, fieldsType: "FieldsV1", fieldsV1: { "f:spec": fields } };
  return { metadata: { managedFields: [entry] } };
}

/** Server-side apply, mostly by two managers: ci and operator. */
export const MERGE_STORIES = {
  async "a field goes when its only owner stops sending it"({ serverSide }) {
    await serverSide("ci", widget({ color: "red", size: 1 }));
    expect(await serverSide("ci", widget({ size: 1 }))).toEqual({ size: 1 });
  },

  async "a first apply removes nothing by leaving it out"({ serverSide }) {
    await serverSide("ci", widget({ color: "red" }));
    expect(await serverSide("operator", widget({ size: 1 }))).toEqual({ color: "red", size: 1 });
  },

  async "a shared field stays until its last owner lets go"({ serverSide }) {
    await serverSide("ci", widget({ color: "red", size: 1 }));
    await serverSide("operator", widget({ color: "red", size: 1 }));
    expect(await serverSide("ci", widget({ size: 1 }))).toEqual({ color: "red", size: 1 });
    expect(await serverSide("operator", widget({ size: 1 }))).toEqual({ size: 1 });
  },

  async "another value conflicts, and force takes only that field"({ serverSide, force }) {
    await serverSide("ci", widget({ color: "red", size: 1 }));
    expect(await serverSide("operator", widget({ size: 2 }))).toBe("conflict");
    expect(await force("operator", widget({ size: 2 }))).toEqual({ color: "red", size: 2 });
    expect(await serverSide("operator", widget({ size: 3 }))).toEqual({ color: "red", size: 3 });
    expect(await serverSide("operator", widget({ color: "blue", size: 3 }))).toBe("conflict");
  },

  async "a removed field comes back as its default, which nobody owns"({ serverSide }) {
    await serverSide("ci", widget({ engine: { model: "v8", fuel: "petrol" } }));
    expect(await serverSide("ci", widget({ engine: { model: "v8" } }))).toEqual({
      engine: { model: "v8", fuel: "diesel" },
    });
    expect((await serverSide("operator", widget({ engine: { fuel: "gas" } }))).engine.fuel).toBe("gas");
  },

  async "a struct goes with its defaults once nothing in it is owned"({ serverSide }) {
    await serverSide("ci", widget({ size: 1, engine: { model: "v8" } }));
    expect(await serverSide("ci", widget({ size: 1 }))).toEqual({ size: 1 });
  },

  async "another manager's field keeps a struct alive"({ serverSide }) {
    await serverSide("ci", widget({ size: 1, engine: { model: "v8" } }));
    await serverSide("operator", widget({ engine: { power: 300 } }));
    expect(await serverSide("ci", widget({ size: 1 }))).toEqual({ size: 1, engine: { power: 300, fuel: "diesel" } });
  },

  async "maps and sets merge entry by entry"({ serverSide }) {
    await serverSide("ci", widget({ labels: { a: "1" }, tags: ["x"] }));
    expect(await serverSide("operator", widget({ labels: { b: "2" }, tags: ["y"] }))).toEqual({
      labels: { a: "1", b: "2" },
      tags: ["x", "y"],
    });
  },

  async "a plain list and an atomic map are owned and replaced whole"({ serverSide, force }) {
    await serverSide("ci", widget({ args: ["a"], selector: { a: "1" } }));
    expect(await serverSide("operator", widget({ args: ["a", "b"] }))).toBe("conflict");
    expect(await serverSide("operator", widget({ selector: { b: "2" } }))).toBe("conflict");
    const replacement = { args: ["b"], selector: { b: "2" } };
    expect(await force("operator", widget(replacement))).toEqual(replacement);
  },

  async "undeclared content merges its maps and replaces its lists"({ serverSide, force }) {
    await serverSide("ci", widget({ values: { image: { tag: "1" }, hosts: ["a"] } }));
    expect(await force("operator", widget({ values: { image: { name: "web" }, hosts: ["b"] } }))).toEqual({
      values: { image: { tag: "1", name: "web" }, hosts: ["b"] },
    });
  },

  async "applied items take the applied order, and the others keep their places"({ serverSide }) {
    await serverSide("ci", widget({ parts: parts("cdef") }));
    expect((await serverSide("operator", widget({ parts: parts("ace") }))).parts).toEqual(parts("acdef"));
  },

  async "an item that is out of order waits for its turn, without a conflict"({ serverSide }) {
    await serverSide("ci", widget({ parts: parts("abcd") }));
    expect((await serverSide("operator", widget({ parts: parts("defa") }))).parts).toEqual(parts("bcdefa"));
  },

  async "a key field that is left out counts as its default"({ serverSide }) {
    await serverSide("ci", widget({ ports: [{ port: 53, protocol: "TCP" }] }));
    const ports = [
      { port: 53, name: "dns" },
      { port: 53, protocol: "UDP" },
    ];
    expect((await serverSide("operator", widget({ ports }))).ports).toEqual([
      { port: 53, protocol: "TCP", name: "dns" },
      { port: 53, protocol: "UDP" },
    ]);
  },

  async "null is a value with an owner, and deletes nothing"({ serverSide }) {
    await serverSide("ci", widget({ note: null, labels: { a: "1" } }));
    expect(await serverSide("operator", widget({ note: "mine" }))).toBe("conflict");
    expect(await serverSide("operator", widget({ labels: null }))).toEqual({ note: null, labels: { a: "1" } });
  },

  async "a map that an apply empties becomes null, which its schema refuses"({ serverSide }) {
    await serverSide("ci", widget({ labels: { a: "1" } }));
    expect(await serverSide("ci", widget({ labels: {} }))).toBe("invalid");
  },

  async "an undeclared field, a repeated key and a missing key are refused"({ serverSide }) {
    expect(await serverSide("ci", widget({ colour: "red" }))).toBe("invalid");
    expect(await serverSide("ci", widget({ ports: [{ port: 53 }, { port: 53, protocol: "TCP" }] }))).toBe("invalid");
    expect(await serverSide("ci", widget({ parts: [{ count: 1 }] }))).toBe("invalid");
    expect(await serverSide("ci", widget({ color: "red" }))).toEqual({ color: "red" });
  },

  async "live items that share a key are all replaced by the applied one"({ serverSide, force, edit }) {
    await serverSide("ci", deployment({}));
    await edit(deployment({ env: ["1", "2"].map((value) => ({ name: "A", value })) }));
    expect(containerOf(await force("ci", deployment({ env: [{ name: "A" }] }))).env).toEqual([{ name: "A" }]);
  },

  async "who owned a key before its map became atomic owns the whole map"({ serverSide, edit }) {
    await serverSide("ci", widget({ selector: { a: "1" } }));
    await edit({ ...widget({}), ...ownedBy("ci", { "f:selector": { "f:a": {} } }) });
    expect(await serverSide("operator", widget({ selector: { a: "1", b: "2" } }))).toBe("conflict");
  },

  async "an item keeps its owner when Go has escaped its key"({ serverSide, edit }) {
    await serverSide("ci", widget({ parts: [{ name: "a&b", count: 1 }] }));
    const item = { 'k:{"name":"a\\u0026b"}': { ".": {}, "f:name": {}, "f:count": {} } };
    await edit({ ...widget({}), ...ownedBy("ci", { "f:parts": item }) });
    expect(await serverSide("operator", widget({ parts: [{ name: "a&b", count: 2 }] }))).toBe("conflict");
  },
};

import { expect } from "vitest";
import { betaWidget, widget } from "../stories.js";

/** What a CRD's schema does to a write. */
export const SCHEMA_STORIES = {
  async "a default fills a missing field, but not a null that is allowed"({ serverSide }) {
    expect(await serverSide("ci", widget({ limits: {} }))).toEqual({ limits: { mode: "auto" } });
    expect(await serverSide("operator", widget({ limits: { mode: null } }))).toEqual({ limits: { mode: null } });
  },

  async "an exclusive maximum refuses the bound itself"({ clientSide }) {
    expect(await clientSide(widget({ limits: { percent: 100 } }))).toBe("invalid");
    expect((await clientSide(widget({ limits: { percent: 99 } }))).limits.percent).toBe(99);
  },

  async "oneOf refuses no alternative and two alike"({ clientSide }) {
    expect(await clientSide(widget({ source: {} }))).toBe("invalid");
    expect(await clientSide(widget({ source: { git: "a", chart: "b" } }))).toBe("invalid");
    expect(await clientSide(widget({ source: { git: "a" } }))).toEqual({ source: { git: "a" } });
  },

  async "what only the served version declares is lost in storage"({ clientSide }) {
    expect(await clientSide(betaWidget({ color: "red", shape: "round" }))).toEqual({ color: "red" });
  },

  async "a set may gain a duplicate only while the stored object has one"({ clientSide, edit }) {
    await clientSide(widget({ tags: ["a"] }));
    expect(await clientSide(widget({ tags: ["b", "b"] }))).toBe("invalid");
    await edit(betaWidget({ tags: ["a", "a"] }));
    expect(await clientSide(widget({ tags: ["b", "b"] }))).toEqual({ tags: ["b", "b"] });
  },

  async "a keyed list that is stored too long may be reordered, but not changed"({ clientSide, edit }) {
    const ownedBy = (...names) => ({ owners: names.map((name) => ({ name })) });
    await clientSide(widget(ownedBy("a")));
    await edit(betaWidget(ownedBy("a", "b")));
    expect(await clientSide(widget(ownedBy("b", "a")))).toEqual(ownedBy("b", "a"));
    expect(await clientSide(widget(ownedBy("b", "c")))).toBe("invalid");
  },
};

import { expect, it } from "vitest";
import { parseJson } from "../../src/object/json-text.js";
import { renderJson } from "../../src/render/formats/json.js";
import { reportOf, resource } from "./reports.js";

it("is laid out as JSON.stringify would, with no piece holding two objects", () => {
  const report = reportOf([resource("first", "create"), resource("second", "update")], { absent: undefined });
  const pieces = [...renderJson(report)];
  expect(pieces.join("")).toBe(`${JSON.stringify(report, null, 2)}\n`);
  expect(pieces.filter((piece) => piece.includes("first") && piece.includes("second"))).toEqual([]);
});

it("keeps 64-bit integers, and escapes what a terminal would act on", () => {
  const report = { resources: [{ id: 2n ** 63n - 1n, text: "é\u001b\u007f\u009b\u202e\u{e0041}\n" }] };
  const text = [...renderJson(report)].join("");
  expect(parseJson(text)).toEqual(report);
  expect(text).toContain(String.raw`"é\u001b\u007f\u009b\u202e\udb40\udc41\n"`);
});

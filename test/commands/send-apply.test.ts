import { expect, it } from "vitest";
import { refusalText } from "../../src/engine/send-apply.js";

it("leaves the patched object out of the server's complaint", () => {
  const quoted = JSON.stringify(JSON.stringify({ metadata: { annotations: { a: '{"b": "c"}' } } }));
  const complaint = 'strict decoding error: unknown field "spec.x"';
  const message = ` "" is invalid: patch: Invalid value: ${quoted}: ${complaint}`;
  expect(refusalText({ status: { message } }, false)).toBe(complaint);
});

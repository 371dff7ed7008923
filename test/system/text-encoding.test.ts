import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadKubeconfig } from "../../src/live/cluster/kubeconfig.js";
import { decodeText, encodeLike } from "../../src/system/text-encoding.js";

const TEXT = "current-context: größe-🚀\n";

describe.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a byte order mark", Buffer.from(`\ufeff${TEXT}`)],
  ["UTF-16LE", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
])("%s", (_, bytes) => {
  it("is decoded, and encoded again to the same bytes", () => {
    expect(decodeText(bytes)).toBe(TEXT);
    expect(encodeLike(bytes, TEXT)).toEqual(bytes);
  });

  it("is read as a kubeconfig", () => {
    const folder = mkdtempSync(join(tmpdir(), "kubedelta-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "config"), bytes);
    expect(loadKubeconfig(join(folder, "config"), {}).currentContext).toBe("größe-🚀");
  });
});

it("replaces invalid bytes", () => {
  expect(decodeText(Uint8Array.of(0xff, 0x61))).toBe("\ufffda");
});

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { withoutCredentials } from "../../src/system/url-logins.js";
import { enterFolder } from "../helm/support.js";
import { findTool } from "../support/binaries.js";
import { readInput } from "../support/read-input.js";

describe("withoutCredentials", () => {
  it.each([
    ["https://me:pass@example.com/a", "https://example.com/a"],
    ["https://token@example.com/a", "https://example.com/a"],
    ["https://me:p/a@ss@example.com/a", "https://example.com/a"],
    ["me:pass@example.com/a", "example.com/a"],
    ["get 'https://example.com/a?ref=v1&token=t' failed", "get 'https://example.com/a?ref=v1&***' failed"],
  ])("turns %s into %s", (text, expected) => {
    expect(withoutCredentials(text)).toBe(expected);
  });

  it.each(["oci://example.com:5000/web@sha256:0a", "git@example.com:shop/web.git", "git://HEAD?path=a", "./a?b"])(
    "leaves %s",
    (text) => expect(withoutCredentials(text)).toBe(text),
  );
});

it("names the URL of a manifest without its credentials", async () => {
  const { problems } = await readInput({ files: ["http://me:hunter2@127.0.0.1/a.yaml?token=hunter3"] });
  expect(problems).toMatchObject([{ file: "http://127.0.0.1/a.yaml?***" }]);
});

describe("a server that refuses a URL's credentials", () => {
  async function refusal(programs: string | undefined, optionsFor: (url: string) => object) {
    enterFolder(programs);
    vi.stubEnv("no_proxy", "127.0.0.1");
    const server = createServer((_, response) =>
      response.writeHead(403, { "content-type": "text/plain" }).end("wrong password hunter2!"),
    );
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const message = await readInput(optionsFor(`http://me:hunter2%21@${host}/shop.git?token=hunter3`)).catch(String);
    expect(message).toContain(`http://${host}/shop.git`);
    return message;
  }

  it("does not get them printed by git", async () => {
    expect(await refusal(undefined, (url) => ({ repository: { url }, files: ["."] }))).not.toContain("hunter");
  });

  it.skipIf(!findTool("helm4"))("does not get them printed by helm", async () => {
    expect(await refusal(findTool("helm4"), (chart) => ({ chart, release: "shop" }))).not.toContain("hunter");
  });

  it.skipIf(!findTool("kustomize"))("does not get them printed by kustomize", async () => {
    expect(await refusal(findTool("kustomize"), (url) => ({ kustomize: [url] }))).not.toContain("hunter");
  });
});

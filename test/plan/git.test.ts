import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { sameRepository } from "../../src/system/repository-url.js";
import { startGitServer } from "./git-server.js";
import { commit, git, link, renderersOf, scratchFolder, THIS_URL } from "./support.js";

let server: Awaited<ReturnType<typeof startGitServer>>;
let remote: { folder: string; url: string };
let first: string;

beforeAll(async () => {
  server = await startGitServer();
  remote = server.repository("team/apps.git");
  first = commit(remote.folder, { version: "first" });
  for (const tag of ["v1.2.0", "v1.10.0", "2.0.0-rc.1", "latest"]) {
    commit(remote.folder, { version: tag });
    git(remote.folder, "tag", "--annotate", "--message=release", tag);
  }
  git(remote.folder, "branch", "old", first);
  commit(remote.folder, { version: "tip" });
});
afterAll(() => server.close());
afterEach(() => vi.unstubAllEnvs());

async function versionAt(url: string, ref = {}, settings = {}) {
  const tree = await renderersOf(settings).git(url, ref);
  return tree.text("version");
}

describe("a remote repository", () => {
  it.each([
    [{}, "tip"],
    [{ name: "HEAD" }, "tip"],
    [{ name: "old" }, "first"],
    [{ name: "refs/heads/old" }, "first"],
    [{ name: "v1.2.0" }, "v1.2.0"],
    [{ semver: "*" }, "v1.10.0"],
    [{ semver: ">=1.0.0, <1.5" }, "v1.2.0"],
    [{ semver: "1.x, != 1.10.0" }, "v1.2.0"],
    [{ semver: ">=1.0.0-0" }, "2.0.0-rc.1"],
  ])("is read at %j, and then offline", async (ref, version) => {
    expect(await versionAt(remote.url, ref)).toBe(version);
    const before = server.requests.length;
    expect(await versionAt(remote.url, ref, { offline: true })).toBe(version);
    expect(server.requests.length).toBe(before);
  });

  it.each([40, 8])("is read at a commit's id of %i digits", async (length) => {
    vi.stubEnv("XDG_CACHE_HOME", scratchFolder());
    const ref = { name: first.slice(0, length) };
    expect(await versionAt(remote.url, ref)).toBe("first");
    expect(await versionAt(remote.url, ref, { offline: true })).toBe("first");
  });

  it("is fetched again only when its branch has moved", async () => {
    const { folder, url } = server.repository("team/moving.git");
    const onProgress = vi.fn();
    commit(folder, { version: "one" });
    expect(await versionAt(url, {}, { onProgress })).toBe("one");
    expect(await versionAt(url, {}, { onProgress })).toBe("one");
    expect(onProgress).toHaveBeenCalledTimes(1);
    commit(folder, { version: "two" });
    expect(await versionAt(url, {}, { onProgress })).toBe("two");
  });

  it("is opened once in a run, and removed at its end", async () => {
    const renderers = renderersOf();
    const [one, other] = await Promise.all([renderers.git(remote.url, {}), renderers.git(remote.url, {})]);
    expect(one).toBe(other);
    await renderers.close();
    expect(existsSync(one.root)).toBe(false);
  });

  it.each([
    [{ name: "absent" }, {}, "has no revision absent"],
    [{ name: "--help" }, {}, "has no revision --help"],
    [{ semver: "9.x" }, {}, "has no tag in the range 9.x"],
    [{ semver: "newest" }, {}, "newest is no range of versions"],
    [{ name: "latest" }, { offline: true }, "Run once without --offline"],
  ])("says why %j cannot be had", async (ref, settings, message) => {
    await expect(versionAt(remote.url, ref, settings)).rejects.toThrow(message);
  });

  it("keeps a password out of its failure", async () => {
    const url = `${server.address.replace("//", "//user:hunter2@")}/absent.git`;
    const { message } = await versionAt(url).catch((error) => error);
    expect(message).toContain(`cannot fetch ${server.address}/absent.git`);
    expect(message).not.toContain("hunter2");
  });

  it("is never a folder of this machine, or a helper program", async () => {
    for (const url of [remote.folder, `file://${remote.folder}`, "../apps", "ext::true", "--version"]) {
      await expect(versionAt(url)).rejects.toThrow("is not fetched");
    }
  });

  it("starts no filter, and has no link that leads out", async () => {
    const { folder, url } = server.repository("team/filtered.git");
    const outside = scratchFolder();
    writeFileSync(join(outside, "config"), '[filter "upper"]\nsmudge = tr a-z A-Z\n');
    commit(folder, { ".gitattributes": "* filter=upper\n", version: "plain", out: link(join(outside, "config")) });
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(outside, "config"));
    const tree = await renderersOf().git(url, {});
    expect(tree.text("version")).toBe("plain");
    expect(() => tree.text("out")).toThrow("the link out leads to nothing");
  });
});

describe("a local clone", () => {
  it("stands in for its URL, without its uncommitted edits", async () => {
    const path = scratchFolder();
    git(path, "clone", remote.folder, ".");
    writeFileSync(join(path, "version"), "edited");
    const settings = { offline: true, repositories: [{ url: "git@git.example.com:platform", path }] };
    expect(await versionAt(THIS_URL, {}, settings)).toBe("tip");
    expect(await versionAt(THIS_URL, { name: "old" }, settings)).toBe("first");
    expect(await versionAt(THIS_URL, { name: first }, settings)).toBe("first");
    expect(await versionAt(THIS_URL, { semver: "~1.2" }, settings)).toBe("v1.2.0");
    await expect(versionAt(THIS_URL, { name: "absent" }, settings)).rejects.toThrow("has no revision absent. Fetch it");
    expect(git(path, "status", "--short")).toBe("M version");
  });

  it("is not the repository around a plain folder", async () => {
    const path = join(remote.folder, "plain");
    mkdirSync(path);
    const settings = { offline: true, repositories: [{ url: THIS_URL, path }] };
    await expect(versionAt(THIS_URL, {}, settings)).rejects.toThrow("not a git repository");
  });

  it("of this repository gives the refs that it has, and the remote the others", async () => {
    const root = scratchFolder();
    commit(root, { version: "local" });
    const settings = { thisRepository: { root, urls: [remote.url] } };
    expect(await versionAt(remote.url, { name: "main" }, settings)).toBe("local");
    expect(await versionAt(remote.url, { name: "old" }, settings)).toBe("first");
  });
});

describe("sameRepository", () => {
  it.each([
    "https://git.example.com/team/apps",
    "https://user:pass@GIT.example.com:8443/team/apps.git/",
    "http://git.example.com/team/apps/",
    "ssh://git@git.example.com/team/apps.git",
    "ssh://git@git.example.com:2222/team/apps",
    "ssh://git@git.example.com:team/apps",
    "git://git.example.com/team/apps",
    "git@git.example.com:team/apps.git",
    "git@git.example.com:/team/apps",
    "git@git.example.com/team/apps",
    "git.example.com:team/apps",
  ])("knows %s", (url) => {
    expect(sameRepository(url, "https://git.example.com/team/apps.git")).toBe(true);
  });

  it.each([
    "https://git.example.com/team/apps2",
    "https://git.example.com/team/apps/more",
    "https://git.example.com/Team/Apps",
    "https://git.example.com@other.example.com/team/apps",
    "/git.example.com/team/apps",
    "",
  ])("tells %s apart", (url) => {
    expect(sameRepository(url, "https://git.example.com/team/apps.git")).toBe(false);
  });

  it("knows the habits of the large hosts", () => {
    expect(sameRepository("https://github.com/Team/Apps", "ssh://git@ssh.github.com:443/team/apps")).toBe(true);
    expect(sameRepository("https://dev.azure.com/o/p/_git/r", "git@ssh.dev.azure.com:v3/o/p/r")).toBe(true);
  });
});

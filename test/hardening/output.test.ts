import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { CLI, workspace } from "../cli/run.js";
import { kubeconfig } from "../cluster/loopback.js";
import { widgetCrd } from "../support/widgets.js";

const json = JSON.stringify;
const PADDING = `# ${"x".repeat(3000)}\n`;
const NEEDLESS = `${PADDING}apiVersion: v1
kind: Pod
metadata:
  name: a
spec:
  hostNetwork: false
  containers: [{ name: a, image: "a:1" }]
`;
const FILES = {
  "pod.yaml": NEEDLESS,
  "live.json": json({ apiVersion: "v1", kind: "List", items: [] }),
  "old.json": json(widgetCrd({ text: { type: "string" } })),
  "new.json": json(widgetCrd({ text: { type: "string", maxLength: 3000 } })),
  "kubedelta-approvals.yaml": `${PADDING}version: 1\n`,
};
const PRINTING = [
  ["diff pod.yaml --live live.json -o html", 1],
  ["upgrade old.json new.json", 1],
  ["status --live live.json", 0],
  ["lint pod.yaml", 1],
  ["lint --fix - < pod.yaml", 0],
  ["render <(node $CLI lint pod.yaml -o json)", 0],
  ["explain", 0],
  ["completion bash", 0],
  ["--help", 0],
];

const contentsOf = (cwd) =>
  Object.fromEntries(
    readdirSync(cwd, { recursive: true })
      .filter((name) => statSync(join(cwd, name)).isFile())
      .map((name) => [name, readFileSync(join(cwd, name), "utf8")]),
  );

/** A cluster that has nothing. With `onStall`, it answers only for its version. */
async function emptyCluster(onStall) {
  const pods = { name: "pods", kind: "Pod", namespaced: true, verbs: ["get", "list"] };
  const answers = { "/version": { gitVersion: "v1.34.3" }, "/api/v1": { kind: "APIResourceList", resources: [pods] } };
  const server = createServer(({ url }, response) => {
    if (onStall && url !== "/version") onStall();
    else response.writeHead(answers[url] ? 200 : 403).end(json(answers[url] ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { ".kube/config": json(kubeconfig({ server: `http://127.0.0.1:${server.address().port}` })) };
}

describe.skipIf(!existsSync("/dev/full"))("standard output", () => {
  it.each([...PRINTING, ["snapshot pod.yaml", 2]])("of %s may be closed, or full", async (args, code) => {
    const { shell } = workspace({ ...FILES, ...(await emptyCluster()) });
    const closed = await shell(`exec 3> >(true); wait $!; node $CLI ${args} >&3`);
    expect(closed.code).toBe(code);
    expect(closed.stderr).not.toMatch(/^\s+at |error/m);
    const full = await shell(`node $CLI ${args} > /dev/full`);
    expect(full).toMatchObject({ code: 2, stderr: expect.stringMatching(/^error: cannot write[^\n]*\n$/m) });
    expect(full.stderr).not.toMatch(/^\s+at |is a bug/m);
  });

  it.each(["diff pod.yaml --live live.json -o html", "lint --fix - < pod.yaml"])(
    "of %s may fill up halfway",
    async (args) => {
      const result = await workspace(FILES).shell(`ulimit -f 1; node $CLI ${args} > out`);
      expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/^error: cannot write/m) });
    },
  );
});

describe("a disk that fills up", () => {
  it.each([
    ["lint --fix pod.yaml", 1],
    ["upgrade old.json new.json --approve max-length-lowered --reason why", 1],
    ["upgrade old.json new.json --witnesses witnesses", 1],
    ["snapshot pod.yaml --output-file live.json", 0],
  ])("during %s leaves every file as it was", async (args, blocks) => {
    const files = { ...FILES, ...(await emptyCluster()) };
    const { cwd, shell } = workspace(files);
    const { code, stderr } = await shell(`ulimit -f ${blocks}; node $CLI ${args}`);
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/too large/) });
    expect(stderr).not.toMatch(/^\s+at |is a bug/m);
    expect(contentsOf(cwd)).toEqual(files);
  });
});

describe("Ctrl-C", () => {
  it.each(["diff pod.yaml", "upgrade new.json", "status", "sync pod.yaml", "snapshot --output-file live.json"])(
    "ends %s quietly, and leaves every file as it was",
    async (args) => {
      const files = { ...FILES, ...(await emptyCluster(() => (child.signalled ||= child.kill("SIGINT")))) };
      const { cwd } = workspace(files);
      const child = spawn(process.execPath, [CLI, ...args.split(" ")], { cwd, env: { HOME: cwd } });
      const [stderr, [, signal]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
      expect({ stderr: stderr.join(""), signal }).toEqual({ stderr: "", signal: "SIGINT" });
      expect(contentsOf(cwd)).toEqual(files);
    },
  );
});

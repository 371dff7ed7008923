// Runs inside the network namespace that argocd.ts makes: Redis, Argo CD's components, and the way to the API server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const { apiPort, apiSocket, programs } = JSON.parse(process.argv[2]);

const relay = createServer((client) => pipeline(client, connect(apiSocket), client, () => {}));
await once(relay.listen(apiPort, "127.0.0.1"), "listening");

for (const { path, args, env } of programs) {
  const child = spawn(path, args, { stdio: "inherit", env: { ...process.env, ...env } });
  // The namespace ends with this process, and so do the other programs.
  child.on("exit", () => process.exit(1));
}

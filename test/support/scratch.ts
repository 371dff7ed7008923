// What each test file starts with. `each-file.ts` sets it up and clears it away.
import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { findTool } from "./binaries.js";

export const home = join(realpathSync(tmpdir()), `kubedelta-test-${crypto.randomUUID()}`);

/** These are closed after the file's last test. */
export const opened: { close(): Promise<void> }[] = [];

const tools = [findTool("kustomize"), findTool("helm3")];
export const hasTools = tools.every(Boolean);

/** The real programs and scratch folders for the cache and the state. */
export const env = {
  PATH: [...tools, process.env.PATH].filter(Boolean).join(delimiter),
  XDG_CACHE_HOME: join(home, "cache"),
  XDG_STATE_HOME: join(home, "state"),
};

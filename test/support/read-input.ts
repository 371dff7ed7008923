import { sourcesOf } from "../../src/commands/options/input.js";
import { readUnit } from "../../src/engine/read.js";
import { openWorkspace } from "../../src/engine/workspace.js";
import { NO_CLUSTER } from "../../src/live/open.js";

/** Reads what the options of a command name: at a git `revision`, or for the live state that `open` gives. */
export async function readInput(options, { open = undefined, revision = undefined } = {}) {
  const { namespace, repository, showSecrets } = options;
  const unit = { sources: sourcesOf(options), namespace, repository, cluster: NO_CLUSTER };
  const workspace = openWorkspace({ openLive: open });
  try {
    return await readUnit(unit, workspace, { revision, showSecrets });
  } finally {
    await workspace.close();
  }
}

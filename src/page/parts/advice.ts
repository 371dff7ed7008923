import { useContext } from "preact/hooks";
import { IsLive } from "./clock.js";

const DRY_RUN = /: --dry-run=server asks$/;
/** Advice to give a flag that is also a key of a source. */
const BARE_FLAG = /(?<=\b(?:with|add) )--(argocd-app|flux|release|values|applier|chart)(?=\.(?: |$)|$)/;
const FLAG_WITH_VALUE = /(?<=\b(?:with|give) )--(applier|field-manager) ([\w.-]*\w)(?=\.(?: |$)|$)/;
const RELEASE = /(?<=\bgive )--release (\S+) -n ([\w-]+)/;
const WHERE = "in the source's configuration";

/** Whoever reads a watcher's page has typed no command, so advice there names the key that stands for a flag. */
export function useAdvice(): (message: string) => string {
  return useContext(IsLive) ? withoutFlags : (message) => message;
}

function withoutFlags(message: string): string {
  return message
    .replace(DRY_RUN, "")
    .replace("To see it, add --show-secrets", "To see it, run kubedelta plan --show-secrets on the change")
    .replace(BARE_FLAG, (_, flag: string) => `the key ${keyOf(flag)} ${WHERE}`)
    .replace(FLAG_WITH_VALUE, (_, flag: string, value: string) => `"${keyOf(flag)}: ${value}" ${WHERE}`)
    .replace(RELEASE, `"release: $1" and "namespace: $2" ${WHERE}`);
}

function keyOf(flag: string): string {
  return flag.replace(/-(\w)/, (_, letter: string) => letter.toUpperCase());
}

import { kindKey, type ObjectRef } from "../object/identity.js";
import type { Commands } from "./rule.js";

/** `connection` holds the flags that name the cluster, so that a pasted cure goes to the one that was checked. */
export function commandsFor(connection: readonly string[]): Commands {
  const line = (start: string, target: ObjectRef, rest: readonly string[]): string => {
    const words = [
      `${kindKey(target).toLowerCase()}/${target.name}`,
      ...(target.namespace ? ["-n", target.namespace] : []),
    ];
    return [start, ...[...words, ...connection, ...rest].map(shellWord)].join(" ");
  };
  return {
    kubectl: (verb, target, ...rest) => line(`kubectl ${verb}`, target, rest),
    repair: (target) => line("kubedelta status", target, ["--repair"]),
  };
}

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

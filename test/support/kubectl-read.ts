import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { parseJson } from "../../src/object/json-text.js";
import { findBinaries } from "./binaries.js";

/** The objects that the real kubectl reads from its arguments and input, or undefined where it fails. No server is used. */
export function readWithKubectl(input: string | Buffer, args = ["-f", "-"]) {
  const all = [`--kubeconfig=${devNull}`, "label", "--local", "absent-", "-o", "jsonpath={@}{'\\n'}", ...args];
  return new Promise<ReturnType<typeof parseJson>[] | undefined>((resolve) => {
    const child = execFile(findBinaries().kubectl, all, { maxBuffer: 2 ** 30 }, (error, stdout) => {
      const lines = stdout.split("\n").filter((line) => line.startsWith("{"));
      resolve(error ? undefined : lines.map((line) => withoutEmptyLabels(parseJson(line))));
    });
    child.stdin.on("error", () => {}).end(input);
  });
}

/** `kubectl label` leaves these behind. */
function withoutEmptyLabels(object) {
  if (Object.keys(object.metadata?.labels ?? {}).length === 0) delete object.metadata?.labels;
  return object;
}

// Starts the bundled command from the bytecode that the build saved, which halves the time of a small run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

/** Defined by the build. It holds a hash of the content, since V8 checks only the length of the source. */
declare const KUBEDELTA_BUNDLE: string;

const bundle = join(__dirname, KUBEDELTA_BUNDLE);

/** These run much that the others do not, and loading bytecode that is not used takes time too. */
const purpose = ["plan", "upgrade"].find((command) => command === process.argv[2]) ?? "diff";

/** Bytecode fits only the Node that made it. */
export const bytecodeFile = `${bundle}.${purpose}.${process.version}-${process.platform}-${process.arch}.bytecode`;

function savedBytecode(): Buffer | undefined {
  try {
    return readFileSync(bytecodeFile);
  } catch {
    return undefined;
  }
}

// The build writes it in ASCII, and Latin-1 takes no decoding.
const source = readFileSync(bundle, "latin1");

export const script = new Script(source, { filename: bundle, cachedData: savedBytecode() });
script.runInThisContext()(require, pathToFileURL(__filename).href);

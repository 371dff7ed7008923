import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import type { ZodMiniType } from "zod/mini";
import { errorCode } from "../../live/cluster/request-failure.js";
import { KubedeltaError, messageOf } from "../../object/errors.js";
import { whyUnreadable } from "../../system/file-errors.js";
import { openOutput, writeWhole } from "../../system/output-file.js";
import { sha256 } from "../../system/sha256.js";
import { decodeText } from "../../system/text-encoding.js";
import type { Log } from "../log.js";
import { createWorker } from "../worker.js";
import { STATE_VERSION } from "./format.js";

const RETRY_MS = 30_000;
/** A small state is saved at once, and a large one takes a hundredth of the time. */
const REST_FACTOR = 100;
const LONGEST_REST_MS = 10_000;

/** One file of the state. It is replaced in one step, so a crash leaves the old one or the new one. */
export class StateFile<Content> {
  /** Gives what waits to be written. */
  private pending: { content(): object } | undefined;
  private writtenHash: string | undefined;
  private fault: string | undefined;
  private readonly saving = createWorker({
    run: () => this.write(),
    onError: (error) => this.failed(error),
    restMs: (tookMs) => Math.min(tookMs * REST_FACTOR, LONGEST_REST_MS),
  });

  constructor(
    readonly path: string,
    private readonly schema: ZodMiniType<Content>,
    private readonly log: Log,
  ) {}

  /** @throws KubedeltaError now, while somebody is looking, if a save would fail. */
  checkWritable(): void {
    makeFolder(dirname(this.path));
    openOutput(this.path, true).close();
  }

  /**
   * Undefined where there is none. A file that cannot be understood is reported and set aside.
   * @throws KubedeltaError when it cannot be read, or set aside.
   */
  read(): Content | undefined {
    const bytes = readIfThere(this.path);
    if (!bytes) return undefined;
    try {
      return this.parse(decodeText(bytes));
    } catch (error) {
      this.setAside(messageOf(error));
      return undefined;
    }
  }

  /** Soon writes what `content` then gives, with the format's version. */
  save(content: () => object): void {
    // Wrapped, so that a write can tell whether it was asked for again meanwhile.
    this.pending = { content };
    this.saving.wake();
  }

  /** Writes what still waits. */
  async close(): Promise<void> {
    await this.saving.stop();
    await this.write().catch((error) => this.failed(error));
  }

  private parse(text: string): Content {
    const json = parseQuietly(text);
    const version = (json as { version?: unknown } | null)?.version;
    if (typeof version === "number" && version > STATE_VERSION)
      throw new Error(`a later kubedelta wrote it, in version ${version} of the format`);
    const { success, data, error } = this.schema.safeParse(json);
    if (success) return data;
    throw new Error(`${error.issues[0]?.path.join(".") || "its content"} is not what kubedelta writes`);
  }

  private setAside(reason: string): void {
    const keptAs = `${this.path}.unusable-${Date.now()}`;
    try {
      renameSync(this.path, keptAs);
    } catch (error) {
      throw new KubedeltaError(`cannot use ${this.path}, because ${reason}, or set it aside: ${whyUnreadable(error)}`);
    }
    this.log("error", "a state file cannot be used, so what it held starts again", { file: this.path, reason, keptAs });
  }

  private async write(): Promise<void> {
    const { pending } = this;
    if (!pending) return;
    const text = `${JSON.stringify({ version: STATE_VERSION, ...pending.content() })}\n`;
    const hash = sha256(text);
    if (hash !== this.writtenHash) {
      // Something may have cleared the folder away since the start.
      makeFolder(dirname(this.path));
      await writeWhole(this.path, text, { ownerOnly: true });
    }
    this.writtenHash = hash;
    if (this.pending === pending) this.pending = undefined;
    if (this.fault !== undefined) this.log("info", "the state is saved again", { file: this.path });
    this.fault = undefined;
  }

  private failed(error: unknown): void {
    const reason = messageOf(error);
    if (this.fault === undefined)
      this.log("error", "the state cannot be saved, so a restart would lose it", { reason });
    this.fault = reason;
    this.writtenHash = undefined;
    this.saving.wake(RETRY_MS);
  }
}

function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    const isFile = ["EEXIST", "ENOTDIR"].includes(errorCode(error));
    const reason = isFile ? "a file is in its way" : whyUnreadable(error);
    throw new KubedeltaError(`cannot create the folder ${folder}: ${reason}`);
  }
}

function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw new KubedeltaError(`cannot read ${path}: ${whyUnreadable(error)}`);
  }
}

/** V8's own message quotes the text, which may be anything. */
function parseQuietly(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("it is not JSON, and may be cut short");
  }
}

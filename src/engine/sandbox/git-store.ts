import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, gitBytes } from "../../system/git.js";
import { RepoTree } from "../../system/repo-tree.js";
import { gitForRemote } from "../../system/repository.js";

export const PROTOCOLS = ["https", "http", "ssh", "git"];
const CONFIG = ["core.fsmonitor=false", "core.sparseCheckout=false", "gc.auto=0", "maintenance.auto=false"];
/** A repository's own attributes could start a filter, such as that of LFS, which fetches from where it is told. */
const PLAIN_ATTRIBUTES = "* -filter -text -ident -working-tree-encoding\n";
const SHA256_LENGTH = 64;

/** A bare repository in a scratch folder, through which one revision passes. It has no settings of any clone. */
export class GitStore {
  private readonly home: string;
  private readonly folder: string;
  private readonly task: string;
  private readonly env: Readonly<Record<string, string>>;

  constructor(home: string, task: string) {
    this.home = home;
    this.folder = join(home, "git");
    this.task = task;
    this.env = {
      GIT_DIR: this.folder,
      GIT_INDEX_FILE: join(this.folder, "index"),
      GIT_ALLOW_PROTOCOL: PROTOCOLS.join(":"),
      // Otherwise ssh asks on the terminal whether to trust a host.
      SSH_ASKPASS: "false",
      SSH_ASKPASS_REQUIRE: "force",
    };
  }

  /** `someId` is that of any object that it is to hold. */
  async create(someId: string): Promise<void> {
    const format = someId.length === SHA256_LENGTH ? ["--object-format=sha256"] : [];
    await this.git(["init", "--quiet", "--bare", "--template=", ...format]);
    mkdirSync(join(this.folder, "info"), { recursive: true });
    writeFileSync(join(this.folder, "info", "attributes"), PLAIN_ATTRIBUTES);
  }

  git(args: readonly string[], input?: Uint8Array): Promise<string> {
    return git(args, { task: this.task, config: CONFIG, env: this.env, cwd: this.home, input });
  }

  remote(url: string, args: readonly string[]): Promise<string> {
    return gitForRemote(url, args, { config: CONFIG, env: this.env, cwd: this.home });
  }

  borrowFrom(objectsFolder: string): void {
    writeFileSync(join(this.folder, "objects", "info", "alternates"), `${objectsFolder}\n`);
  }

  /** A tree's id on a line, and then a pack of all that is in it. */
  async pack(tree: string): Promise<Buffer> {
    const input = `${tree}\n`;
    const run = { task: this.task, config: CONFIG, env: this.env, input };
    return Buffer.concat([Buffer.from(input), await gitBytes(["pack-objects", "--quiet", "--revs", "--stdout"], run)]);
  }

  /** Takes what `pack` gave, and gives the tree's id. */
  async unpack(packed: Buffer): Promise<string> {
    const end = packed.indexOf("\n");
    const tree = packed.subarray(0, end).toString();
    await this.create(tree);
    await this.git(["index-pack", "--stdin"], packed.subarray(end + 1));
    return tree;
  }

  /** Writes a tree's files, and ends the store. */
  async checkOut(tree: string): Promise<RepoTree> {
    const root = join(this.home, "tree");
    mkdirSync(root);
    await this.git(["read-tree", tree]);
    await this.git([`--work-tree=${this.home}`, "checkout-index", "--all", `--prefix=${root}/`]);
    const listing = await this.git(["ls-files", "-z"]);
    rmSync(this.folder, { recursive: true, force: true });
    return new RepoTree(root, listing.split("\0").filter(Boolean));
  }
}

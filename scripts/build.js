// Bundles the command and the library into dist/, with their type declarations and the notices of bundled packages.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { lazyTables } from "./lazy-tables.js";
import { noticesOf } from "./notices.js";

const CHUNKS = "dist/chunks";
const SAVE_BYTECODE = "scripts/save-bytecode.cjs";
const DAY_MS = 86_400_000;
/** What these runs compile is saved as bytecode. */
const WARM_UPS = [
  "diff examples/manifests --live=examples/cluster.snapshot --exit-zero --server-side=false",
  "diff examples/manifests --live=examples/cluster.snapshot --exit-zero --server-side --force-conflicts",
  "upgrade examples/crds/old.yaml examples/crds/new.yaml --fail-on=none",
];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const packing = process.env.npm_lifecycle_event === "prepare";

const page = await buildPage();
const command = await bundle({
  entryPoints: { command: "src/cli/main.ts" },
  entryNames: "chunks/[name]-[hash]",
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  // src/cli/launch.ts runs the bundle as a script, which has no import().
  supported: { "dynamic-import": false },
  banner: { js: '(function (require, launcherUrl) { "use strict";' },
  footer: { js: "})" },
  plugins: [lazyTables],
  define: {
    KUBEDELTA_VERSION: JSON.stringify(readJson("package.json").version),
    KUBEDELTA_PAGE: JSON.stringify(JSON.stringify(page.assets)),
    KUBEDELTA_JQ_THREAD: JSON.stringify("./chunks/jq-thread.mjs"),
    "import.meta.url": "launcherUrl",
  },
});
const launcher = await bundle({
  entryPoints: { cli: "src/cli/launch.ts" },
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  banner: { js: "#!/usr/bin/env node" },
  define: { KUBEDELTA_BUNDLE: JSON.stringify(`chunks/${basename(command.outputFiles[0].path)}`) },
});
const library = await bundle({
  entryPoints: {
    index: "src/index.ts",
    "front-thread": "src/serve/front/front-thread.ts",
    "judge-thread": "src/serve/webhook/judge-thread.ts",
  },
  chunkNames: "chunks/[name]-[hash]",
  splitting: true,
  format: "esm",
  // Bundled CommonJS packages require Node's built-in modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module";\nconst require = __createRequire(import.meta.url);',
  },
});
// src/tools/argocd/jq.ts starts it, from the command and from a chunk of the library.
const jqThread = await bundle({
  entryPoints: { "chunks/jq-thread": "src/tools/argocd/jq-thread.mjs" },
  outExtension: { ".js": ".mjs" },
  format: "esm",
});
const outputFiles = [
  ...command.outputFiles.map(({ path, text }) => ({ path, text: asAscii(withoutModuleNames(text)) })),
  ...[library, jqThread, launcher].flatMap((result) => result.outputFiles),
];

// Chunks go first and each file is swapped in whole, so that a command that is running or starting never misses one.
const isChunk = ({ path }) => dirname(path) === resolve(CHUNKS);
for (const { path, text } of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a)))
  replaceFile(path, text, text.startsWith("#!") ? 0o755 : 0o644);
replaceFile("dist/THIRD-PARTY-NOTICES.txt", noticesOf([command, library, jqThread, page]));
removeStaleFiles();
saveBytecode();
emitDeclarations();

function bundle(options) {
  return build({
    absWorkingDir: process.cwd(),
    outdir: "dist",
    bundle: true,
    platform: "node",
    target: "node20",
    // Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    metafile: true,
    write: false,
    ...options,
  }).catch(() => process.exit(1));
}

/** The review page's script and style, which src/render/formats/html/assets.ts hands out, and the hashes that allow them. */
async function buildPage() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: { script: "src/page/main.tsx", style: "src/page/style/main.css" },
    outdir: "page",
    bundle: true,
    minify: true,
    target: "es2023",
    banner: {
      js: "/* kubedelta (Apache-2.0), with preact (MIT), diff (BSD-3-Clause), lossless-json (MIT), picocolors (ISC) */",
    },
    metafile: true,
    write: false,
  }).catch(() => process.exit(1));
  const [script, style] = [".js", ".css"].map((end) => outputFiles.find(({ path }) => path.endsWith(end)).text);
  if (/<!--|<\/?script|<\/style/i.test(script + style)) throw new Error("the page's code would end its own element");
  const hashOf = (text) => `sha256-${createHash("sha256").update(text).digest("base64")}`;
  return { assets: { script, style, scriptHash: hashOf(script), styleHash: hashOf(style) }, metafile };
}

/** esbuild wraps each module in an object with its path as the key, and V8 makes a hidden class for each such key. */
function withoutModuleNames(code) {
  return code.replace(/__esm\(\{"[^"]+"\(\)\{/g, "__esm({load(){");
}

/** So that src/cli/launch.ts need not decode it. esbuild escapes strings, and leaves regular expressions as they are. */
function asAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function readJson(file) {
  return JSON.parse(readFileSync(file, "utf8"));
}

function replaceFile(path, text, mode = 0o644) {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text, { mode });
  renameSync(draft, path);
}

/** A command that is still running may yet load a chunk of an earlier build, so those stay for a day, but are never packed. */
function removeStaleFiles() {
  for (const path of readdirSync(CHUNKS).map((name) => resolve(CHUNKS, name))) {
    const expired = statSync(path, { throwIfNoEntry: false })?.mtimeMs < Date.now() - DAY_MS;
    if (!outputFiles.some((file) => path.startsWith(file.path)) && (packing || expired)) rmSync(path, { force: true });
  }
  if (packing) rmSync("dist/types", { recursive: true, force: true });
}

function saveBytecode() {
  for (const run of WARM_UPS) runNode([SAVE_BYTECODE, ...run.split(" ")], "ignore");
  // A plan runs a diff too. Its own example needs git, without which it starts only somewhat more slowly.
  const ofDiff = readdirSync(CHUNKS).filter((name) =>
    name.startsWith(`${basename(command.outputFiles[0].path)}.diff.`),
  );
  for (const name of ofDiff)
    replaceFile(join(CHUNKS, name.replace(".diff.", ".plan.")), readFileSync(join(CHUNKS, name)));
  const env = { ...process.env, KUBEDELTA_EXAMPLE_RUNNER: SAVE_BYTECODE };
  spawnSync(process.execPath, ["scripts/plan-example.js", "--offline"], { env, stdio: "ignore" });
}

function emitDeclarations() {
  const manifest = createRequire(import.meta.url).resolve("typescript/package.json");
  const tsc = join(dirname(manifest), readJson(manifest).bin.tsc);
  runNode([tsc, "--project", "tsconfig.build.json"], "inherit");
}

function runNode(args, stdout) {
  const { status } = spawnSync(process.execPath, args, { stdio: ["ignore", stdout, "inherit"] });
  if (status === 0) return;
  console.error(`node ${args.join(" ")} failed`);
  process.exit(1);
}

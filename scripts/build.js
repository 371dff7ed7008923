// Bundles the command and the library into dist/, with their type declarations and the notices of bundled packages.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const CHUNKS = "dist/chunks";
const DAY_MS = 86_400_000;

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const packing = process.env.npm_lifecycle_event === "prepare";

const page = await buildPage();
const { outputFiles, metafile } = await build({
  absWorkingDir: process.cwd(),
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Every run parses the bundle. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  define: {
    KUBEDELTA_VERSION: JSON.stringify(readJson("package.json").version),
    KUBEDELTA_PAGE: JSON.stringify(JSON.stringify(page.assets)),
  },
  // Bundled CommonJS packages require Node's built-in modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module";\nconst require = __createRequire(import.meta.url);',
  },
  metafile: true,
  write: false,
}).catch(() => process.exit(1));

// Chunks go first and each file is swapped in whole, so that a command that is running or starting never misses one.
const isChunk = ({ path }) => dirname(path) === resolve(CHUNKS);
for (const { path, text } of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a))) {
  if (path === resolve("dist/cli.js")) replaceFile(path, `#!/usr/bin/env node\n${text}`, 0o755);
  else replaceFile(path, text);
}
replaceFile("dist/THIRD-PARTY-NOTICES.txt", notices());
removeStaleFiles();
emitDeclarations();

/** The review page's script and style, which src/render/html/assets.ts hands out, and the hashes that allow them. */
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

function readJson(file) {
  return JSON.parse(readFileSync(file, "utf8"));
}

function replaceFile(path, text, mode = 0o644) {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text, { mode });
  renameSync(draft, path);
}

function notices() {
  const bundled = [metafile, page.metafile]
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(bundled.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = readJson(join(folder, "package.json"));
    const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice|copying)/i.test(file));
    const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  return `${["kubedelta bundles these packages.", ...sections].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

/** A command that is still running may yet load a chunk of an earlier build, so those stay for a day, but are never packed. */
function removeStaleFiles() {
  const current = new Set(outputFiles.map(({ path }) => path));
  for (const path of readdirSync(CHUNKS).map((name) => resolve(CHUNKS, name))) {
    const expired = statSync(path, { throwIfNoEntry: false })?.mtimeMs < Date.now() - DAY_MS;
    if (!current.has(path) && (packing || expired)) rmSync(path, { force: true });
  }
  if (packing) rmSync("dist/types", { recursive: true, force: true });
}

function emitDeclarations() {
  const manifest = createRequire(import.meta.url).resolve("typescript/package.json");
  const tsc = join(dirname(manifest), readJson(manifest).bin.tsc);
  const { status } = spawnSync(process.execPath, [tsc, "--project", "tsconfig.build.json"], { stdio: "inherit" });
  if (status !== 0) process.exit(1);
}

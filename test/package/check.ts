// Installs the package outside the checkout, as a user would, and uses it. It builds twice, so it is a step of
// .ci/run and not of the suite: `npm run test:package`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { JQ_FILES, JQ_FLAGS, JQ_OPTIONS } from "../gitops/jq-example.js";
import { installBinaries, NO_BINARIES } from "../support/binaries.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const QUIET = ["--no-audit", "--no-fund", "--prefer-offline"];
const DIFF = ["diff", "examples/manifests", "--live", "examples/cluster.snapshot"];
const SUMMARY = /^3 to update, 2 unchanged/m;
const CONSUMER = `import { type Action, type DiffReport, diff, diffExitCode, KubedeltaError } from "kubedelta";

const report: DiffReport = await diff({ files: ["examples/manifests"], live: "examples/cluster.snapshot" });
const actions: Action[] = report.resources.map(({ action }) => action);
const refusal = await diff({ files: ["examples/manifests"], live: "missing" }).catch((error: unknown) => error);
// @ts-expect-error The types are real, not \`any\`.
const _wrong: number = report.resources[0]?.kind;
console.log(actions.filter((action) => action === "update").length, diffExitCode(report), refusal instanceof KubedeltaError);
console.log(diffExitCode(await diff(${JSON.stringify(JQ_OPTIONS)})));
`;

const kubectl = installBinaries()?.kubectl ?? assert.fail(NO_BINARIES);
const scratch = mkdtempSync(join(tmpdir(), "kubedelta-package-"));
// Under `npm run`, npm's own variables would point the inner npm at this checkout.
const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?:package|lifecycle|config_(?:\w+_)?prefix)/.test(name)),
);

function run(cwd: string, [program, ...args]: string[], { code = 0, env = ENV } = {}): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, code, `${program} ${args.join(" ")} ended with ${status}\n${error ?? stdout + stderr}`);
  return stdout;
}

/** A repository with the files of the work tree, so that packing rebuilds nothing that the checkout uses. */
function copyOfCheckout(): string {
  const copy = join(scratch, "source");
  const files = run(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]).split("\0");
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "--message=Copy"]]) run(copy, ["git", ...args]);
  return copy;
}

function newProject(name: string): string {
  const project = join(scratch, name);
  mkdirSync(project);
  cpSync(join(ROOT, "examples"), join(project, "examples"), { recursive: true });
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  for (const [file, text] of Object.entries(JQ_FILES)) writeFileSync(join(project, file), text);
  return project;
}

function checkCommands(project: string, bin: string): void {
  const env = { PATH: [bin, dirname(process.execPath)].join(delimiter), HOME: project };
  const kubedelta = join(bin, "kubedelta");
  assert.match(run(project, [kubedelta, ...DIFF], { env, code: 1 }), SUMMARY);
  assert.match(run(project, [kubectl, "delta", ...DIFF], { env, code: 1 }), SUMMARY);
  assert.match(run(project, [kubectl, "delta", "--help"], { env }), /^Usage: kubectl delta /);
  assert.match(run(project, [kubedelta, ...DIFF, "-o", "html"], { env, code: 1 }), /^<!doctype html>.*web:1\.4/is);
  writeFileSync(join(project, "report.json"), run(project, [kubedelta, ...DIFF, "-o", "json"], { env, code: 1 }));
  assert.match(run(project, [kubedelta, "render", "report.json"], { env }), SUMMARY);
  run(project, [kubedelta, "diff", ...JQ_FLAGS], { env, code: 0 });
}

/** The consumer has no other package, not even Node's types, and the declarations themselves are checked. */
function checkLibrary(project: string): void {
  const installed = readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, ["kubedelta"]);
  writeFileSync(join(project, "consumer.ts"), CONSUMER);
  const options = ["--strict", "--module", "nodenext", "--target", "es2022", "--skipLibCheck", "false"];
  run(project, [join(ROOT, "node_modules/.bin/tsc"), ...options, "consumer.ts"]);
  assert.equal(run(project, [process.execPath, "consumer.js"]), "3 1 true\n0\n");
  const notices = readFileSync(join(project, "node_modules/kubedelta/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  assert.match(notices, /^jq-wasm .* \(MIT\)$/m);
  assert.match(notices, /Oniguruma.*\n\nRedistribution and use/);
}

try {
  const source = copyOfCheckout();
  run(source, ["npm", "ci", "--ignore-scripts", "--include=dev", ...QUIET]);
  const tarball = join(source, run(source, ["npm", "pack", "--silent"]).trim());

  const project = newProject("in a project");
  run(project, ["npm", "install", tarball, ...QUIET]);
  checkCommands(project, join(project, "node_modules/.bin"));
  checkLibrary(project);
  console.log("ok: installed in a project from npm pack");

  // pre-commit installs the hook in the second way.
  const gitUrl = `git+${pathToFileURL(source)}`;
  const origins = { "npm pack": [tarball], "a git URL": ["--install-links", gitUrl] };
  for (const [name, origin] of Object.entries(origins)) {
    const prefix = join(scratch, `prefix for ${name}`);
    run(scratch, ["npm", "install", "--global", "--prefix", prefix, ...origin, ...QUIET]);
    checkCommands(newProject(`from ${name}`), join(prefix, "bin"));
    console.log(`ok: installed globally from ${name}`);
  }
  run(scratch, ["npm", "install", "--global", "--prefix", join(scratch, "linked"), gitUrl, ...QUIET], { code: 1 });
  console.log("ok: refused to install as a link to npm's own clone");
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { withKubectlSpelling } from "../../src/cli/flags.js";
import { createProgram } from "../../src/cli/program.js";
import { loadPolicy } from "../../src/commands/upgrade/policy.js";
import { configuredIgnoreRules } from "../../src/config/ignore-rules.js";
import { configuredSources } from "../../src/config/sources.js";
import { documentsOf } from "../../src/yaml/documents.js";
import { generatedPages } from "../../tools/docs/generate.js";
import { scratchFolder } from "../cluster/loopback.js";
import { PAGES, pageNamed, ROOT } from "./pages.js";

const { write } = scratchFolder();
/** At the start of a line, a pipe's stage, a substitution or a CI step, up to what the shell would not pass on. */
const INVOCATION = /(?:^\s*(?:[$-] )?|\| |\$\(|<\()(?:kubedelta|kubectl delta) ((?:'.*?'|".*?"|[^\n#|<>);])+)/gm;
const WORD = /(?:'.*?'|".*?"|\S)+/g;
const PROJECT_PATH = /(?<![\w./-])(?:src|test|tools|bench|deploy|scripts|schemas)\/[\w./-]+/g;
const SCRIPTS = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).scripts;

const unquoted = (word) => word.replace(/'(.*?)'|"(.*?)"/g, "$1$2");
const invocationsIn = (text) => [...text.replaceAll("\\\n", " ").matchAll(INVOCATION)].map(([, args]) => args.trim());

/** What the real parser says against these arguments, if anything. No command runs. */
function complaintAbout(args: string, isFragment: boolean) {
  const program = createProgram();
  for (const command of program.commands) command.action(() => {});
  for (const command of [program, ...program.commands]) command.configureOutput({ writeOut() {}, writeErr() {} });
  // A synopsis has placeholders, so only its command and the names of its flags can be checked.
  if (/\[|\b[A-Z]{3,}\b(?!_)/.test(args.replace(/'.*?'|".*?"/g, "")) || isFragment) {
    const command = program.commands.find((known) => known.name() === args.split(" ")[0]);
    const flags = (command ?? program).createHelp().visibleOptions(command ?? program);
    const known = flags.flatMap(({ short, long }) => [short, long]);
    const unknown = args.match(/(?<![\w-])--?[A-Za-z][\w-]*/g)?.find((flag) => !known.includes(flag));
    return command || args.startsWith("-") ? unknown : "an unknown command";
  }
  try {
    program.parse(withKubectlSpelling(args.match(WORD).map(unquoted), program), { from: "user" });
  } catch (error) {
    if (error.exitCode !== 0) return error.message;
  }
  return undefined;
}

describe.each(PAGES)("$name", ({ name, blocks, spans, links }) => {
  it("has only command lines that parse", () => {
    const lines = [
      ...blocks.flatMap(({ content }) => invocationsIn(content)).map((args) => [args, complaintAbout(args, false)]),
      ...spans.flatMap(invocationsIn).map((args) => [args, complaintAbout(args, true)]),
    ];
    expect(lines.filter(([, complaint]) => complaint)).toEqual([]);
  });

  it("has only YAML that parses, and configuration that loads", () => {
    for (const { content } of blocks.filter(({ language }) => language === "yaml")) {
      const documents = [...documentsOf(content)];
      expect(documents.filter((document) => "fault" in document)).toEqual([]);
      const [{ value }] = documents;
      // An example may show one section alone.
      const file = write("example.yaml", value.version ? content : `version: 1\n${content}`);
      if (value.approvals) loadPolicy({ approvals: file });
      else if (value.sources ?? value.ignore ?? value.upgrade) {
        loadPolicy({ config: file });
        configuredIgnoreRules(file);
        expect(configuredSources(file)).toHaveLength(value.sources?.length ?? 0);
      }
    }
  });

  it("has only links that resolve", () => {
    const broken = links.filter((link) => {
      if (/^\w+:/.test(link)) return false;
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(name), path) : name;
      const page = pageNamed(target);
      return !existsSync(join(ROOT, target)) || (anchor !== undefined && !page?.anchors.includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  it("names only files and npm scripts that exist", () => {
    const words = [...spans, ...blocks.map(({ content }) => content)].join(" ");
    const paths = words.match(PROJECT_PATH) ?? [];
    // The architecture page names folders from src/, which has a tools/ too.
    const exists = (path) => existsSync(join(ROOT, path)) || existsSync(join(ROOT, "src", path));
    expect(paths.filter((path) => !exists(path))).toEqual([]);
    const scripts = [...words.matchAll(/npm run ([\w:]+)/g)].map(([, script]) => script);
    expect(Object.keys(SCRIPTS)).toEqual(expect.arrayContaining(scripts));
  });
});

it("the check of command lines finds them, and tells a wrong one", () => {
  expect(invocationsIn("helm template . | kubedelta diff - -l 'a in (b)' > out # why")).toEqual([
    "diff - -l 'a in (b)'",
  ]);
  for (const args of ["diff a --nope", "diff a -o yaml", "diff [--nope NAME]", "dif FILE", "render"])
    expect(complaintAbout(args, false), args).toBeDefined();
});

it("links to every page from the README", () => {
  const { links } = pageNamed("README.md");
  expect(PAGES.map(({ name }) => name).filter((name) => !links.includes(name))).toEqual(["README.md"]);
});

it("has a page for each command", () => {
  const names = createProgram().commands.map((command) => `docs/commands/${command.name()}.md`);
  expect(names.filter((name) => !pageNamed(name))).toEqual([]);
});

it("has today's flags and rules: `npm run docs` writes them", () => {
  for (const [path, text] of Object.entries(generatedPages())) {
    expect(readFileSync(join(ROOT, path), "utf8"), path).toBe(text);
  }
});

it("has each page that the code points to", () => {
  const folders = ["src", "deploy", "tools", "bench", "schemas"];
  const files = folders.flatMap((folder) => filesUnder(join(ROOT, folder)));
  const named = files.flatMap((file) => readFileSync(file, "utf8").match(/\bdocs\/[\w/-]+\.md/g) ?? []);
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((name) => !pageNamed(name))).toEqual([]);
});

function filesUnder(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile());
}

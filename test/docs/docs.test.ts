import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { withKubectlSpelling } from "../../src/cli/flags.js";
import { createProgram } from "../../src/cli/program.js";
import { loadPolicy } from "../../src/commands/upgrade/policy.js";
import { configuredIgnoreRules } from "../../src/config/ignore-rules.js";
import { configuredSources } from "../../src/config/sources.js";
import { documentsOf } from "../../src/yaml/documents.js";
import { workspace } from "../cli/run.js";
import { scratchFolder } from "../cluster/loopback.js";
import { PAGES, README, ROOT } from "./pages.js";

const { write } = scratchFolder();
/** At the start of a line, a pipe's stage, a substitution or a CI step, up to what the shell would not pass on. */
const INVOCATION = /(?:^\s*(?:[$-] )?|\| |\$\(|<\()(?:kubedelta|kubectl delta) ((?:'.*?'|".*?"|[^\n#|<>);])+)/gm;
const WORD = /(?:'.*?'|".*?"|\S)+/g;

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
      const page = PAGES.find((other) => other.name === target);
      return !existsSync(join(ROOT, target)) || (anchor !== undefined && !page?.anchors.includes(anchor));
    });
    expect(broken).toEqual([]);
  });
});

it("the check of command lines finds them, and tells a wrong one", () => {
  expect(invocationsIn("helm template . | kubedelta diff - -l 'a in (b)' > out # why")).toEqual([
    "diff - -l 'a in (b)'",
  ]);
  for (const args of ["diff a --nope", "diff a -o yaml", "diff [--nope NAME]", "dif FILE", "render"])
    expect(complaintAbout(args, false), args).toBeDefined();
});

describe("the README", () => {
  /** A project with the example's manifests, in which its snapshot stands in for the cluster. */
  function project() {
    const made = workspace();
    cpSync(join(ROOT, "examples"), made.cwd, { recursive: true });
    return made;
  }

  it("links to every page", () => {
    expect(PAGES.slice(1).filter(({ name }) => !README.links.includes(name))).toEqual([]);
  });

  it("shows what the example prints", async () => {
    const [prompt, ...shown] = README.blocks.find(({ content }) => content.startsWith("$ ")).content.split("\n");
    const { stdout } = await project().run(invocationsIn(prompt)[0]);
    const timeless = (lines) => lines.map((line) => line.replace(/\d+ \w+ ago|just now/, "some time ago"));
    expect(timeless(shown)).toEqual(timeless(stdout.split("\n")));
  });

  it("has a library example that runs", async () => {
    const { cwd, shell } = project();
    const { content } = README.blocks.find(({ language }) => language === "ts");
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(ROOT, join(cwd, "node_modules/kubedelta"));
    writeFileSync(join(cwd, "example.mjs"), content.replace("diff({", 'diff({ live: "cluster.snapshot",'));
    expect(await shell("node example.mjs")).toEqual({
      code: 0,
      stdout: expect.stringContaining("Deployment web update 1\n"),
      stderr: "",
    });
  });
});

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import MarkdownIt from "markdown-it";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

function read(name: string) {
  const tokens = new MarkdownIt().parse(readFileSync(join(ROOT, name), "utf8"), {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  const titles = tokens.filter((_, index) => tokens[index - 1]?.type === "heading_open");
  return {
    name,
    blocks: tokens.filter(({ type }) => type === "fence").map(({ info, content }) => ({ language: info, content })),
    spans: inline.filter(({ type }) => type === "code_inline").map(({ content }) => content),
    links: inline.flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []),
    /** As GitHub makes them. */
    anchors: titles.map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    ),
  };
}

const DOCS = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" }).filter((name) =>
  name.endsWith(".md"),
);
export const PAGES = ["README.md", ...DOCS.map((name) => `docs/${name}`)].map(read);
export const pageNamed = (name: string) => PAGES.find((page) => page.name === name);

// The text of dist/THIRD-PARTY-NOTICES.txt.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Where the standard wording of a licence is at hand. */
const TERMS = {
  MIT: { file: "node_modules/jq-wasm/LICENSE", start: "Permission is hereby granted" },
  "BSD-2-Clause": { file: "node_modules/entities/LICENSE", start: "Redistribution and use" },
};
const JQ_PARTS = [
  "jq incorporates the following, whose notices are in https://github.com/jqlang/jq/blob/master/COPYING",
  "- dtoa.c and g_fmt.c by David M. Gay, copyright (c) 1991, 1996, 2000, 2001 by Lucent Technologies",
  "- decNumber, copyright (c) 1995-2005 International Business Machines Corporation and others (ICU licence)",
  "- portions copyright (c) 2016 Kungliga Tekniska Högskolan",
  "- strptime(), copyright (c) 1997, 1998, 2005, 2008 The NetBSD Foundation, Inc.",
];
/** What a package's own licence files leave out: its licence, or that of the code which is compiled into it. */
const LEFT_OUT = {
  "@bufbuild/cel": ["Copyright 2024-2026 Buf Technologies, Inc. The text of the licence is in kubedelta's LICENSE."],
  "@cfworker/json-schema": ["Copyright (c) Jeremy Danyow", termsOf("MIT")],
  "jq-wasm": [
    "It contains jq, copyright (C) 2012 Stephen Dolan:",
    termsOf("MIT"),
    JQ_PARTS.join("\n"),
    "It contains Oniguruma, copyright (c) 2002-2021 K.Kosako. All rights reserved.",
    termsOf("BSD-2-Clause"),
  ],
};

/** `builds` are esbuild's results. @throws when a bundled package has no notice. */
export function noticesOf(builds) {
  const outputs = builds.flatMap(({ metafile }) => Object.values(metafile.outputs));
  const bundled = outputs.flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(bundled.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const sections = [...folders].sort().map(noticeOf);
  return `${["kubedelta bundles these packages.", ...sections].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice|copying)/i.test(file));
  const own = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  const texts = [...own, ...(LEFT_OUT[name] ?? [])];
  if (texts.length === 0) throw new Error(`${name} has no licence file. Add its notice to scripts/notices.js`);
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

function termsOf(licence) {
  const { file, start } = TERMS[licence];
  const text = readFileSync(new URL(`../${file}`, import.meta.url), "utf8");
  if (!text.includes(start)) throw new Error(`${file} no longer has the terms of ${licence}`);
  return text.slice(text.indexOf(start)).trim();
}

import { dirname, isAbsolute, join, posix, resolve } from "node:path";
import type { IgnoreRule } from "../appliers/rollout.js";
import { ignoreRuleOf } from "../diff/ignore.js";
import { KubedeltaError, messageOf } from "../object/errors.js";
import { type Path, parsePath } from "../object/path.js";
import { hint, type Setting } from "../object/settings.js";
import { TOOL_NAMES } from "../report/diff-report.js";
import type { Repository } from "../sources/repository.js";
import { readConfig } from "./config.js";
import { hasSource } from "./input.js";
import type { SurveyOptions } from "./survey.js";

export interface NamedSource extends SurveyOptions {
  readonly name: string;
  readonly validate?: boolean | undefined;
}

export const IGNORE_KEYS = ["kind", "namespace", "name", "path", "manager", "reason"] as const;
export const SOURCE_KEYS = {
  paths: ["files", "kustomize", "values"],
  lists: ["set", "setString", "exclude"],
  texts: [
    "name",
    "chart",
    "chartVersion",
    "release",
    "namespace",
    "selector",
    "fieldManager",
    "argocdApp",
    "flux",
    "applyset",
  ],
  switches: ["recursive", "serverSide", "forceConflicts", "prune", "validate"],
  choices: ["applier"],
  mappings: ["repository"],
} as const;

export function configuredIgnoreRules(path: string | undefined): IgnoreRule[] {
  return (readConfig(path, "ignore")?.items() ?? []).map((rule) => {
    if (rule.keys(IGNORE_KEYS).every((key) => key === "reason" || rule.at(key).value === undefined)) {
      throw rule.error("this rule would ignore every change: give a kind, namespace, name, path or manager");
    }
    const [kind, namespace, name, manager] = ["kind", "namespace", "name", "manager"].map((key) =>
      rule.at(key).optional((setting) => setting.text()),
    );
    return ignoreRuleOf({
      kind,
      namespace,
      name,
      manager,
      path: rule.at("path").optional(pathOf),
      reason: rule.at("reason").text(),
    });
  });
}

function pathOf(setting: Setting): Path {
  const text = setting.text();
  try {
    return parsePath(text);
  } catch (error) {
    throw setting.error(`${messageOf(error)}. Write it as diff prints it, such as spec.containers[name=web].image`);
  }
}

/** The sources of the configuration, or those of them that `names` picks. */
export function configuredSources(path: string | undefined, names: readonly string[] = []): NamedSource[] {
  const settings = readConfig(path, "sources")?.items() ?? [];
  const sources = settings.map(sourceOf);
  const known = sources.map(({ name }) => name);
  const repeat = known.findIndex((name, index) => known.indexOf(name) < index);
  if (repeat >= 0) throw settings[repeat]?.error(`another source is named ${known[repeat]} too`);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new KubedeltaError(`the configuration has no source ${unknown}${hint(unknown, known)}`);
  return sources.filter(({ name }) => names.length === 0 || names.includes(name));
}

function sourceOf(source: Setting): NamedSource {
  source.keys(Object.values(SOURCE_KEYS).flat());
  const read = <T>(keys: readonly string[], value: (setting: Setting) => T) =>
    Object.fromEntries(keys.map((key) => [key, source.at(key).optional(value)]));
  const texts = (setting: Setting): string[] =>
    (typeof setting.value === "string" ? [setting] : setting.items()).map((item) => item.text());
  const repository = source.at("repository").optional(repositoryOf);
  // A path is relative to the file, wherever the command runs.
  const located = (path: string): string => {
    if (!repository) return isAbsolute(path) || path.includes("://") ? path : join(dirname(source.file.name), path);
    if (isAbsolute(path) || /:\/\/|\\/.test(path) || posix.normalize(path).split("/")[0] === "..")
      throw source.error(`${path} is not a path inside the repository`);
    return posix.normalize(path);
  };
  const options: SurveyOptions = {
    ...(repository && { repository }),
    ...read(SOURCE_KEYS.paths, (setting) => texts(setting).map(located)),
    ...read(SOURCE_KEYS.lists, texts),
    ...read(SOURCE_KEYS.texts, (setting) => setting.text()),
    ...read(SOURCE_KEYS.switches, (setting) => setting.switch()),
    ...read(SOURCE_KEYS.choices, (setting) => setting.choice(TOOL_NAMES)),
  };
  if (!hasSource(options)) throw source.error("a source needs files, kustomize, chart or release");
  const { chart } = options;
  if (repository && !hasSource({ ...options, release: undefined }))
    throw source.error("a source with a repository needs files, kustomize or chart");
  // As for Helm, only a chart that starts with a dot or a slash is surely a folder.
  const local = chart?.startsWith(".") || (repository && chart?.startsWith("/")) ? located(chart) : undefined;
  return {
    ...options,
    name: source.at("name").text(),
    chart: local === undefined ? chart : isAbsolute(local) ? local : `./${local}`,
  };
}

function repositoryOf(repository: Setting): Repository {
  repository.keys(["url", "ref"]);
  const [url, ref] = [repository.at("url").text(), repository.at("ref").optional((setting) => setting.text())];
  if (url.startsWith("-")) throw repository.at("url").error("a URL cannot start with -");
  if (ref !== undefined && /^[-+]|[\s:*^~?[\\]/.test(ref))
    throw repository.at("ref").error("this is not the name of a branch or tag, or the whole id of a commit");
  // As for git, whatever has no colon before its first slash is a folder.
  return { url: /^[^/]+:/.test(url) ? url : resolve(dirname(repository.file.name), url), ref };
}

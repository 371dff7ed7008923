import { isNumber, isObject } from "../../object/json.js";
import { byRelease, isAfter } from "../../schema/builtin/facts.js";
import type { ResourceType } from "../../schema/schema.js";
import { checkOneOf, checkSyntax, listOf } from "./checks.js";
import type { Draft } from "./draft.js";
import earlier from "./earlier.generated.json" with { type: "json" };
import type { Field } from "./field.js";
import { SYNTAXES } from "./syntax.js";
import type { FieldRule, FieldTable, KindFacts, WriteFacts } from "./table.js";
import generated from "./write-facts.generated.json" with { type: "json" };

const FACTS = generated as unknown as WriteFacts;
const factsOfRelease = byRelease(FACTS, earlier);

/** A kind's facts as a tree, so that checking an object costs only as much as the object is large. */
export interface FactTree {
  readonly children: Map<string, FactTree>;
  readonly required: string[];
  rule?: FieldRule;
  isGated?: boolean;
  holdsGated?: boolean;
}

const trees = new Map<string, FactTree>();

export function factsOf({ apiVersion, kind, release }: ResourceType): KindFacts | undefined {
  return factsOfRelease(release).kinds[`${apiVersion}/${kind}`];
}

export function treeOf(type: ResourceType): FactTree {
  const key = `${type.release} ${type.apiVersion}/${type.kind}`;
  let root = trees.get(key);
  if (!root) {
    const facts = factsOf(type) ?? {};
    root = { children: new Map(), required: [] };
    plant(root, facts, "");
    if (facts.podSpec) plant(root, factsOfRelease(type.release).podSpec, `${facts.podSpec}.`);
    trees.set(key, root);
  }
  return root;
}

function plant(root: FactTree, { gated = [], rules = {} }: FieldTable, prefix: string): void {
  const branchTo = (names: readonly string[]): FactTree[] => {
    let node = root;
    const below = names.map((name) => {
      const child = node.children.get(name) ?? { children: new Map(), required: [] };
      node.children.set(name, child);
      node = child;
      return child;
    });
    return [root, ...below];
  };
  for (const [pattern, rule] of Object.entries(rules)) {
    const names = (prefix + pattern).split(".");
    const [parent, node] = branchTo(names).slice(-2);
    if (node) node.rule = rule;
    if (rule.required) parent?.required.push(...names.slice(-1));
  }
  for (const pattern of gated) {
    const branch = branchTo((prefix + pattern).split("."));
    for (const node of branch) node[node === branch.at(-1) ? "isGated" : "holdsGated"] = true;
  }
}

function visit(field: Field, node: FactTree, onChild: (child: Field, node: FactTree) => void): void {
  const each = node.children.get("*");
  if (each) {
    for (const child of field.children) onChild(child, each);
  } else if (isObject(field.value)) {
    for (const key in field.value) {
      const below = node.children.get(key);
      if (below) onChild(field.at(key), below);
    }
  }
}

/** Whether the server is of a later release than the facts. One that does not say is taken not to be. */
export function isNewerServer(serverVersion: string | undefined): boolean {
  return isAfter(FACTS.kubernetes, serverVersion);
}

function gatedFields(field: Field, tree: FactTree, found: Field[] = []): Field[] {
  visit(field, tree, (child, node) => {
    if (node.isGated && child.exists) found.push(child);
    else if (node.holdsGated) gatedFields(child, node, found);
  });
  return found;
}

/** The server drops a field whose feature gate is off, unless the live object uses that field somewhere. */
export function dropGated(draft: Draft, tree: FactTree): void {
  const stated = tree.holdsGated ? gatedFields(draft.at(), tree) : [];
  if (stated.length === 0) return;
  const inUse = draft.live ? gatedFields(draft.live, tree).map(({ step }) => step) : [];
  for (const field of stated.filter(({ step }) => !inUse.includes(step))) dropUnlessNewer(draft, field);
}

export function dropUnlessNewer(draft: Draft, field: Field): void {
  const gate = `is behind a feature gate that is off by default in ${draft.type.release ?? FACTS.kubernetes}`;
  if (isNewerServer(draft.surroundings.serverVersion)) {
    draft.note("unknown", field, `${gate}; this newer server drops it if the gate is still off`);
  } else {
    draft.set(field, undefined);
    draft.note("ineffective", field, `${gate}, so the server drops it; a cluster with the gate on keeps it`);
  }
}

/** `onUnlisted` takes over a value outside a field's known choices, to which a later release may have added. */
export function checkTabled(field: Field, tree: FactTree, onUnlisted?: (field: Field, reason: string) => void): void {
  if (!field.exists) return;
  for (const name of tree.required) {
    const child = field.at(name);
    if (child.isEmpty && !isObject(child.value)) child.refuse("is required");
  }
  visit(field, tree, (child, node) => {
    const { rule } = node;
    if (rule?.oneOf && onUnlisted && child.text && !rule.oneOf.includes(child.text)) {
      onUnlisted(child, `must be ${listOf(rule.oneOf)} in ${FACTS.kubernetes}; this newer server may refuse it too`);
    } else if (rule) {
      checkRule(child, rule);
    }
    if (node.children.size > 0) checkTabled(child, node, onUnlisted);
  });
}

function checkRule(field: Field, { required, refusesBlank, oneOf, syntax, keySyntax, min, max }: FieldRule): void {
  if (refusesBlank && !required && field.value === "") field.refuse("may not be empty");
  if (oneOf) checkOneOf(field, oneOf);
  if (syntax) checkSyntax(field, syntax);
  if (keySyntax) {
    const { accepts, description } = SYNTAXES[keySyntax];
    for (const entry of field.children) {
      if (!accepts(String(entry.step))) entry.refuse(`has a key that is not ${description}`);
    }
  }
  if (min === undefined) return;
  const isOutside = isNumber(field.value)
    ? field.number < min || field.number > (max ?? Number.POSITIVE_INFINITY)
    : field.text.startsWith("-") && field.amount < 0n;
  if (isOutside) field.refuse(max === undefined ? `must be at least ${min}` : `must be between ${min} and ${max}`);
}

import { EACH, type Step } from "../object/path.js";
import type { Schema } from "../schema/schema.js";
import type { Claim, NodePair, Pair, SchemaRule, Tools } from "./claim.js";
import { ANYTHING, comparableKeys, fieldOf, isRequired, itemsOf, otherKeysOf, withResourceFields } from "./nodes.js";
import { RULES_FOR_LIKE_NODES, RULES_FOR_UNLIKE_NODES, TEXT_RULES } from "./rules/index.js";
import { keptCelRules } from "./rules/schema/cel.js";
import { isNewlyTyped } from "./rules/schema/fields.js";
import { sharesAType } from "./rules/schema/type.js";
import { sameOutline, sameText } from "./same-schema.js";

/** Walks two root schemas side by side, and runs every schema rule wherever they differ. */
export function compareSchemas(roots: Pair<Schema>, tools: Tools): Claim[] {
  const claims: Claim[] = [];

  function run(rules: readonly SchemaRule[], node: NodePair): void {
    for (const rule of rules) {
      for (const claim of rule(node, tools)) {
        // A field that became free-form has one finding for all that it no longer checks. Only its defaults are felt.
        if (node.after !== ANYTHING || claim.rule === "default-removed") claims.push({ path: node.path, ...claim });
      }
    }
  }

  function visit(node: NodePair): void {
    const start = claims.length;
    if (sameOutline(node.before, node.after)) {
      if (!sameText(node.before, node.after)) run(TEXT_RULES, node);
      if (!isLeaf(node.after)) childrenOf(node).forEach(visit);
    } else if (sharesAType(node)) {
      run(RULES_FOR_LIKE_NODES, node);
      childrenOf(node).forEach(visit);
    } else {
      run(RULES_FOR_UNLIKE_NODES, node);
      return;
    }
    if (node.after.rules) claims.push(...keptCelRules(node, claims.slice(start), tools));
  }

  visit({ ...roots, path: [], heldAs: "root", underRule: roots.after.rules !== undefined });
  return claims;
}

function isLeaf({ properties, items, additionalProperties }: Schema): boolean {
  return !properties && !items && typeof additionalProperties !== "object";
}

function childrenOf(node: NodePair): NodePair[] {
  const { before, after } = node;
  const children: NodePair[] = [];
  function add(step: Step, heldAs: NodePair["heldAs"], was: Schema | undefined, now: Schema | undefined): void {
    if (!was || !now || was === now || isNewlyTyped(was, now)) return;
    const embedded = was.embeddedResource && now.embeddedResource;
    children.push({
      before: embedded ? withResourceFields(was) : was,
      after: embedded ? withResourceFields(now) : now,
      path: [...node.path, step],
      heldAs,
      parent: node,
      underRule: node.underRule || now.rules !== undefined,
    });
  }
  for (const key of comparableKeys(before, after)) {
    add(key, isRequired(before, key) ? "required" : "optional", fieldOf(before, key), fieldOf(after, key));
  }
  add(EACH, "map value", otherKeysOf(before), otherKeysOf(after));
  if (before.items ?? after.items) add(EACH, "item", itemsOf(before), itemsOf(after));
  return children;
}

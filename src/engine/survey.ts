import type { ApplyFlags } from "../apply/choose.js";
import type { Rollout } from "../apply/rollout.js";
import type { Removal } from "../diff/deletions.js";
import { type Deployments, detectDeployments } from "../diff/deployment.js";
import { namesKind } from "../diff/kind-names.js";
import type { LiveState } from "../diff/live-state.js";
import { type Selection, selectManifests } from "../diff/select.js";
import { groupBy } from "../object/collections.js";
import { KubedeltaError } from "../object/errors.js";
import { objectKey, refOf } from "../object/identity.js";
import type { LiveSource } from "../object/live-source.js";
import type { InputProblem, ManifestInput } from "../object/manifest.js";
import type { ToolName } from "../report/diff-report.js";
import type { ApplierOptions, OpenTool } from "../tools/tool.js";
import { gatherLiveState } from "./gather.js";
import type { InputOptions } from "./input.js";

export interface SurveyOptions extends InputOptions, ApplierOptions {
  /** Kinds to leave out, as `Secret`, `secrets`, `cm` or `Certificate.cert-manager.io`. */
  readonly exclude?: readonly string[] | undefined;
}

/** All that was read for one input. */
export interface Survey {
  readonly selection: Selection;
  readonly state: LiveState;
  readonly deployments: Deployments;
  readonly removals: readonly Removal[];
  readonly problems: readonly InputProblem[];
  readonly omissions: readonly string[];
  /** The keys of all objects of the input, selected or not. */
  readonly inputKeys: ReadonlySet<string>;
}

/** Each tool's code is loaded only when it deploys something. */
const TOOLS: Readonly<Record<ToolName, () => Promise<OpenTool>>> = {
  kubectl: async () => (await import("../tools/kubectl/read.js")).openKubectl,
  helm: async () => (await import("../tools/helm/read.js")).openHelm,
  argocd: async () => (await import("../tools/argocd/read.js")).openArgocd,
  flux: async () => (await import("../tools/flux/read.js")).openFlux,
  pulumi: async () => (await import("../tools/pulumi/read.js")).openPulumi,
};

/** The tool that the options name. @throws KubedeltaError when they name two. */
export function namedTool({
  applier,
  argocdApp,
  flux,
  prune,
  applyset,
  selector,
  chart,
  release,
}: SurveyOptions): ToolName | undefined {
  if (applier !== undefined && !Object.hasOwn(TOOLS, applier)) {
    throw new KubedeltaError(`--applier must be one of ${Object.keys(TOOLS).join(", ")}`);
  }
  if (prune && !selector?.trim() && applyset === undefined)
    throw new KubedeltaError("--prune needs -l or --applyset, which say what belongs to the input");
  if (selector && applyset !== undefined) throw new KubedeltaError("--applyset does not work with -l, as in kubectl");
  const claims = (
    [
      [`--applier ${applier}`, applier],
      ["--argocd-app", argocdApp !== undefined && "argocd"],
      ["--flux", flux !== undefined && "flux"],
      [applyset === undefined ? "--prune" : "--applyset", (prune || applyset !== undefined) && "kubectl"],
    ] as const
  ).filter(([, tool]) => tool);
  const [first] = claims;
  const rival = claims.find(([, tool]) => tool !== first?.[1]);
  if (first && rival) throw new KubedeltaError(`${first[0]} and ${rival[0]} name different tools: give one`);
  return first?.[1] || ((chart ?? release) === undefined ? undefined : "helm");
}

/** Makes every lookup that a diff of the input needs. A snapshot is a recording of them. */
export async function survey(
  input: ManifestInput,
  source: LiveSource,
  options: SurveyOptions & ApplyFlags,
): Promise<Survey> {
  const named = namedTool(options);
  const context = { source, options, manifests: input.manifests };
  const hasRollout = (tool: ToolName): boolean =>
    tool !== "kubectl" || options.prune === true || options.applyset !== undefined;
  const opened = named && hasRollout(named) ? await (await TOOLS[named]())(context) : undefined;
  const manifests = opened?.manifests ?? input.manifests;
  const selection = selectManifests(manifests, options);
  const namespace = options.namespace ?? opened?.namespace;
  const state = await gatherLiveState(selection.applied, source, { namespace });

  const bySubject = detectDeployments(state.subjects, options, named);
  const byTool = groupBy(state.subjects, (subject) => bySubject.get(subject)?.tool ?? "kubectl");
  const rollouts = new Map<ToolName, Rollout>();
  for (const tool of new Set([...(named ? [named] : []), ...byTool.keys()])) {
    if (hasRollout(tool))
      rollouts.set(tool, await (opened ?? (await (await TOOLS[tool]())(context))).rollout(byTool.get(tool) ?? []));
  }

  const inputKeys = new Set(state.subjects.map(({ ref }) => objectKey(ref)));
  const applied = new Set(selection.applied);
  // With --prune -l, an object that loses its label in the source is pruned. Other tools know nothing of our -l.
  for (const { object } of manifests.filter((manifest) => !applied.has(manifest))) {
    const ref = refOf(object);
    if (options.prune && !isExcluded(ref, options)) continue;
    for (const scope of [undefined, ref.namespace ?? namespace ?? source.info.defaultNamespace])
      inputKeys.add(objectKey({ ...ref, namespace: scope }));
  }
  const partial = {
    selection,
    state,
    deployments: { bySubject, rollouts },
    inputKeys,
    omissions: input.omissions ?? [],
  };
  const inventory = named && rollouts.get(named)?.inventory;
  if (!inventory) return { ...partial, removals: [], problems: input.problems };
  const { objects, owner } = inventory;
  if (objects.state === "unreadable" || input.problems.length > 0) {
    const why = objects.state === "unreadable" ? objects.reason : "part of the input could not be read";
    return {
      ...partial,
      removals: [],
      problems: [...input.problems, { file: owner, message: `deletions were not checked: ${why}` }],
    };
  }
  const refs = (objects.state === "found" ? objects.value : []).filter((ref) => !isExcluded(ref, options));
  const { findRemovals } = await import("./removals.js");
  return { ...partial, removals: await findRemovals(inventory, refs, inputKeys, source), problems: input.problems };
}

function isExcluded(ref: ReturnType<typeof refOf>, { exclude = [] }: SurveyOptions): boolean {
  return exclude.some((name) => namesKind(name, ref));
}

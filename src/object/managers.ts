/** What is known of a deploy tool by the name of its field manager. */
export interface DeployTool {
  readonly name: RegExp;
  /** It applies server-side without forcing, so a conflict fails it. */
  readonly failsOnConflict?: true;
  /** It applies with code of its own, which does not take over from client-side apply as kubectl does. */
  readonly ownClient?: true;
}

const DEPLOY_TOOLS: readonly DeployTool[] = [
  { name: /^kubectl(?:-client-side-apply)?$/ },
  { name: /^argocd-(?:application-)?controller$/ },
  { name: /^helm$/, failsOnConflict: true, ownClient: true },
  { name: /^(?:kustomize|helm)-controller$/, ownClient: true },
  { name: /^(?:pulumi-kubernetes(?:-.+)?|Terraform|kapp)$/, ownClient: true },
];

/** Commands and consoles through which a person edits one object. */
const BY_HAND =
  /^(?:kubectl-(?:edit|patch|label|annotate|set|scale|replace|taint)|kubectl-set-.+|oc|k9s|node-fetch|Mozilla|headlamp|dashboard)$/;

const CONTROLLER =
  /controller|operator|injector|reconciler|scheduler|autoscaler|kubelet|^kube-|^kubectl-|(?:^|-)manager$|^before-first-apply$/i;

export function deployToolNamed(manager: string): DeployTool | undefined {
  return DEPLOY_TOOLS.find(({ name }) => name.test(manager));
}

export function isByHand(manager: string): boolean {
  return BY_HAND.test(manager);
}

/** Whether a manager could be the one that deploys an object, to judge by its name. */
export function mayDeploy(manager: string): boolean {
  return deployToolNamed(manager) !== undefined || !(isByHand(manager) || CONTROLLER.test(manager));
}

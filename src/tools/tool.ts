import type { ApplyFlags } from "../apply/choose.js";
import type { Rollout } from "../apply/rollout.js";
import type { Subject } from "../diff/live-state.js";
import type { LiveSource } from "../object/live-source.js";
import type { Manifest } from "../object/manifest.js";
import type { ToolName } from "../report/diff-report.js";
import type { InputOptions } from "./input-options.js";

/** The flags that say who deploys the input. */
export interface ApplierOptions {
  /** Without it, the tool that other options name, or else the one that the live objects show. */
  readonly applier?: ToolName | undefined;
  readonly serverSide?: boolean | undefined;
  readonly fieldManager?: string | undefined;
  readonly forceConflicts?: boolean | undefined;
  /** An Argo CD Application, as `NAME` or `NAMESPACE/NAME`. */
  readonly argocdApp?: string | undefined;
  /** A Flux Kustomization or HelmRelease, as `KIND/NAME` or `KIND/NAMESPACE/NAME`. */
  readonly flux?: string | undefined;
  /** With `selector`, as `kubectl apply --prune -l`. */
  readonly prune?: boolean | undefined;
  /** An ApplySet's parent, as `[RESOURCE[.GROUP]/]NAME`. */
  readonly applyset?: string | undefined;
  readonly selector?: string | undefined;
}

export interface ToolContext {
  /** Every read goes through it, so that a snapshot records them. */
  readonly source: LiveSource;
  readonly options: ApplierOptions & InputOptions & ApplyFlags;
  readonly manifests: readonly Manifest[];
}

export interface OpenedTool {
  /** The manifests as the tool rewrites them before it looks anything up. Used only when the flags name the tool. */
  readonly manifests?: readonly Manifest[] | undefined;
  /** The namespace of manifests that state none. Used only when the flags name the tool. */
  readonly namespace?: string | undefined;
  /** `subjects` are the objects that this tool deploys, with their live counterparts. */
  rollout(subjects: readonly Subject[]): Promise<Rollout>;
}

/** @throws KubedeltaError when an object that the flags name does not exist or cannot be read. */
export type OpenTool = (context: ToolContext) => Promise<OpenedTool>;

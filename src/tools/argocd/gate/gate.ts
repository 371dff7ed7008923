// Matches `ValidatePermissions`, `validateSyncPermissions` and `SetAppInstance` of Argo CD.
import type { Gate } from "../../../apply/gate.js";
import { CRD_KIND, describeRef, type ObjectRef, refOf, sameKind } from "../../../object/identity.js";
import { dig, digList, digObject, digString, entriesOf, type JsonObject } from "../../../object/json.js";
import { formatPath } from "../../../object/path.js";
import type { Reason } from "../../../report/diff-report.js";
import { withoutCredentials } from "../../../system/url-logins.js";
import { destinationNamespaceOf, objectOptionsOf, syncOptionsOf } from "../model/application.js";
import { whyWindowsForbid } from "../model/sync-windows.js";
import { clusterOf, dependsOnUnknown, permitsDestination } from "./destination.js";
import { resourceFilterOf, whyExcluded } from "./exclusions.js";
import { impersonationOf } from "./impersonation.js";
import { merged, type Projects, permitsApplicationIn, permitsKind, permitsSource, projectNameOf } from "./project.js";

export interface GateInput {
  readonly application: JsonObject;
  /** Absent unless all of them could be read. */
  readonly projects: Projects | undefined;
  /** The data of argocd-cm. */
  readonly settings: JsonObject | undefined;
  /** In milliseconds since the epoch. */
  readonly now: () => number;
  readonly warnings: readonly string[];
}

export function argocdGate({ application, projects, settings, now, warnings }: GateInput): Gate {
  const owner = describeRef(refOf(application));
  const filter = resourceFilterOf(settings, clusterOf(application).server);
  const refusals = projects ? refusalsOf(application, projects) : [];
  // A repository or cluster Secret can add to its project. Secrets are not read, but the status shows their effect.
  const isCompared = dig(application, "status", "reconciledAt") !== undefined;
  const faults = invalidSpecErrors(application);
  const isAccepted = isCompared && faults.length === 0;
  const doubts = isAccepted ? refusals : [];
  const ofStatus = refusals.length === 0 ? faults.filter((fault) => /\bproject\b/i.test(fault)) : [];
  const { identity, refusal, warning } = projects ? impersonationOf(application, projects[0], settings) : {};
  const ofSpec = isAccepted ? [] : [...refusals, ...ofStatus.map((fault) => `Argo CD reports "${fault}"`)];
  return {
    owner,
    identity,
    refusals: refusal ? [...ofSpec, refusal] : ofSpec,
    get delay() {
      return projects && delayOf(application, projects, now());
    },
    warnings: [
      ...warnings,
      ...filter.warnings,
      ...(warning ? [warning] : []),
      ...(projects ? warnOfCluster(application, projects) : []),
      ...doubts.map((doubt) => `Argo CD accepted ${owner} when it last looked, although ${doubt}.`),
    ],
    whyExcluded: (ref) => whyExcluded(filter, ref),
    whyForbidden: (ref) => projects && whyForbidden(ref, application, projects),
    faultsOf: (manifest) => faultsOf(manifest, settings),
    whyDeletionWaits: (live) => whyPruneWaits(live, application),
  };
}

function invalidSpecErrors(application: JsonObject): string[] {
  return digList(application, "status", "conditions")
    .filter((condition) => dig(condition, "type") === "InvalidSpecError")
    .map((condition) => (digString(condition, "message") ?? "").split(" ").map(withoutCredentials).join(" "));
}

function titleOfProject(application: JsonObject): string {
  return `AppProject ${projectNameOf(application)}`;
}

function refusalsOf(application: JsonObject, projects: Projects): string[] {
  const forbidden = repositoriesOf(application)
    .filter((url) => !permitsSource(projects, url))
    .map((url) => `the source ${withoutCredentials(url)}`);
  if (!permitsOwnDestination(application, projects)) {
    const { name, server = "" } = clusterOf(application);
    const namespace = destinationNamespaceOf({ object: application }) ?? '""';
    forbidden.push(`the destination ${name ?? withoutCredentials(server)}, namespace ${namespace}`);
  }
  const { namespace } = refOf(application);
  if (!permitsApplicationIn(projects, namespace)) forbidden.push(`Applications in the namespace ${namespace}`);
  return forbidden.map((what) => `${titleOfProject(application)} does not permit ${what}`);
}

function repositoriesOf({ spec }: JsonObject): string[] {
  const several = digList(spec, "sources");
  const plain = several.length > 0 ? several : [dig(spec, "source")];
  const dry = dig(spec, "sourceHydrator", "drySource");
  return [...new Set((dry ? [dry] : plain).flatMap((source) => digString(source, "repoURL") ?? []))];
}

function permitsOwnDestination(application: JsonObject, projects: Projects): boolean {
  const namespace = destinationNamespaceOf({ object: application }) ?? "";
  return permitsDestination(merged(projects, "destinations"), clusterOf(application), namespace);
}

function whyForbidden(ref: ObjectRef, application: JsonObject, projects: Projects): string | undefined {
  const project = titleOfProject(application);
  const scope = ref.namespace === undefined ? "cluster-scoped" : "namespaced";
  if (!permitsKind(projects, ref)) return `${project} does not permit this ${scope} ${ref.kind}`;
  // Such a destination is either refused as a whole, or permitted by a Secret whose namespaces are not known.
  if (ref.namespace === undefined || !permitsOwnDestination(application, projects)) return undefined;
  if (permitsDestination(merged(projects, "destinations"), clusterOf(application), ref.namespace)) return undefined;
  return `${project} does not permit the namespace ${ref.namespace}`;
}

function warnOfCluster(application: JsonObject, projects: Projects): string[] {
  const needsSecret =
    dependsOnUnknown(merged(projects, "destinations"), clusterOf(application)) ||
    dig(projects[0], "spec", "permitOnlyProjectScopedClusters") === true;
  if (!needsSecret) return [];
  return [`Which clusters ${titleOfProject(application)} permits depends on their Secrets, and is not checked.`];
}

function delayOf(application: JsonObject, projects: Projects, now: number): string | undefined {
  const windows = merged(projects, "syncWindows");
  const ofAll = whyWindowsForbid(windows, application, { now, isManual: true });
  const ofAutomated = whyWindowsForbid(windows, application, { now, isManual: false });
  return ofAll ?? (ofAutomated && `${ofAutomated}, so only a person can sync it`);
}

/** The repo server adds the tracking mark to a map of strings. If one manifest fails that, it renders none. */
function faultsOf(manifest: JsonObject, settings: JsonObject | undefined): Reason[] {
  if (sameKind(refOf(manifest), CRD_KIND)) return [];
  const method = digString(settings, "application.resourceTrackingMethod") || "annotation";
  const fields = method.split("+").map((mark) => `${mark}s`);
  return fields.flatMap((field) =>
    entriesOf(digObject(manifest, "metadata", field) ?? {})
      .filter(([, value]) => typeof value !== "string")
      .map(([key, value]): Reason => {
        const path = formatPath(["metadata", field, key]);
        const message = `${path} is ${value === null ? "null" : "no string"}, which Argo CD cannot read`;
        return { cause: "invalid", path, message };
      }),
  );
}

/** The object's own option counts before the Application's. */
function whyPruneWaits(live: JsonObject, application: JsonObject): string | undefined {
  const options = [...objectOptionsOf(live), ...syncOptionsOf({ object: application }).map(String)];
  if (options.find((option) => option.startsWith("Prune=")) !== "Prune=confirm") return undefined;
  const rest = "only what comes before that step is applied until someone confirms it";
  return `the deletion of ${describeRef(refOf(live))} has Prune=confirm, and ${rest}`;
}

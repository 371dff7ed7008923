import type { KindRef } from "../../object/identity.js";
import { digString, type JsonObject } from "../../object/json.js";
import type { LiveSource } from "../../object/live-source.js";
import { servedApiVersions } from "../../schema/from-crd.js";

/** What a chart sees as `.Capabilities`. */
export interface Capabilities {
  readonly kubeVersion: string | undefined;
  /** Each as `GROUP/VERSION` and as `GROUP/VERSION/KIND`. */
  readonly apis: ReadonlySet<string>;
}

export async function capabilitiesOf(source: LiveSource): Promise<Capabilities> {
  const { everyVersion } = await source.kinds();
  // A snapshot keeps the answers to these lookups, and so renders the chart as the cluster does.
  for (const kind of everyVersion) await source.resource(kind);
  return { kubeVersion: source.info.serverVersion, apis: new Set(everyVersion.flatMap(apiNames)) };
}

/** An install creates the chart's CRDs before it renders the templates. */
export function withCrds({ kubeVersion, apis }: Capabilities, crds: readonly JsonObject[]): Capabilities {
  const kinds = crds.flatMap((crd) =>
    servedApiVersions(crd).map((apiVersion) => ({ apiVersion, kind: digString(crd, "spec", "names", "kind") ?? "" })),
  );
  return { kubeVersion, apis: new Set([...apis, ...kinds.flatMap(apiNames)]) };
}

export function capabilityArguments({ kubeVersion, apis }: Capabilities): string[] {
  const version = kubeVersion === undefined ? [] : [`--kube-version=${kubeVersion}`];
  return [...version, ...[...apis].map((api) => `--api-versions=${api}`)];
}

function apiNames({ apiVersion, kind }: KindRef): string[] {
  return [apiVersion, `${apiVersion}/${kind}`];
}

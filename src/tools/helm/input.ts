import { KubedeltaError } from "../../object/errors.js";
import type { LiveSource } from "../../object/live-source.js";
import type { ManifestInput } from "../../object/manifest.js";
import type { InputOptions, Places } from "../input-options.js";
import { describeRelease, type ReleaseName } from "./model/release.js";
import { readRelease } from "./release-record.js";
import { renderChart } from "./render.js";
import { valueArguments } from "./values.js";

export function releaseNamed(name: string, { namespace }: InputOptions, source: LiveSource | undefined): ReleaseName {
  return { name, namespace: namespace ?? source?.info.defaultNamespace ?? "default" };
}

export async function readChart(
  { chart, release }: { readonly chart: string; readonly release: string },
  options: InputOptions,
  places: Places,
  source: LiveSource | undefined,
): Promise<ManifestInput> {
  const values = await valueArguments(options, places.values);
  const { chartVersion: version, showSecrets } = options;
  return renderChart({ chart, version, release: releaseNamed(release, options, source), values, showSecrets }, source);
}

/** The manifest of the revision that is deployed. */
export async function readInstalled(
  name: string,
  options: InputOptions,
  source: LiveSource | undefined,
): Promise<ManifestInput> {
  if (!source)
    throw new KubedeltaError("--release alone reads the installed release, and there is no cluster here. Add --chart");
  const release = await readRelease(source, releaseNamed(name, options, source));
  const { installed } = release;
  if (installed.state === "absent")
    throw new KubedeltaError(
      `there is no ${describeRelease(release)} in ${source.info.name}. Check -n, or add --chart`,
    );
  if (installed.state === "unreadable")
    throw new KubedeltaError(`cannot read ${describeRelease(release)}: ${installed.reason}`);
  const { manifests } = installed.value;
  if (!manifests)
    throw new KubedeltaError(`${source.info.name} holds only digests of ${describeRelease(release)}: add --chart`);
  return { manifests, problems: [] };
}

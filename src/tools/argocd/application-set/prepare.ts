import { refOf } from "../../../object/identity.js";
import { digList, digObject } from "../../../object/json.js";
import type { Manifest, ManifestInput } from "../../../object/manifest.js";
import { formatPath } from "../../../object/path.js";
import type { DiscoveryContext, Recipe } from "../../discovery.js";
import { generateApplications } from "./applications.js";
import { clustersOf } from "./clusters.js";
import { controllerSettingsOf } from "./controller-settings.js";
import type { Clusters } from "./generation.js";
import { SERVICES } from "./generators.js";
import { allGeneratorsOf, gitInputsOf, templateInputsOf } from "./inputs.js";
import { templatingOf } from "./templating.js";

const NO_CLUSTERS: Clusters = { known: [], unreadable: [] };
const NEVER_DELETES = new Set(["create-only", "create-update"]);
const NEVER_UPDATES = new Set(["create-only", "create-delete"]);

/** An ApplicationSet deploys Applications, beside itself. */
export async function prepareApplicationSet(owner: Manifest, context: DiscoveryContext): Promise<Recipe> {
  const spec = digObject(owner.object, "spec") ?? {};
  const { namespace } = refOf(owner.object);
  const controller = controllerSettingsOf(owner.object, context);
  const generators = allGeneratorsOf(spec);
  const readsClusters = generators.some(({ type }) => type === "clusters");
  const clusters = readsClusters ? clustersOf(namespace, context) : NO_CLUSTERS;
  const { files, folders } = gitInputsOf(generators, context);
  const lacksClusters = readsClusters && (clusters.known.length === 0 || clusters.unreadable.length > 0);
  const isOpaque = lacksClusters || generators.some(({ type }) => SERVICES.has(type));
  // Among `files`, they would count as deployed by it, and the owners in them would be no roots.
  const mayDeploy = isOpaque ? context.tree.digest(templateInputsOf(spec, generators, context)) : null;
  const byPolicy = `its ApplicationSet has the policy ${controller.policy}`;

  async function render(): Promise<ManifestInput> {
    const templating = templatingOf(spec, context.renderers);
    const warnings = new Set(caveatsOf(owner));
    const manifests = await generateApplications(owner, { context, controller, templating, clusters, warnings });
    return { manifests, problems: [], warnings: [...warnings] };
  }

  function spares(_application: Manifest, isOwnerDeleted: boolean): string | undefined {
    if (!NEVER_DELETES.has(controller.policy)) return undefined;
    // Without a finalizer, the garbage collector takes the Applications before the controller can release them.
    const isCollected = isOwnerDeleted && digList(owner.object, "metadata", "finalizers").length === 0;
    return isCollected ? undefined : byPolicy;
  }

  return {
    files,
    settings: { spec, controller, clusters, folders, mayDeploy },
    namespace,
    serverSide: false,
    makesOwners: true,
    render,
    spares,
    whyNotUpdated: () => (NEVER_UPDATES.has(controller.policy) ? byPolicy : undefined),
  };
}

function caveatsOf({ object, unknown = [] }: Manifest): string[] {
  const subject = `ApplicationSet ${refOf(object).name}`;
  const caveats = unknown.map(({ path, reason }) => `In ${subject}, ${formatPath(path)} ${reason}.`);
  if (digList(object, "spec", "ignoreApplicationDifferences").length === 0) return caveats;
  return [
    ...caveats,
    `${subject} has ignoreApplicationDifferences, so a change to those fields reaches only new Applications.`,
  ];
}

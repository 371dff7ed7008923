import { setImmediate } from "node:timers/promises";
import { VALIDATING } from "../apiserver/admission/policy/kinds.js";
import { WEBHOOK_CONFIGURATIONS } from "../consequences/references.js";
import { selectManifests } from "../diff/select.js";
import type { ReadOptions } from "../manifests/read.js";
import { refOf } from "../object/identity.js";
import type { Manifest } from "../object/manifest.js";
import { lazily } from "../object/memoized.js";
import { spareMemory } from "../system/optimizer.js";
import type { Unit } from "../tools/unit.js";
import type { Workspace } from "./workspace.js";

/** This many documents stay parsed, in some 35 MB. */
const PARSED_DOCUMENTS = 10_500;

/** Admission takes these for any write. */
const ALWAYS_LISTED = [VALIDATING.binding, ...WEBHOOK_CONFIGURATIONS];

/** How a diff reads the files of a unit, so that many objects take less time and memory. */
export function forManyObjects(unit: Unit, workspace: Workspace): Pick<ReadOptions, "shelvesAfter" | "onBatch"> {
  const spareMemoryOnce = lazily(spareMemory);
  let objects = 0;
  return {
    shelvesAfter: PARSED_DOCUMENTS,
    async onBatch(manifests) {
      objects += manifests.length;
      if (objects > PARSED_DOCUMENTS) await spareMemoryOnce();
      await readAhead(manifests, unit, workspace);
    },
  };
}

/** Lets the cluster look up the first manifests while the others are still being parsed. */
async function readAhead(manifests: readonly Manifest[], unit: Unit, { expect }: Workspace): Promise<void> {
  const { cluster, owner, namespace, selection, sources } = unit;
  // A tool may rename the objects, or move them to another namespace.
  const isPlain = owner.tool === undefined || owner.tool === "kubectl";
  // Another source may still fail the run, and its error would wait for a login or a silent server.
  const isOnlyFiles = sources.every(({ type }) => type === "files");
  if (!isPlain || !isOnlyFiles || !expect || cluster.live !== undefined || cluster.need === "none") return;
  const { applied } = selectManifests(manifests, selection);
  if (applied.length === 0) return;
  expect(cluster, { objects: applied.map(({ object }) => refOf(object)), namespace, lists: ALWAYS_LISTED });
  // Parsing never waits, so the sockets would get no turn.
  await setImmediate();
}

import { bareRef, describeRef, type ObjectRef } from "../../object/identity.js";
import { ABSENT, getIfServed, type LiveSource } from "../../object/live-source.js";
import { degraded } from "../../status/health/verdict.js";
import { brief } from "../../status/stuck/obstacle.js";
import type { OwnerProgress } from "../../tools/controller.js";
import type { SyncByController } from "../../tools/tool.js";
import { vanished } from "../wait/sighting.js";
import type { Sightings } from "../wait/wait.js";

/** Follows what an owner makes of the request. Its objects do not show that it has failed, or will roll them back. */
export function watchOwner(owner: ObjectRef, sync: SyncByController, source: LiveSource): () => Promise<Sightings> {
  let lastFailure: string | undefined;

  /** A new attempt wipes the last one's failure from the status, and the time may run out just then. */
  function withLastFailure(progress: OwnerProgress): OwnerProgress {
    if (progress.health === "progressing") return lastFailure ? degraded(lastFailure) : progress;
    lastFailure = progress.health === "degraded" ? progress.message : undefined;
    return progress;
  }

  return async () => {
    const resource = await source.resource(owner);
    const [answer = ABSENT] = await getIfServed(source, resource, [owner]);
    if (answer.state === "unreadable")
      return { objects: [], unchecked: [{ what: describeRef(owner), reason: answer.reason }] };
    if (answer.state === "absent") return { objects: [vanished(owner)], unchecked: [] };
    const controller = await sync.controller();
    const progress = withLastFailure(controller.progressOf(answer.value));
    return { objects: [{ ...bareRef(owner), ...progress, message: brief(progress.message) }], unchecked: [] };
  };
}

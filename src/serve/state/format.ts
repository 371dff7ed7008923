// What `serve` keeps between runs: names, paths, uids and times. It holds no value of any object, and no hash of one.
import * as z from "zod/mini";

export const STATE_VERSION = 1;

const version = z.literal(STATE_VERSION);
const time = z.iso.datetime();
const moved = z.enum(["cluster", "source"]);
const ref = { apiVersion: z.string(), kind: z.string(), namespace: z.optional(z.string()), name: z.string() };

/** The uid is empty for an object that does not exist. */
const age = z.object({ uid: z.string(), since: time });

/** The sides hold for as long as the live object is the one that these versions name. */
const sides = z.object({
  uid: z.string(),
  resourceVersion: z.optional(z.string()),
  generation: z.optional(z.number()),
  moved: z.optional(z.literal("cluster")),
  changes: z.array(z.object({ path: z.string(), moved })),
});

const heldObject = z.object({ ...ref, uid: z.string() });

/** `ages` and `sides` go by `objectKey`. */
const source = z.object({
  name: z.string(),
  ages: z.record(z.string(), age),
  sides: z.record(z.string(), sides),
  /** The live objects that the source holds, or once held. */
  objects: z.array(heldObject),
});

const timing = z.object({ since: time, graceSeenMs: z.number() });

export const FINDINGS_FILE = z.object({ version, sources: z.array(source), timings: z.record(z.string(), timing) });

const healed = z.object({
  ...ref,
  action: z.enum(["create", "update"]),
  source: z.string(),
  paths: z.array(z.string()),
  changes: z.number(),
  writers: z.array(
    z.object({ manager: z.string(), time: z.optional(z.string()), subresource: z.optional(z.string()) }),
  ),
  isDrift: z.boolean(),
  outcome: z.enum(["done", "requested"]),
  time,
});

export const HEALING_FILE = z.object({ version, history: z.array(healed) });

export type SavedAge = z.infer<typeof age>;
export type SavedSides = z.infer<typeof sides>;
export type SavedObject = z.infer<typeof heldObject>;
export type SavedSource = z.infer<typeof source>;
export type SavedTiming = z.infer<typeof timing>;
export type SavedFindings = z.infer<typeof FINDINGS_FILE>;

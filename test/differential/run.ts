import { seeded } from "./random.js";
import { builtinStories, customStories, forget, tell } from "./stories.js";

export const ROUNDS = 6;

/** The judged applies of one seed: a story for each built-in sample and for some random CRDs. */
export async function* appliesOfSeed(plane, seed: number, { builtin = true, crds = 12, rounds = ROUNDS } = {}) {
  const random = seeded(seed);
  const namespace = `seed-${seed}`;
  const first = seed * 1000;
  await plane.request("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
  const stories = [
    ...(builtin ? await builtinStories(plane, first, namespace) : []),
    ...(crds > 0 ? await customStories(plane, random, { first, namespace, crds, perCrd: 5 }) : []),
  ];
  yield* tell(plane, stories, random, rounds);
  await forget(plane, stories);
}

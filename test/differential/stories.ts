import { threeWayMergePatch } from "../../src/apiserver/patch/json-merge.js";
import { write } from "../../src/apiserver/write.js";
import { diff } from "../../src/commands/diff/diff.js";
import { groupBy } from "../../src/object/collections.js";
import { refOf } from "../../src/object/identity.js";
import { withValue } from "../../src/object/json.js";
import { stringifyJson } from "../../src/object/json-text.js";
import { found } from "../../src/object/live-source.js";
import { builtinType } from "../../src/schema/builtin/index.js";
import { typeFromCrd } from "../../src/schema/from-crd.js";
import { untilCrdsServed } from "../support/crds.js";
import { instantiate, loadSamples } from "../support/samples/index.js";
import { isRefused, judge } from "./judge.js";
import { randomCrd, randomSpec } from "./random-crd.js";
import { randomlyEdited } from "./random-edits.js";
import { requireSameAsPredicted } from "./shortcuts.js";

const CLIENT = { serverSide: false, fieldManager: "kubectl-client-side-apply" };
const DEPLOYER = { serverSide: true, fieldManager: "deployer", forceConflicts: true };
const OWN_APPLIERS = [
  CLIENT,
  CLIENT,
  { ...CLIENT, validate: false },
  DEPLOYER,
  DEPLOYER,
  { serverSide: true, fieldManager: "kubectl" },
];
const RIVALS = [
  { serverSide: true, fieldManager: "rival", forceConflicts: true },
  { serverSide: true, fieldManager: "rival" },
];

/** One story for each sample of a built-in kind. `first` numbers them apart from earlier ones. */
export async function builtinStories(plane, first, namespace) {
  const { gitVersion } = (await plane.request("GET", "/version")).body;
  const stories = loadSamples().map((sample, index) => ({
    type: builtinType(refOf(sample), gitVersion),
    manifest: instantiate(sample, first + index, namespace),
  }));
  // An earlier release lacks some kinds.
  const lists = await Promise.all(
    stories.map((story) => plane.request("GET", `${urlOf(story).replace(/[^/]+$/, "")}?limit=1`)),
  );
  return stories.filter((_, index) => lists[index].status === 200);
}

/** Installs random CRDs, and returns a few stories for each one that the server accepts. */
export async function customStories(plane, random, { first, namespace, crds, perCrd }) {
  const stories = [];
  for (let n = first; n < first + crds; n++) {
    const created = await plane.request(
      "POST",
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
      randomCrd(`r${n}.example.com`, random),
    );
    if (created.status !== 201) continue;
    const type = typeFromCrd(created.body, `r${n}.example.com/v1`);
    for (let index = 0; index < perCrd; index++) {
      const metadata = { name: `widget-${n}-${index}`, namespace };
      const manifest = {
        apiVersion: type.apiVersion,
        kind: type.kind,
        metadata,
        spec: randomSpec(type.schema, random),
      };
      stories.push({ type, manifest, crd: created.body });
    }
  }
  await untilCrdsServed(plane);
  return stories;
}

function urlOf({ type, manifest }) {
  const { namespace, name } = manifest.metadata;
  const root = type.apiVersion.includes("/") ? "apis" : "api";
  return `/${root}/${type.apiVersion}${namespace ? `/namespaces/${namespace}` : ""}/${type.plural}/${name}`;
}

async function read(plane, story) {
  const { status, body } = await plane.request("GET", urlOf(story));
  return status === 200 ? body : undefined;
}

/**
 * Tells all stories side by side for some rounds. In each, a story's manifest is edited, predicted through the
 * library and applied by the real kubectl. Now and then a person or a second manager changes the object instead.
 */
export async function* tell(plane, stories, random, rounds) {
  for (const story of stories) story.applier = random.pick(OWN_APPLIERS);
  for (let round = 0; round < rounds; round++) {
    const steps = [];
    for (const story of stories) steps.push(await nextStep(plane, story, random, round === 0));
    for (const [applier, batch] of groupBy(steps, (step) => step.applier)) yield* applyBatch(plane, applier, batch);
  }
}

/** Draws who applies what next. Before that, a person may have edited the object. */
async function nextStep(plane, story, random, isFirst) {
  if (!isFirst && random.chance(0.25)) await editByHand(plane, story, random);
  if (random.chance(0.12)) story.applier = random.pick(OWN_APPLIERS);
  const applier = !isFirst && random.chance(0.15) ? random.pick(RIVALS) : story.applier;
  const staysAsItIs = random.chance(isFirst ? 0.5 : 0.1);
  return { story, applier, manifest: staysAsItIs ? story.manifest : plausibleEdit(story, random) };
}

async function editByHand(plane, story, random) {
  const patch = threeWayMergePatch(story.manifest, plausibleEdit(story, random), story.manifest);
  await plane.request("PATCH", `${urlOf(story)}?fieldManager=kubectl-edit`, patch, "application/merge-patch+json");
}

/** Most edits of a built-in kind are invalid. Drawing again, most of the time, keeps refusals from crowding out merges. */
function plausibleEdit({ type, manifest }, random) {
  const object = randomlyEdited(manifest, type.schema, random);
  const request = { type, object, live: undefined, clusterView: { list: () => found([]) } };
  const redraw = random.chance(0.7) && write(request, { merged: false, strict: true }).refusals.length > 0;
  return redraw ? plausibleEdit({ type, manifest }, random) : object;
}

/** Admission reads its state from caches, which lag behind a write of the same instant. */
const ADMITTED_BY_STATE = ["Pod", "PersistentVolumeClaim", "Ingress"];

async function* applyBatch(plane, applier, batch) {
  const isLate = ({ manifest }) => ADMITTED_BY_STATE.includes(manifest.kind);
  const waves = [batch.filter((step) => !isLate(step)), batch.filter(isLate)].filter((wave) => wave.length > 0);
  const steps = waves.flat();
  const objects = steps.map(({ manifest }) => manifest);
  const before = await Promise.all(steps.map(({ story }) => read(plane, story)));
  const report = await diff({
    ...applier,
    objects,
    kubeconfig: plane.kubeconfig,
    includeObjects: true,
    showSecrets: true,
    explain: true,
  });
  const checkShortcuts = () =>
    applier.serverSide && requireSameAsPredicted({ ...applier, objects, kubeconfig: plane.kubeconfig });
  await checkShortcuts();
  const { serverSide, fieldManager, forceConflicts = false, validate = true } = applier;
  const flags = [
    `--server-side=${serverSide}`,
    `--field-manager=${fieldManager}`,
    `--force-conflicts=${forceConflicts}`,
    `--validate=${validate}`,
  ];
  const apply = (manifests) =>
    plane.kubectl(["apply", "-f", "-", ...flags], manifests.map((object) => stringifyJson(object)).join("\n"));
  let output = "";
  for (const wave of waves) output += (await apply(wave.map(({ manifest }) => manifest))).stdout;
  // Now nearly every apply would change nothing.
  await checkShortcuts();

  for (const [index, { story, manifest }] of steps.entries()) {
    const { name } = manifest.metadata;
    const resource = report.resources.find((entry) => entry.name === name && entry.kind === manifest.kind);
    const wasApplied = output.includes(`/${name} `);
    // An error of a batch need not name its object, and a crash of kubectl ends the batch, so a surprise is applied again alone.
    const alone = wasApplied || isRefused(resource) ? undefined : await apply([manifest]);
    const accepted = wasApplied || alone?.code === 0;
    const step = {
      serverVersion: report.against.serverVersion,
      applier,
      manifest,
      crd: story.crd,
      live: before[index],
      stored: accepted ? await read(plane, story) : undefined,
      refusal: accepted ? undefined : (alone?.stderr.trim() ?? "as predicted"),
      builtin: story.type.origin === "built-in",
      hasStatus: story.type.hasStatusSubresource,
    };
    if (accepted && !RIVALS.includes(applier)) story.manifest = manifest;
    yield { step, ...judge(resource, step) };
  }
}

/** Keeps the server small through a long run. */
export async function forget(plane, stories) {
  for (const story of stories) {
    await plane.request(
      "PATCH",
      urlOf(story),
      withValue({}, ["metadata", "finalizers"], null),
      "application/merge-patch+json",
    );
    await plane.request("DELETE", urlOf(story));
  }
  for (const name of new Set(stories.flatMap(({ crd }) => crd?.metadata.name ?? []))) {
    await plane.request("DELETE", `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}`);
  }
}

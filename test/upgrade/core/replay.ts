import { jsonEqual } from "../../../src/object/json.js";
import { stringifyJson } from "../../../src/object/json-text.js";
import { seeded } from "../../differential/random.js";
import type { ControlPlane } from "../../support/control-plane.js";
import { untilCrdsServed } from "../../support/crds.js";
import { addingRule, EXPRESSIONS } from "./expressions.js";
import { promisesNoChange, randomUpgrade } from "./mutations.js";
import { acceptedObjects } from "./objects.js";
import { STORIES } from "./stories.js";
import { compare } from "./support.js";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const PAIRS_AT_ONCE = 60;
const OBJECTS_DRAWN = 25;

export const storyPairs = () =>
  STORIES.map((story, index) => ({ ...story, label: `story ${index} (${story.expected})` }));

export const expressionPairs = () => EXPRESSIONS.map(([rule]) => ({ label: `the rule ${rule}`, ...addingRule(rule) }));

export const randomPairs = (seed: number, count: number) =>
  Array.from({ length: count }, (_, index) => ({
    label: `seed ${seed + index}`,
    ...randomUpgrade("example.com", seeded(seed + index)),
  }));

/** Judges each pair, and holds the findings against a real server that serves both CRDs. */
export async function replayUpgrades(plane: ControlPlane, pairs) {
  const tally = {
    serverVersion: (await plane.request("GET", "/version")).body.gitVersion,
    witnesses: { replayed: 0, refuted: 0 },
    /** Random objects, under pairs whose findings promise that nothing changes. */
    harmless: { replayed: 0, refuted: 0 },
    /** Findings that the server refuses the new CRD. */
    refusals: { replayed: 0, refuted: 0 },
    /** Pairs whose old CRD the server refuses, which leaves nothing to replay. */
    unusable: 0,
    /** The server's reasons for refusing a new CRD without such a finding. */
    unforeseen: [] as string[],
    refutations: [] as string[],
  };
  for (let start = 0; start < pairs.length; start += PAIRS_AT_ONCE) {
    const batch = [];
    for (const pair of pairs.slice(start, start + PAIRS_AT_ONCE))
      batch.push({ ...pair, was: await install(plane, pair.before), now: await install(plane, pair.after) });
    await untilCrdsServed(plane);
    for (const pair of batch) await replayPair(plane, pair, tally);
    for (const { crd } of batch.flatMap(({ was, now }) => [was, now]))
      if (crd) await plane.request("DELETE", `${CRDS}/${crd.metadata.name}`);
  }
  return tally;
}

let groups = 0;

/** Under a group of its own, so that old and new are served side by side, and without its webhook, which does not run. */
async function install(plane: ControlPlane, { spec }) {
  const group = `g${++groups}.example.com`;
  const { status, body } = await plane.request("POST", `${CRDS}?fieldValidation=Strict`, {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${spec.names.plural}.${group}` },
    spec: { ...spec, group, conversion: undefined },
  });
  if (status !== 201 && status !== 400 && status !== 422)
    throw new Error(`Installing a CRD gave ${status}: ${body.message}`);
  return status === 201 ? { crd: body } : { refusal: body.message };
}

async function replayPair(plane: ControlPlane, { label, before, after, was, now }, tally) {
  function record(claim: "witnesses" | "harmless" | "refusals", refutation: string | undefined) {
    tally[claim].replayed++;
    if (!refutation) return;
    tally[claim].refuted++;
    tally.refutations.push(`${label}: ${refutation}`);
  }
  if (!was.crd) return void tally.unusable++;
  const report = compare(before, after, tally.serverVersion);
  const refusal = report.findings.find(({ rule }) => rule === "crd-refused");
  if (refusal) record("refusals", now.crd && `the server takes the CRD, against "${refusal.message}"`);
  else if (!now.crd && !report.findings.some(({ rule }) => rule === "crd-maybe-refused"))
    tally.unforeseen.push(`${label}: ${now.refusal}`);
  if (!now.crd) return;

  const outcomes = async (story, writesStatus = false) => [
    await outcome(plane, was.crd, story, writesStatus),
    await outcome(plane, now.crd, story, writesStatus),
  ];
  for (const finding of report.findings.filter(({ witness }) => witness)) {
    const { witness } = finding;
    const { subresources } = was.crd.spec.versions.find(({ name }) => name === versionOf(witness.object));
    const [old, next] = await outcomes(witness, subresources?.status !== undefined);
    record("witnesses", refutationOfWitness(finding, old, next));
  }
  if (!promisesNoChange(report)) return;
  for (const story of randomStories(before, after)) {
    const [old, next] = await outcomes(story);
    record("harmless", refutationOfHarmless(report, story, old, next));
  }
}

function refutationOfWitness({ rule, version, witness }, old, next) {
  const differs = old.stored && !jsonEqual(old.stored, next.stored);
  const isRejected = !next.stored;
  if (differs && isRejected === (witness.effect === "rejected")) return undefined;
  return `${rule} at ${version}, "${witness.outcome}": ${account(witness, old, next)}`;
}

function refutationOfHarmless({ findings }, story, old, next) {
  // Only an update may be refused: the model has accepted each object as a create.
  const holds = old.stored ? jsonEqual(old.stored, next.stored) : story.previous !== undefined;
  return holds ? undefined : `[${findings.map(({ rule }) => rule)}]: ${account(story, old, next)}`;
}

/** Creates and updates, by turns, at the first version that both CRDs serve. */
function randomStories(before, after) {
  const served = ({ spec }) => spec.versions.filter(({ served }) => served).map(({ name }) => name);
  const version = served(before).find((name) => served(after).includes(name));
  const objects = version ? acceptedObjects(before, seeded(1), OBJECTS_DRAWN, version) : [];
  return objects.map((object, index) =>
    index % 2 ? { object, previous: { ...objects[index - 1], metadata: object.metadata } } : { object },
  );
}

const versionOf = ({ apiVersion }) => apiVersion.split("/")[1];

/** What the server stores, less what differs between any two CRDs, or else why it refuses. */
async function outcome(plane: ControlPlane, { spec }, { object, previous }, writesStatus: boolean) {
  const apiVersion = `${spec.group}/${versionOf(object)}`;
  const list = `/apis/${apiVersion}${spec.scope === "Namespaced" ? "/namespaces/default" : ""}/${spec.names.plural}`;
  const url = `${list}/${object.metadata.name}`;
  const identity = { apiVersion, kind: spec.names.kind };
  let reply = await plane.request("POST", list, { ...(previous ?? object), ...identity });
  if (previous && reply.status < 300)
    reply = await plane.request("PUT", url, { ...object, ...identity, metadata: reply.body.metadata });
  if (writesStatus && object.status !== undefined && reply.status < 300)
    reply = await plane.request("PUT", `${url}/status`, { ...reply.body, status: object.status });
  await plane.request("DELETE", url);
  if (reply.status >= 300) return { refusal: `${reply.status} ${reply.body.message ?? reply.body}` };
  const { apiVersion: _version, kind: _kind, metadata: _metadata, ...stored } = reply.body;
  return { stored };
}

function account({ object, previous }, ...outcomes) {
  const [old, next] = outcomes.map(({ stored, refusal }) => refusal ?? stringifyJson(stored));
  return `\n  sent ${stringifyJson({ previous, object })}\n  old  ${old}\n  new  ${next}`;
}

// Holds a report against a real apply. It imports nothing from src/, so that a fault there cannot hide itself.

/** An apply may change these without changing the object. */
const SERVER_METADATA = ["managedFields", "resourceVersion", "generation", "uid", "creationTimestamp", "selfLink"];
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export const isRefused = ({ action }) => action === "rejected" || action === "recreate";

const miss = (detail) => ({ verdict: "miss", detail });

/** Judges one entry of a report. In `step`, `stored` is the object after the apply, or `refusal` the server's error. */
export function judge(resource, step) {
  if (resource.action === "unchecked") return miss(`unchecked: ${resource.reasons[0].message}`);
  if (step.refusal !== undefined) return judgeRefusal(resource, step);
  if (isRefused(resource)) return miss(`the server accepts, but: ${resource.reasons[0].message}`);

  const predicted = contentOf(resource.predicted, step);
  const stored = contentOf(step.stored, step);
  const [wrong] = mismatches(predicted, stored, allocatedPositions(resource, stored));
  if (wrong) return miss(`${wrong.at.join(".")}: predicted ${show(wrong.a)}, stored ${show(wrong.b)}`);

  const action = realAction(step);
  if (resource.action !== action) return miss(`action ${resource.action}, really ${action}`);
  // Each path of the report must be readable.
  for (const { path } of [...resource.changes, ...resource.notes]) stepsOf(path);
  return { verdict: action };
}

/** Built-in validation is incomplete by design, so its unpredicted refusals are counted apart. Any other is a miss. */
function judgeRefusal(resource, { refusal, builtin }) {
  if (isRefused(resource)) return { verdict: "refused" };
  const isAboutValues = /is invalid|is forbidden|not in the valid range/.test(refusal);
  const isAboutPatch = /"patch"| patch: /.test(refusal);
  if (builtin && isAboutValues && !isAboutPatch) return { verdict: "unpredicted-refusal", detail: refusal };
  return miss(`the server refuses: ${refusal}`);
}

function realAction(step) {
  if (!step.live) return "create";
  const changes = mismatches(contentOf(step.live, step), contentOf(step.stored, step), []);
  return changes.length === 0 ? "unchanged" : "update";
}

/** The object without what the server and kubectl write for their own use. */
function contentOf(object, { hasStatus }) {
  const content = structuredClone(object);
  const { metadata } = content;
  if (hasStatus) delete content.status;
  for (const field of SERVER_METADATA) delete metadata[field];
  delete metadata.annotations?.[LAST_APPLIED];
  if (Object.keys(metadata.annotations ?? {}).length === 0) delete metadata.annotations;
  return content;
}

/** A value that the server allocates is left out of the prediction, and must have its note. */
function allocatedPositions({ notes, predicted }, stored) {
  return notes
    .filter(({ kind, path }) => kind === "unknown" && !positionOf(path, predicted))
    .map(({ path }) => positionOf(path, stored))
    .filter(Boolean);
}

/** Each place at which `a` and `b` differ, except the `skipped` ones. A position is a list of keys and indexes, as text. */
function mismatches(a, b, skipped, at = []) {
  const skippedBelow = skipped.filter((position) => at.every((key, depth) => position[depth] === key));
  if (skippedBelow.some((position) => position.length === at.length)) return [];
  const areAlike = isContainer(a) && isContainer(b) && Array.isArray(a) === Array.isArray(b);
  const leadsToSkipped = a === undefined && skippedBelow.length > 0;
  if (!areAlike && !leadsToSkipped) return isSameScalar(a, b) ? [] : [{ at, a, b }];
  const keys = new Set([...Object.keys(a ?? {}), ...Object.keys(b)]);
  return [...keys].flatMap((key) => mismatches(childOf(a, key), childOf(b, key), skippedBelow, [...at, key]));
}

function isContainer(value) {
  return typeof value === "object" && value !== null;
}

function childOf(value, key) {
  return isContainer(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** A large integer may be a number on one side and a bigint on the other. */
function isSameScalar(a, b) {
  const exact = (value) => (Number.isInteger(value) ? BigInt(value) : value);
  return exact(a) === exact(b);
}

function show(value) {
  return JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}n` : part));
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const STEP = new RegExp(String.raw`\.?[\w-]+|\[(?:${QUOTED}|[^"\]])+\]`, "g");
const KEY_FIELD = new RegExp(String.raw`(${QUOTED}|[\w-]+)=(${QUOTED}|[^,\]]+)`, "g");

/** Splits `spec.ports[port=80].nodePort` into `spec`, `.ports`, `[port=80]` and `.nodePort`. */
function stepsOf(path) {
  const steps = path.match(STEP) ?? [];
  if (steps.join("") !== path) throw new Error(`the report holds ${path}, which is no path`);
  return steps;
}

/** Where a path of the report leads in an object. Undefined when nothing is there. */
function positionOf(path, object) {
  const position = [];
  let value = object;
  for (const step of stepsOf(path)) {
    const key = keyOf(step, value);
    value = childOf(value, key);
    if (value === undefined) return undefined;
    position.push(key);
  }
  return position;
}

function keyOf(step, parent) {
  if (!step.startsWith("[")) return step.replace(".", "");
  if (!Array.isArray(parent) || /^\[\d+\]$/.test(step)) return unquoted(step.slice(1, -1));
  const fields = [...step.matchAll(KEY_FIELD)];
  const hasKey = (item) => fields.every(([, name, value]) => String(childOf(item, unquoted(name))) === unquoted(value));
  return String(parent.findIndex(hasKey));
}

function unquoted(text) {
  return text.startsWith('"') ? JSON.parse(text) : text;
}

import { cached } from "../../object/memoized.js";

/** Keys, types and reasons repeat from object to object. Messages do not, so a watcher must forget them. */
const REMEMBERED = 10_000;
const splits = new Map<string, string>();

/** Splits `ReconcileFailed`, `CREATE_FAILED` and `not ready` alike, into lower-case words with a space between. */
export function wordsOf(text: string): string {
  if (splits.size > REMEMBERED) splits.clear();
  return cached(splits, text, split);
}

function split(text: string): string {
  return text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z])/g, "$1 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase();
}

/** An underscore stands for a space that may be missing. */
function choiceOf(words: string): string {
  return `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ?")})`;
}

/** Matches any of the words, whole. */
export function anyOf(words: string): RegExp {
  return new RegExp(`\\b${choiceOf(words)}\\b`);
}

/** Matches any of the words at the end, where English has the one that the others describe. */
export function endingIn(words: string): RegExp {
  return new RegExp(`\\b${choiceOf(words)}$`);
}

const FAULTS = `
  fail failed fails failing failures? err errors? errored degraded invalid unhealthy stalled stuck broken fatal denied
  reject\\w* refused declined forbidden unauthori[sz]ed unauthenticated exceeded timed_out timeout crash\\w* back_off
  abort\\w* lost conflict\\w* unsupported unable cannot can_t could_not couldn_t unreachable unresponsive unschedulable
  unrecoverable irrecoverable irreconcilable unsatisf\\w* unresolv\\w* unusable unstable misconfig\\w* mismatch\\w*
  expired revoked corrupt\\w* incompatible incorrect\\w* illegal wrong exception panic faults? faulted faulty bad red
  critical problems? unsuccessful insufficient violat\\w* exhausted damaged dead malformed cancell?ed terminal impaired
  inaccessible killed evicted preempted orphaned abandoned abnormal outage pressure throttled overloaded unexpected\\w*
  already_exists rolled_back rollback_completed? limit_reached non_compliant out_of_(?:memory|space|disk|range|quota|capacity)
  not_(?:allowed|permitted|supported|valid|healthy|authori[sz]ed|compliant|reachable|successful|ok)
`;
const FAILURE = anyOf(FAULTS);
/** Phrases that hold the word for a fault, and deny it or name a setting. */
const NO_FAILURE = new RegExp(
  [
    `\\b(?:no|not|non|without|zero|0) (?:\\w+ )??${choiceOf(FAULTS)}\\b(?! to\\b)`,
    "\\b(?:failed|failures|errors|cancell?ed) 0\\b",
    "\\b(?:fail|failure|fault|error|timeout) (?:over|policy|domains?|threshold|toleran\\w+|budget|configured|free)\\b",
    "\\bred hat\\b",
  ].join("|"),
  "g",
);

/** `NoErrors` and `FailurePolicy` name none. */
export function namesFailure(words: string): boolean {
  return FAILURE.test(words) && FAILURE.test(words.replace(NO_FAILURE, "-"));
}

/** `NoErrors`, `NotDegraded`. */
export function deniesFailure(words: string): boolean {
  return /^(?:no|not) /.test(words) && FAILURE.test(words) && !namesFailure(words);
}

/** Often a fault, but also what is said of a thing that is stopped, or is yet to be made. */
export const ABSENCE = anyOf(`
  not_found missing not_exists? no_matching no_such not_enough disconnected offline down blocked unavailable
`);

export const PAUSE = anyOf(`
  paused? suspend suspended hibernat\\w* stopped halted sleeping asleep unmanaged shut_down shut_off powered_off
  scaled_to_zero on_hold
`);

export const WORK = anyOf(`
  progress\\w* pending wait\\w* await\\w* creating updating upgrading deleting terminating initiali[sz]ing init starting
  restarting stopping pausing suspending resuming provisioning deploying installing uninstalling reconciling scaling
  rolling migrating restoring recovering building preparing processing configuring syncing issuing applying
  bootstrapping validating verifying modifying resizing rebalancing promoting finali[sz]ing importing cloning draining
  connecting joining launching scheduling attaching binding activating replacing renewing retrying queued requested
  submitted ongoing underway not_yet setting_up being inprogress deprovisioning decommissioning reconfiguring
  synchroni[sz]ing downloading uploading loading fetching pulling allocating registering removing destroying rebooting
  rebuilding reloading rotating expanding executing evaluating planning checking backing_up
`);

export const SUCCESS = anyOf(`
  ready available healthy running active succeeded succeed success\\w* completed? finished done ok okay green bound
  established deployed installed provisioned reconciled synced synchroni[sz]ed in_sync applied accepted admitted
  programmed created updated valid validated verified online up connected stable normal operational issued approved
  resolved configured serving passed passing published current live enforced compliant good attached registered
  up_to_date exists reachable listening promoted loaded allocated in_use
`);

export const NEGATION = anyOf(`
  not no non unready inactive incomplete unsynced unbound out_of outdated stale partial partially
`);

/** Steps on the way, which say nothing of what came after. */
export const MILESTONE = endingIn("new scheduled initiali[sz]ed initiated started launched");

/** What is left once a thing has been taken away, whether or not that went well. */
export const REMOVAL = anyOf("delete deleted deletion removed destroyed terminated uninstalled deprovisioned");

/** Fields that tell of what was, or of what is wished for. */
export const NOT_THE_PRESENT = anyOf(`
  previous prev history historical old initial original events transitions transition$ timestamps logs? desired target expected
  spec template
`);

import { gated } from "../diff/gated.js";
import type { Findings } from "../diff/report.js";
import { onceStarted, startedRun } from "../engine/once-started.js";
import { type DiffSettings, gateOf, predict, ungatedFindingsOf } from "../engine/predict.js";
import { messageOf } from "../object/errors.js";
import { type ObjectRef, objectKey } from "../object/identity.js";
import type { LiveSource } from "../object/live-source.js";
import type { ManifestInput } from "../object/manifest.js";
import type { Consequences } from "../report/consequence.js";
import type { Unit } from "../tools/unit.js";
import { withWholeCommand } from "./advice.js";
import type { Ages } from "./ages.js";
import { ConsequenceTracker } from "./consequence-tracker.js";
import type { View } from "./mirror/view.js";
import { Rediff } from "./rediff.js";
import { shareOf, withinShare } from "./share.js";
import { tellingIfSlow } from "./slow-remote.js";
import { SourceHistory } from "./source-history.js";
import { createSourceReader, type Edition, type Reading, type SourceReader } from "./source-reader.js";
import type { SavedSource } from "./state/format.js";
import type { Tracker, Tracking } from "./tracking.js";
import { createWorker } from "./worker.js";

export interface SourceResult {
  /** What `findings` are about. Both are absent until some of the source could be read and compared. */
  readonly edition: Edition | undefined;
  readonly findings: Findings | undefined;
  readonly consequences?: Consequences | undefined;
  readonly ages?: Ages | undefined;
  /** The live objects that it once held. */
  readonly orphans?: readonly ObjectRef[] | undefined;
  /** Why they are not about what the source holds now, as a clause. */
  readonly fault: string | undefined;
}

/** Edits come in bursts. */
const GATHER_MS = 25;
const LONGEST_REST_MS = 500;
/** A renderer that hangs must not leave the source looking current. */
export const PATIENCE_MINUTES = 5;

export interface SourceTracker extends Tracker<SourceResult> {
  /** Reads the source before that is due. */
  poll(): void;
  toSave(): SavedSource;
}

/** Keeps the diff of one source current. `ownReader` is for one that is rendered elsewhere. */
export function trackSource(
  unit: Unit,
  settings: DiffSettings,
  tracking: Tracking,
  ownReader?: SourceReader,
): SourceTracker {
  const { mirror, share, pollMs, log } = tracking;
  const ending = new AbortController();
  const reader = ownReader ?? createSourceReader(unit, mirror, () => polling.wake(GATHER_MS), ending.signal);
  const neighbours = new ConsequenceTracker(mirror, () => comparing.wake(GATHER_MS));
  const history = new SourceHistory(unit.name ?? "", tracking, () => comparing.wake(GATHER_MS));
  let reading: Reading = { edition: undefined, fault: undefined };
  let result: SourceResult | undefined;
  let rediff: Rediff | undefined;
  let view: View | undefined;
  /** The keys of the objects that were edited since the last comparison, unless more than that has changed. */
  let edited: Set<string> | undefined;
  /** Whether a change starts a run of the deploy tool that overwrites more. Any edit can then change any entry. */
  let startsRun = false;
  let delay: string | undefined;

  /** Each source is held against the cluster as it is now, so one whose CRD is not applied yet is not served. */
  async function diffWhole(located: Unit, input: ManifestInput, source: LiveSource): Promise<Findings> {
    const atRest = await predict(located, input, { source, earlier: [] }, settings);
    const predicted = await onceStarted(located, atRest, settings);
    startsRun = predicted !== atRest;
    return ungatedFindingsOf(located, input, predicted, source, settings);
  }

  async function compare(edition: Edition, keys: ReadonlySet<string> | undefined): Promise<Rediff> {
    if (!rediff || !keys || startsRun) return lookUpAgain(edition, undefined);
    const followed = (await rediff.follow(keys)) ? rediff : await lookUpAgain(edition, keys);
    return startedRun(edition.unit, followed.findings) ? lookUpAgain(edition, undefined) : followed;
  }

  async function lookUpAgain(
    { input, unit: located }: Edition,
    keys: ReadonlySet<string> | undefined,
  ): Promise<Rediff> {
    const before = view;
    view = mirror.view({
      listsWhole: true,
      onChange(named) {
        if (named) edited?.add(objectKey(named));
        else edited = undefined;
        comparing.wake(GATHER_MS);
      },
    });
    try {
      const source = withinShare(share, view.source, input);
      const resurveyed = keys && (await rediff?.resurvey(keys, input, source));
      const findings = resurveyed ?? (await diffWhole(located, input, source));
      return new Rediff(
        { ...shareOf(share, findings), name: unit.name },
        source,
        located,
        settings,
        new Set(view.askedTwice),
      );
    } finally {
      before?.source.close();
    }
  }

  function publish(next: SourceResult): void {
    const source = unit.name ?? "";
    if (next.fault !== undefined && next.fault !== result?.fault)
      log("error", "a source is out of date", { source, reason: next.fault });
    const commit = next.edition?.checkout?.commit;
    const isNews = next.edition !== result?.edition || result?.fault !== undefined;
    if (next.fault === undefined && isNews) log("info", "read a source", { source, ...(commit && { commit }) });
    result = next;
    tracking.onResult();
  }

  const comparing = createWorker({
    async run() {
      const { edition, fault } = reading;
      const keys = edition === result?.edition ? edited : undefined;
      edited = new Set();
      if (edition && keys?.size !== 0) {
        const done = tracking.timed("diff");
        rediff = await compare(edition, keys);
        done();
      }
      // The gate judges the owner as a whole, so it comes after each edit too.
      const gate = rediff && gateOf(rediff.findings);
      delay = gate?.delay;
      const isWhole = edition?.input.problems.length === 0;
      const followed = rediff && (await history.follow(gated(rediff.findings, gate), isWhole));
      const consequences = followed && (await neighbours.judge(followed.findings));
      publish({ edition, findings: undefined, ...followed, consequences, fault });
    },
    onError(error) {
      edited = undefined;
      publish({ edition: undefined, findings: undefined, ...result, fault: messageOf(error) });
      comparing.wake(pollMs);
    },
    restMs: (tookMs) => Math.min(tookMs * 4, LONGEST_REST_MS),
    overdue: tracking.overdue,
  });

  function take(next: Reading): void {
    if (next.edition !== reading.edition || next.fault !== reading.fault) comparing.wake();
    reading = next;
  }

  const waitForRemote = tellingIfSlow(tracking.remotePatienceMs, (fault) => take({ ...reading, fault }));
  // Apart from the comparing, so that a slow remote or chart does not hold up the news of an edit.
  const polling = createWorker({
    async run() {
      const fault = `reading it has taken more than ${PATIENCE_MINUTES} minutes`;
      const timer = setTimeout(() => take({ ...reading, fault }), PATIENCE_MINUTES * 60_000);
      const next = await reader.read(waitForRemote).finally(() => clearTimeout(timer));
      // An owner that is rendered elsewhere is no source of the configuration.
      const isConfigured = !ownReader && next.fault !== undefined;
      take(
        isConfigured ? { ...next, fault: withWholeCommand(next.fault, unit.name ?? "", tracking.invocation) } : next,
      );
      // A sync window opens and closes without any change.
      if (rediff && gateOf(rediff.findings)?.delay !== delay) comparing.wake();
      polling.wake(pollMs);
    },
    onError: (error) => log("error", "a source could not be polled", { reason: messageOf(error) }),
  });
  polling.wake();

  return {
    result: () => result,
    poll: () => polling.wake(),
    toSave: () => history.toSave(),
    async stop() {
      const stopped = [polling.stop(), comparing.stop()];
      ending.abort();
      reader.close();
      // A fetch that was under way may have finished meanwhile.
      await Promise.all(stopped).then(reader.close);
      view?.source.close();
      neighbours.close();
      history.close();
    },
  };
}

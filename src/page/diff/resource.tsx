import { useMemo } from "preact/hooks";
import { withoutBookkeeping } from "../../object/bookkeeping.js";
import type { JsonObject } from "../../object/json.js";
import { type Remark, remarksOf } from "../../render/diff/outline.js";
import { countOf, groupDigits } from "../../render/text/style.js";
import { yamlLines } from "../../render/text/yaml-text.js";
import { describePlaces } from "../../render/upgrade/summary.js";
import type { DiffReport, ResourceDiff, UpgradeSummary } from "../../report/diff-report.js";
import { useAdvice } from "../parts/advice.js";
import { Capped, Fold, WhenNear } from "../parts/folding.js";
import { Row } from "../parts/labels.js";
import { SideBySide, Yaml } from "../parts/side-by-side.js";
import { withoutIgnored } from "../parts/without-ignored.js";
import { useAtFilteredPath } from "../shell/path-filter.js";
import { STATES, type Tone } from "../states.js";
import { ChangeRow } from "./change.js";
import { Changes } from "./changes.js";
import { ConsequenceRows } from "./consequence-rows.js";
import type { Context } from "./context.js";

const TONES: Readonly<Partial<Record<Remark["label"], Tone>>> = {
  rejected: "bad",
  recreate: "bad",
  delete: "bad",
  "goes with it": "bad",
  unchecked: "unknown",
  unknown: "unknown",
  ineffective: "warn",
  conflict: "warn",
  warning: "warn",
  "dry run": "warn",
};

interface ResourceProps {
  readonly resource: ResourceDiff;
  readonly context: Context;
}

export function ResourceBody({ resource, context }: ResourceProps) {
  const { report, showErased } = context;
  const { action, changes, ignored = [], upgrade, live, predicted, file } = resource;
  const remarks = remarksOf(resource);
  const erased = remarks.filter(({ label }) => label === "normalized");
  const hasContext = live && predicted && changes.length > 0 && (action === "update" || action === "recreate");
  const sides = hasContext && (() => <ObjectSides {...{ live, predicted, resource }} against={report.against} />);
  const shared = { file, now: report.generatedAt, base: report.base };
  return (
    <>
      <ConsequenceRows consequences={context.consequencesOf(resource)} />
      {resource.moved && (
        <Row label="↯ drift" tone="warn">
          It was deleted in the cluster, while the source held it.
        </Row>
      )}
      {upgrade && <UpgradeRow {...upgrade} />}
      <Remarks remarks={remarks.filter(({ label }) => label !== "normalized")} />
      <Changes {...{ resource, report }} changes={useAtFilteredPath(changes)} sides={sides || undefined} />
      {showErased && <Remarks remarks={erased} />}
      {showErased && ignored.length > 0 && (
        <div class="stack ignored">
          <Capped items={ignored} first={20}>
            {(change) => <ChangeRow key={change.path} change={change} ignoredFor={change.reason} {...shared} />}
          </Capped>
        </div>
      )}
      {action === "create" && predicted && <NewObject value={predicted} isFolded={upgrade !== undefined} />}
      {action === "create" && !predicted && (
        <Row label="object">It is not in this report. diff --include-objects adds it.</Row>
      )}
      {action === "delete" && live && (
        <Row label="object">
          <Fold label="As it is now">{() => <Yaml value={withoutBookkeeping(live)} />}</Fold>
        </Row>
      )}
    </>
  );
}

function NewObject({ value, isFolded }: { readonly value: JsonObject; readonly isFolded: boolean }) {
  const yaml = () => <Yaml value={value} />;
  if (!isFolded) return <WhenNear>{yaml}</WhenNear>;
  return (
    <Row label="object">
      <Fold label="As it would be stored">{yaml}</Fold>
    </Row>
  );
}

interface SidesProps {
  readonly live: JsonObject;
  readonly predicted: JsonObject;
  readonly resource: ResourceDiff;
  readonly against: DiffReport["against"];
}

function ObjectSides({ live, predicted, resource, against }: SidesProps) {
  const [left, right] = useMemo(() => withoutIgnored(live, predicted, resource), [live, predicted, resource]);
  const before = useMemo(() => yamlLines(withoutBookkeeping(left)), [left]);
  const after = useMemo(() => yamlLines(withoutBookkeeping(right)), [right]);
  const afterHeading = resource.ignored?.length ? "After the apply, without what rules ignore" : "After the apply";
  return (
    <SideBySide
      before={before}
      after={after}
      headings={[against.type === "revision" ? `At ${against.name}` : "Live", afterHeading]}
      isYaml
    />
  );
}

export function Remarks({ remarks }: { readonly remarks: readonly Remark[] }) {
  const advise = useAdvice();
  return (
    <Capped items={remarks} first={12}>
      {({ label, message, line }) => (
        <Row label={label === "normalized" ? "erased" : label} tone={TONES[label]}>
          {advise(message)} {line !== undefined && <span class="muted aside">line {line}</span>}
        </Row>
      )}
    </Capped>
  );
}

export function UpgradeRow({ verdict, counts, breaking }: UpgradeSummary) {
  return (
    <Row label="CRD upgrade" tone={STATES[verdict][1]}>
      <b>{verdict}</b>: {groupDigits(counts.breaking)} breaking, {countOf(counts.caution, "caution")},{" "}
      {groupDigits(counts.safe)} safe. <code>kubedelta upgrade</code> has the details.
      <Capped items={breaking} first={5}>
        {({ places, message }) => (
          <p>
            <b class="ink bad">✗</b> <code>{describePlaces(places)[0]}</code> {message}
          </p>
        )}
      </Capped>
    </Row>
  );
}

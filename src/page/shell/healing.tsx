import { describeRef } from "../../object/identity.js";
import { countOf } from "../../render/text/style.js";
import { type Healed, type Healing, type HealTarget, type Held, lacksPermission } from "../../report/healing.js";
import { useAdvice } from "../parts/advice.js";
import { Capped } from "../parts/folding.js";
import { ObjectTitle, Row } from "../parts/labels.js";
import { instantText } from "../view.js";

const HOLD_LABELS: Readonly<Record<Held["hold"], string>> = {
  contested: "contested",
  left: "left alone",
  blocked: "blocked",
  failed: "failed",
  "rate-limit": "waits",
};

/** That healing is on, why it holds back, and what it has written. */
export function HealingPanel({ paused, held, history }: Healing) {
  const caveats = [
    paused.length > 0 && "paused",
    held.length > 0 && `holding back from ${countOf(held.length, "object")}`,
  ].filter(Boolean);
  const isEmpty = caveats.length + history.length === 0;
  return (
    <aside class="healing cards" aria-label="Healing">
      <p class="card-head">
        <b>Healing is on{caveats.length > 0 && `, but ${caveats.join(" and ")}`}</b>
        {history.length === 0 && <span class="muted">It has written nothing yet.</span>}
      </p>
      <div class={isEmpty ? "" : "card-body"}>
        <Capped items={paused} first={4}>
          {(reason) => (
            <Row label="paused" tone="warn">
              {reason}
            </Row>
          )}
        </Capped>
        <Capped items={held} first={4}>
          {(one) => <HeldRow held={one} />}
        </Capped>
        <Capped items={history} first={3}>
          {(write) => <WriteRow write={write} />}
        </Capped>
      </div>
    </aside>
  );
}

function HeldRow({ held }: { readonly held: Held }) {
  const advise = useAdvice();
  const retry = held.retryAt ? ` The next try is at ${instantText(held.retryAt)}.` : "";
  return (
    <Row label={lacksPermission(held) ? "forbidden" : HOLD_LABELS[held.hold]} tone="warn">
      <ObjectTitle {...held} />: {advise(held.reason).replace(/\.$/, "")}.
      <p class="detail">{editorsText(held) + retry}</p>
    </Row>
  );
}

function WriteRow({ write }: { readonly write: Healed }) {
  const { paths, changes, source, time } = write;
  const more = changes > paths.length ? ` and ${changes - paths.length} more` : "";
  const fields = changes > 0 ? `: ${paths.join(", ")}${more}` : "";
  return (
    <Row label="wrote">
      <div class="spread">
        <span>{`${deedOf(write)} ${describeRef(write)} from the source ${source}${fields}.${editorsText(write)}`}</span>
        <span class="muted aside">{instantText(time)}</span>
      </div>
    </Row>
  );
}

function deedOf({ outcome, action, isDrift }: Healed): string {
  if (outcome === "requested") return "Asked the owner to sync";
  if (action === "create") return isDrift ? "Restored the deleted" : "Created";
  return isDrift ? "Put back" : "Applied";
}

function editorsText({ writers }: HealTarget): string {
  const edits = writers.map(({ manager, time }) => (time ? `${manager} at ${instantText(time)}` : manager));
  return edits.length > 0 ? ` Edited by ${edits.join(", and by ")}.` : "";
}

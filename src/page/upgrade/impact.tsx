import { describeRef } from "../../object/identity.js";
import { countOf, groupDigits } from "../../render/text/style.js";
import { describeLocation } from "../../render/text/summary-text.js";
import { EFFECTS } from "../../render/upgrade/impact.js";
import type { AffectedObject, CrdUpgrade, Impact } from "../../report/upgrade-report.js";
import { Capped } from "../parts/folding.js";
import { ObjectTitle, Row, Tags } from "../parts/labels.js";
import type { Item } from "../view.js";

/** A card for the objects of a CRD that are hit, if any is. */
export function impactItems({ name, impact }: CrdUpgrade): Item[] {
  if (!impact || impact.affectedCount + impact.lostVersions.length === 0) return [];
  const { affected, affectedCount, checked } = impact;
  return [
    {
      id: `objects/${name}`,
      states: ["affected"],
      kinds: [name],
      namespaces: affected.map(({ namespace }) => namespace),
      text: () =>
        affected
          .flatMap((object) => [
            describeRef(object),
            ...object.effects,
            ...object.details.map(({ message }) => message),
          ])
          .join(" "),
      title: () => [<b key="name">{name}</b>, `: ${groupDigits(affectedCount)} of ${countOf(checked, "object")}`],
      body: () => <ImpactBody {...impact} />,
    },
  ];
}

function ImpactBody({ affected, affectedCount, effectCounts, lostVersions }: Impact) {
  const unlisted = affectedCount - affected.length;
  return (
    <>
      <Row label="effects">
        {lostVersions.map((version) => (
          <p key={version}>
            <b>{version}</b> goes away, but is still in use
          </p>
        ))}
        {Object.entries(EFFECTS).map(([effect, [label, meaning]]) => {
          const count = effectCounts[effect as keyof typeof EFFECTS];
          return count ? (
            <p key={effect}>
              <b>{`${groupDigits(count)} ${label}`}</b>: {meaning}
            </p>
          ) : null;
        })}
      </Row>
      {affectedCount > 0 && (
        <Row label="objects">
          <Capped items={affected} first={10}>
            {(object) => <Affected object={object} />}
          </Capped>
          {unlisted > 0 && <p class="muted">The report does not list the other {groupDigits(unlisted)}.</p>}
        </Row>
      )}
    </>
  );
}

function Affected({ object }: { readonly object: AffectedObject }) {
  const { kind, namespace, name, effects, details } = object;
  return (
    <div class="place">
      <div class="spread">
        <ObjectTitle {...{ kind, namespace, name }} />
        <span class="meta">
          <Tags tags={effects.map((effect) => EFFECTS[effect][0])} />
          <code class="muted">{describeLocation(object)}</code>
        </span>
      </div>
      <Capped items={details} first={2}>
        {({ message }) => <p class="muted">{message}</p>}
      </Capped>
    </div>
  );
}

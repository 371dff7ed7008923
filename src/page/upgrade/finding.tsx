import { uniqueBy } from "../../object/collections.js";
import { describeRef } from "../../object/identity.js";
import { stringifyJson } from "../../object/json-text.js";
import { countOf, groupDigits } from "../../render/text/style.js";
import { describeLocation } from "../../render/text/summary-text.js";
import type { CrdFinding, FindingGroup } from "../../render/upgrade/finding.js";
import { describePlaces } from "../../render/upgrade/summary.js";
import type { Impact, Witness } from "../../report/upgrade-report.js";
import { isDescription } from "../../upgrade/descriptions/touches.js";
import { Capped, Fold } from "../parts/folding.js";
import { Permalink, Row } from "../parts/labels.js";
import { Yaml } from "../parts/side-by-side.js";
import type { State } from "../states.js";
import { type Item, searchableValue } from "../view.js";
import { WordDiff } from "./word-diff.js";

type Impacts = ReadonlyMap<string, Impact | undefined>;

const NAMED_OBJECTS = 3;

/** One card for the same change in one CRD or several. */
export function findingItem(group: FindingGroup, impacts: Impacts): Item {
  const [{ fingerprint, rule, verdict, proof, approval, touches, ruleVerdict, message, path }] = group;
  const states: [State, ...State[]] = [verdict];
  if (proof === "undecided") states.push("undecided");
  if (approval) states.push("approved");
  const isText = isDescription(group[0]);
  const field = pathEnding(path, isText ? 3 : 2);
  return {
    id: fingerprint,
    aliases: group.map((finding) => finding.fingerprint),
    states,
    kinds: group.map(({ crd }) => crd),
    rules: [rule],
    text: () => group.map(searchText).join(" "),
    title: () => (
      <>
        <code class="strong">{field || crdsText(group)}</code>
        {!isText && <span class="message"> {message}</span>}
      </>
    ),
    tags: [
      Boolean(touches?.length) && `touches ${touches?.join(", ")}`,
      proof === "undecided" && "undecided",
      ruleVerdict && `${ruleVerdict} unless configured`,
      group.length > 1 && countOf(group.length, "finding"),
      rule,
    ],
    folded: verdict === "safe",
    body: () => <FindingBody group={group} impacts={impacts} />,
    ...(verdict !== "safe" && !approval && { approvable: group }),
  };
}

function pathEnding(path: string, steps: number): string {
  const ending = path.split(".").slice(-steps).join(".");
  return ending === path ? path : `…${ending}`;
}

function crdsText(group: FindingGroup): string {
  const { size } = new Set(group.map(({ crd }) => crd));
  return size > 1 ? `${size} CRDs` : group[0].crd;
}

function searchText({ message, fingerprint, places, before, after, approval, file }: CrdFinding): string {
  const values = [before, after].map(searchableValue);
  return [message, fingerprint, file, approval?.reason, ...describePlaces(places), ...values].join(" ");
}

function FindingBody({ group, impacts }: { readonly group: FindingGroup; readonly impacts: Impacts }) {
  const [first] = group;
  const { witness, advice, approval, verdict, proof } = first;
  const places = <Places group={group} />;
  const approved = approval && <Row label="approved">{approval.reason}</Row>;
  if (isDescription(first)) {
    const [, ...wordings] = uniqueBy(group, ({ before, after }) => stringifyJson([before, after]));
    const count = group.reduce((sum, finding) => sum + finding.places.length, 0);
    const where = `${countOf(count, "place")} in ${crdsText(group)}`;
    return (
      <>
        <Row label="edit">
          <WordDiff finding={first} />
        </Row>
        <Row label="where">
          <Fold label={wordings.length > 0 ? `${where}, in ${wordings.length + 1} wordings` : where}>
            {() => places}
          </Fold>
        </Row>
        {approved}
      </>
    );
  }
  return (
    <>
      <Row label="where">{places}</Row>
      {approved}
      {proof === "undecided" && (
        <Row label="undecided" tone="unknown">
          There is neither a proof that this is safe nor an object that it breaks.
        </Row>
      )}
      {witness && verdict === "breaking" && <WitnessRows witness={witness} />}
      {witness && verdict !== "breaking" && (
        <Row label="example">
          <Fold label={`An object that is ${witness.effect}`}>{() => <WitnessRows witness={witness} />}</Fold>
        </Row>
      )}
      {(verdict === "breaking" || proof === "undecided") && <ObjectsRow group={group} impacts={impacts} />}
      {advice && <Row label="advice">{advice}</Row>}
    </>
  );
}

function Places({ group }: { readonly group: FindingGroup }) {
  const [first] = group;
  return (
    <Capped items={group} first={isDescription(first) ? 20 : 3}>
      {(finding) => {
        const { crd, places, fingerprint, witness, before, after } = finding;
        return (
          <div key={fingerprint} class="place">
            <div class="spread">
              <div>
                {crd}
                <Capped items={describePlaces(places)} first={2}>
                  {(place) => <code class="block muted">{place}</code>}
                </Capped>
              </div>
              <span class="meta stacked">
                <code class="muted">{describeLocation(finding)}</code>
                <Permalink id={fingerprint}>{fingerprint}</Permalink>
              </span>
            </div>
            {isDescription(finding) && (before !== first.before || after !== first.after) && (
              <WordDiff finding={finding} />
            )}
            {witness && finding !== first && <Fold label="Its witness">{() => <WitnessRows witness={witness} />}</Fold>}
          </div>
        );
      }}
    </Capped>
  );
}

function WitnessRows({ witness: { object, previous, outcome, effect } }: { readonly witness: Witness }) {
  return (
    <Row label="witness">
      <div class="witness">
        {previous && (
          <figure>
            <figcaption>Stored first</figcaption>
            <Yaml value={previous} />
          </figure>
        )}
        <figure>
          <figcaption>{previous ? "The old CRD accepts this update" : "The old CRD accepts this"}</figcaption>
          <Yaml value={object} />
        </figure>
        <figure>
          <figcaption>The server's expected answer with the new CRD</figcaption>
          <p class={effect === "rejected" ? "notice bad" : "notice warn"}>
            <b class="ink block">{effect}</b> {outcome}
          </p>
        </figure>
      </div>
    </Row>
  );
}

/** The report does not trace an object to one finding, so this speaks of the finding's CRDs. */
function ObjectsRow({ group, impacts }: { readonly group: FindingGroup; readonly impacts: Impacts }) {
  const crds = [...new Set(group.map(({ crd }) => crd))];
  if (crds.every((crd) => !impacts.get(crd))) return <Row label="objects">Existing objects were not checked.</Row>;
  return (
    <Row label="objects">
      {crds.map((crd) => {
        const impact = impacts.get(crd);
        if (!impact || (impact.checked === 0 && impact.unchecked.length > 0))
          return <p key={crd}>The objects of {crd} were not checked.</p>;
        const { affectedCount, checked, affected, unchecked } = impact;
        const counted = `${groupDigits(affectedCount)} of ${countOf(checked, "checked object")} of ${crd} affected`;
        const names = affected.slice(0, NAMED_OBJECTS).map(describeRef).join(", ");
        return (
          <p key={crd}>
            {affectedCount > 0 ? <Permalink id={`objects/${crd}`}>{counted}</Permalink> : counted}
            {names && ` by this or another change: ${names}${affectedCount > NAMED_OBJECTS ? ", …" : ""}`}.
            {unchecked.length > 0 && " Not all could be checked."}
          </p>
        );
      })}
    </Row>
  );
}

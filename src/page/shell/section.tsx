import { useLayoutEffect, useState } from "preact/hooks";
import { groupDigits } from "../../render/text/style.js";
import { Tick } from "../upgrade/approving.js";
import type { Item, Section } from "../view.js";
import { Card } from "./card.js";
import type { Target } from "./links.js";

const FIRST_CARDS = 25;
const MORE_CARDS = 100;

interface SectionProps {
  readonly section: Section;
  /** Its items that pass the filters. */
  readonly shown: readonly Item[];
  readonly filtering: boolean;
  /** The cards that the user has folded or opened. */
  readonly folds: ReadonlyMap<string, boolean>;
  readonly setFolded: (id: string, folded: boolean) => void;
  readonly linked: Item | undefined;
  /** A new value for each link that is followed. */
  readonly arrival: Target | undefined;
}

export function SectionList({ section, shown, filtering, folds, setFolded, linked, arrival }: SectionProps) {
  const [limit, setLimit] = useState(FIRST_CARDS);
  const [chosenOpen, setOpen] = useState<boolean>();
  const linkedAt = linked ? shown.indexOf(linked) : -1;
  useLayoutEffect(() => {
    if (filtering || linkedAt >= 0) setOpen(undefined);
  }, [filtering, arrival]);
  if (shown.length === 0) return null;

  const open = chosenOpen ?? (!section.folded || filtering || linkedAt >= 0);
  // A linked card far down the list is drawn without the thousands before it.
  const drawn = shown.slice(0, limit).concat(linked && linkedAt >= limit ? linked : []);
  const rest = shown.length - drawn.length;
  const total = section.items.length;
  return (
    <section aria-label={section.title}>
      <div class="section-head">
        <h2>
          <button type="button" class="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
            {section.title}
            <span class="count">
              {shown.length < total && `${groupDigits(shown.length)} of `}
              {groupDigits(total)}
            </span>
          </button>
        </h2>
        <span class="muted grow">{section.hint}</span>
        {open && shown.length > 1 && (
          <Tick findings={shown.flatMap(({ approvable = [] }) => approvable)} name={`Tick all of ${section.title}`}>
            Tick all {groupDigits(shown.length)}
          </Tick>
        )}
      </div>
      {open && (
        <div class="cards">
          {drawn.map((item) => (
            <Card
              key={item.id}
              item={item}
              folded={folds.get(item.id) ?? item.folded ?? false}
              setFolded={setFolded}
              arrival={item === linked ? arrival : undefined}
            />
          ))}
        </div>
      )}
      {open && rest > 0 && (
        <button type="button" class="more" onClick={() => setLimit(limit + MORE_CARDS)}>
          {rest > MORE_CARDS ? `Show ${MORE_CARDS} more of ${groupDigits(rest)}` : `Show ${rest} more`}
        </button>
      )}
    </section>
  );
}

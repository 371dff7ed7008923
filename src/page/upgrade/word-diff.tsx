import { useMemo, useState } from "preact/hooks";
import { editsBetween } from "../../render/text/hunks.js";
import { runsOf, wordsOf } from "../../render/upgrade/descriptions.js";
import type { UpgradeFinding } from "../../report/upgrade-report.js";

const CONTEXT_WORDS = 16;

/** A description with its removed words struck out and its added words underlined. */
export function WordDiff({ finding: { before, after } }: { readonly finding: UpgradeFinding }) {
  const [whole, setWhole] = useState(false);
  const runs = useMemo(() => runsOf(editsBetween(wordsOf(before), wordsOf(after))), [before, after]);
  return (
    <p class="prose">
      {runs.map(({ sign, words }, index) => {
        const text = words.join(" ");
        if (sign !== " ") return [sign === "-" ? <del key="-">{text}</del> : <ins key="+">{text}</ins>, " "];
        const head = index > 0 ? CONTEXT_WORDS : 0;
        const tail = index < runs.length - 1 ? CONTEXT_WORDS : 0;
        if (whole || words.length <= head + tail + CONTEXT_WORDS) return `${text} `;
        return [
          `${words.slice(0, head).join(" ")} `,
          <button key="…" type="button" class="tag" aria-label="Show the whole text" onClick={() => setWhole(true)}>
            …
          </button>,
          ` ${words.slice(words.length - tail).join(" ")} `,
        ];
      })}
      {runs.every(({ sign }) => sign === " ") && "(Only the spacing changes.)"}
    </p>
  );
}

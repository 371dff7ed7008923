import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { ageOf } from "../../render/text/style.js";
import type { Review } from "../../report/report.js";
import { instantText } from "../view.js";

const TICK_MS = 20_000;

export const FirstSeen = createContext<Review["firstSeen"]>(undefined);

/** `for 2 h`. */
export function durationText(since: string, now: string): string | undefined {
  return ageOf(since, now)
    ?.replace(/(.*) ago/, "for $1")
    .replace("just now", "for under a minute");
}

/** How long a watcher has seen an entry or a finding, if it says. */
export function Lasted({ seenAs }: { readonly seenAs: string }) {
  const since = useContext(FirstSeen)?.[seenAs];
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (since === undefined) return undefined;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), TICK_MS);
    return () => clearInterval(timer);
  }, [since]);
  const duration = since && durationText(since, new Date().toISOString());
  if (!duration) return null;
  return (
    <time class="tag" dateTime={since} title={`First seen ${instantText(since)}`}>
      seen {duration}
    </time>
  );
}

import { type ComponentChildren, createContext } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import type { UpgradeFinding } from "../../report/upgrade-report.js";

/** A finding that is only ticked has no reason yet. */
interface Mark {
  readonly reason?: string;
}

/** What the reviewer has done on the page, by fingerprint. */
type Marks = ReadonlyMap<string, Mark>;

export interface Approvals {
  readonly marks: Marks;
  /** Without `mark`, it unticks the findings. */
  readonly mark: (findings: readonly UpgradeFinding[], mark?: Mark) => void;
}

export const Approving = createContext<Approvals>({ marks: new Map(), mark: () => {} });

export function useApprovals(): Approvals {
  const [marks, setMarks] = useState<Marks>(new Map());
  return useMemo(
    () => ({
      marks,
      mark: (findings, mark) => setMarks((known) => withMark(known, findings, mark)),
    }),
    [marks],
  );
}

/** A finding that already has a reason keeps it. */
function withMark(known: Marks, findings: readonly UpgradeFinding[], mark: Mark | undefined): Marks {
  const next = new Map(known);
  for (const { fingerprint } of findings) {
    if (!mark) next.delete(fingerprint);
    else if (!known.get(fingerprint)?.reason) next.set(fingerprint, mark);
  }
  return next;
}

interface TickProps {
  readonly findings: readonly UpgradeFinding[];
  readonly name: string;
  readonly children?: ComponentChildren;
}

export function Tick({ findings, name, children }: TickProps) {
  const { marks, mark } = useContext(Approving);
  if (findings.length === 0) return null;
  const marked = findings.filter(({ fingerprint }) => marks.has(fingerprint)).length;
  const all = marked === findings.length;
  return (
    <label class="ticker">
      {children}
      <input
        type="checkbox"
        class="tick"
        aria-label={name}
        checked={all}
        indeterminate={marked > 0 && !all}
        onChange={() => mark(findings, all ? undefined : {})}
      />
    </label>
  );
}

export function PendingApproval({ findings }: { readonly findings: readonly UpgradeFinding[] }) {
  const { marks } = useContext(Approving);
  const reasons = new Set(findings.flatMap(({ fingerprint }) => marks.get(fingerprint)?.reason ?? []));
  if (reasons.size === 0) return null;
  return (
    <p class="pending good">
      <b class="ink">✓ To be approved:</b> {[...reasons].join("; ")}
    </p>
  );
}

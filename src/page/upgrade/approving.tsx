import { type ComponentChildren, createContext } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import type { UpgradeFinding } from "../../report/upgrade-report.js";

/** What the reviewer has done on the page, by fingerprint. A ticked finding has no reason yet. */
type Marks = ReadonlyMap<string, { readonly reason?: string }>;

export interface Approvals {
  readonly marks: Marks;
  /** Without a mark, it takes theirs away. */
  readonly mark: (findings: readonly UpgradeFinding[], mark?: { readonly reason?: string }) => void;
}

export const Approving = createContext<Approvals>({ marks: new Map(), mark: () => {} });

export function useApprovals(): Approvals {
  const [marks, setMarks] = useState<Marks>(new Map());
  return useMemo(
    () => ({
      marks,
      mark: (findings, mark) =>
        setMarks((known) => {
          const next = new Map(known);
          for (const { fingerprint } of findings) {
            if (mark) next.set(fingerprint, known.get(fingerprint)?.reason ? { ...known.get(fingerprint) } : mark);
            else next.delete(fingerprint);
          }
          return next;
        }),
    }),
    [marks],
  );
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

const LONGEST_MINUTES = 15;

/** Notices a recomputation that waits for something which never comes. The thread still answers meanwhile. */
export class Overdue {
  private readonly runs = new Set<{ readonly began: number }>();

  /** The run lasts until the function that this gives is called. */
  begin(): () => void {
    const run = { began: performance.now() };
    this.runs.add(run);
    return () => this.runs.delete(run);
  }

  reason(): string | undefined {
    const [oldest] = this.runs;
    if (!oldest || performance.now() - oldest.began < LONGEST_MINUTES * 60_000) return undefined;
    return `a recomputation has not ended in ${LONGEST_MINUTES} minutes`;
  }
}

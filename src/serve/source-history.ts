import type { Findings } from "../diff/report.js";
import type { ObjectRef } from "../object/identity.js";
import { type Ages, agesAfter } from "./ages.js";
import { OrphanTracker } from "./orphan-tracker.js";
import { Sides } from "./sides.js";
import type { SavedSource } from "./state/format.js";
import type { Tracking } from "./tracking.js";

/** What only a series of comparisons tells of one source: ages, which side moved, and orphans. */
export class SourceHistory {
  private ages: Ages = new Map();
  private sides = new Sides();
  private orphans: ObjectRef[] = [];
  private readonly departed: OrphanTracker;
  /** What the last run left, until the source has been read whole. */
  private saved: SavedSource | undefined;

  /** `onChange` tells of an orphan. */
  constructor(
    private readonly name: string,
    { mirror, savedSources }: Tracking,
    onChange: () => void,
  ) {
    this.departed = new OrphanTracker(mirror, onChange);
    this.saved = savedSources.get(name);
    savedSources.delete(name);
  }

  async follow(plain: Findings, isWhole: boolean): Promise<{ findings: Findings; ages: Ages; orphans: ObjectRef[] }> {
    if (this.saved && isWhole) this.restore(this.saved);
    const findings = this.sides.mark(plain);
    this.ages = agesAfter(this.ages, findings, Date.now());
    // What a broken file held has not left the source.
    if (isWhole) this.orphans = await this.departed.follow(findings);
    return { findings, ages: this.ages, orphans: this.orphans };
  }

  toSave(): SavedSource {
    if (this.saved) return this.saved;
    const ages = Object.fromEntries(this.ages);
    return { name: this.name, ages, sides: this.sides.toSave(), objects: this.departed.toSave() };
  }

  close(): void {
    this.departed.close();
  }

  private restore({ ages, sides, objects }: SavedSource): void {
    this.saved = undefined;
    this.ages = new Map(Object.entries(ages));
    this.sides = new Sides(sides);
    this.departed.restore(objects);
  }
}

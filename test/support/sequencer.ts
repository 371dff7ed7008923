import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The slow files. vitest goes by a file's size, and one of these is small enough to be left running alone at the end. */
const SLOW = /\.live\.test\.ts$|\/hardening\//;

export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    // A file that needs a process of its own goes first, so that no shared process has to make way for it later.
    const rank = ({ project, moduleId }: TestSpecification) => {
      if (project.config.isolate) return 0;
      return SLOW.test(moduleId) ? 1 : 2;
    };
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

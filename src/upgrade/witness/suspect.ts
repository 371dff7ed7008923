import type { Path } from "../../object/path.js";
import type { ResourceType } from "../../schema/schema.js";
import type { Pair } from "../claim.js";

/** A change that may hurt, for which a witness is sought. */
export interface Suspect {
  readonly types: Pair<ResourceType>;
  /** Where the trials' values go. */
  readonly at: Path;
  /** Where the difference must show. */
  readonly place: Path;
}

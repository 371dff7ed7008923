// When a list is a cheaper way to some named objects than a get for each.
import type { ListQuery } from "./list-pages.js";

/** Up to this many gets travel side by side, which no list can beat. */
export const FEW_OBJECTS = 8;
/** Up to this many namespaces are listed one by one, which spares reading everyone else's objects. */
export const FEW_NAMESPACES = 4;
/** A list goes on only while it costs at most this many objects for each get that it saves. */
export const OBJECTS_PER_GET = 10;

/** Each page waits for the one before it, and most of these objects are kept anyway. */
const PAGE_OBJECTS = 2500;

export function queryFor(namespace: string | undefined, wanted: number): ListQuery {
  return { namespace, firstPageAtMost: 4 * wanted, laterPagesAtMost: PAGE_OBJECTS };
}

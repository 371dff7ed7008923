import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../object/errors.js";
import { digList, isList, isObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import type { PageData } from "../../render/formats/html/page-data.js";
import type { Review } from "../../report/report.js";
import { instantText } from "../view.js";

const POLL_MS = 2000;
const TIMEOUT_MS = 10_000;

/** The newest review. `lost` says why it may not be, while the watcher does not answer. */
export function useRefreshed({ review: first, refreshFrom }: PageData): { review: Review; lost: string | undefined } {
  const [review, setReview] = useState(first);
  const [lost, setLost] = useState<string>();
  useEffect(() => {
    if (refreshFrom === undefined) return undefined;
    const fetchIfChanged = reviewFetcher(refreshFrom);
    let answeredAt = new Date();
    const poll = async (): Promise<void> => {
      try {
        const changed = await fetchIfChanged();
        if (changed) setReview(changed);
        answeredAt = new Date();
        setLost(undefined);
      } catch (error) {
        const why = messageOf(error);
        setLost(`What you see is from ${instantText(answeredAt.toISOString())}. The page keeps trying (${why}).`);
      }
      timer = setTimeout(poll, POLL_MS);
    };
    let timer = setTimeout(poll, POLL_MS);
    return () => clearTimeout(timer);
  }, [refreshFrom]);
  return { review, lost };
}

/** Each call gives the watcher's review, or undefined if that is the same as at the last call. */
function reviewFetcher(url: string): () => Promise<Review | undefined> {
  let etag = "";
  let lastText = "";
  return async () => {
    const response = await fetch(url, {
      cache: "no-store",
      headers: etag ? { "If-None-Match": etag } : {},
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.status === 304) return undefined;
    if (!response.ok) throw new Error(`it answers with status ${response.status}`);
    const text = await response.text();
    const review = text === lastText ? undefined : parseReview(text);
    etag = response.headers.get("ETag") ?? "";
    lastText = text;
    return review;
  };
}

function parseReview(text: string): Review {
  const value = text.trimStart().startsWith("{") ? parseJson(text) : null;
  if (!isObject(value) || !isList(value.reports) || !digList(value, "reports").every(isObject))
    throw new Error("its answer is not a list of reports");
  return value as unknown as Review;
}

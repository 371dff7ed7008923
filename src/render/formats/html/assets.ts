import { KubedeltaError } from "../../../object/errors.js";

/** `PageAssets` as JSON. scripts/build.js makes it from src/page. */
declare const KUBEDELTA_PAGE: string | undefined;

interface PageAssets {
  readonly script: string;
  readonly style: string;
  /** As a Content-Security-Policy names them: `sha256-…`. */
  readonly scriptHash: string;
  readonly styleHash: string;
}

export function pageAssets(): PageAssets {
  if (typeof KUBEDELTA_PAGE === "undefined")
    throw new KubedeltaError("the review page exists only in the built package: run `npm run build`, and use dist/");
  return JSON.parse(KUBEDELTA_PAGE);
}

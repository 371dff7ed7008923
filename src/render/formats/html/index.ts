import type { Review } from "../../../report/report.js";
import { pageAssets } from "./assets.js";
import { embedData } from "./embed.js";

export interface HtmlOptions {
  /** A relative URL that answers with a `Review` as JSON. The page polls it, and may then ask its own origin. */
  readonly refreshFrom?: string | undefined;
}

/** The review page: one file that holds its script, its style and the reports, and may load nothing else. */
export function* renderHtml(review: Review, { refreshFrom }: HtmlOptions = {}): Iterable<string> {
  const { script, scriptHash, style, styleHash } = pageAssets();
  const policy = [
    "default-src 'none'",
    `script-src '${scriptHash}'`,
    `style-src '${styleHash}'`,
    "img-src data:",
    ...(refreshFrom === undefined ? [] : ["connect-src 'self'"]),
    "base-uri 'none'",
    "form-action 'none'",
  ];
  // Without an icon of its own, a browser asks the server for one.
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>kubedelta</title>
<style>${style}</style>
</head>
<body>
<noscript>This report is drawn by a script, which is not allowed to run here. Save the file and open it in a browser.</noscript>
`;
  yield* embedData({ review, refreshFrom });
  yield `<script>${script}</script>\n</body>\n</html>\n`;
}

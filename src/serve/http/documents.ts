import { randomUUID } from "node:crypto";
import type { Registry } from "prom-client";
import { stringifyJson } from "../../object/json-text.js";
import { weaklyMemoized } from "../../object/memoized.js";
import { renderHtml } from "../../render/formats/html/index.js";
import type { DiffReport } from "../../report/diff-report.js";
import type { Board } from "../board.js";
import { type Question, type Reply, text } from "./reply.js";

export interface Documents {
  readonly registry: Registry;
  /** Undefined until every report has been computed once. */
  board(): Board | undefined;
  /** There will never be a board. */
  readonly webhookOnly: boolean;
  whyWedged(): string | undefined;
}

const JSON_TYPE = "application/json";
const REVIEW_PATH = "api/v1/review";

/** A body is undefined where there is no such report. */
const DOCUMENTS = new Map<string, { readonly type: string; body(board: Board): string | undefined }>([
  [
    "/",
    {
      type: "text/html; charset=utf-8",
      body: ({ review }) => [...renderHtml(review, { refreshFrom: REVIEW_PATH })].join(""),
    },
  ],
  [`/${REVIEW_PATH}`, { type: JSON_TYPE, body: ({ review }) => stringifyJson(review) }],
  ["/api/v1/diff", { type: JSON_TYPE, body: (board) => reportOf(board, "diff") }],
  ["/api/v1/status", { type: JSON_TYPE, body: (board) => reportOf(board, "status") }],
]);

const etagOf = weaklyMemoized((_: Board) => `"${randomUUID()}"`);

/** The answers of the computing side. */
export async function answerFrom(site: Documents, question: Question): Promise<Reply> {
  if (question.path === "/healthz") return healthReply(site.whyWedged());
  return question.path === "/metrics" ? metricsReply(site.registry) : documentReply(question, site);
}

function healthReply(whyWedged: string | undefined): Reply {
  return whyWedged === undefined ? text(200, "ok") : text(503, whyWedged);
}

async function metricsReply(registry: Registry): Promise<Reply> {
  return { status: 200, headers: { "content-type": registry.contentType }, body: await registry.metrics() };
}

function documentReply({ path, ifNoneMatch }: Question, site: Documents): Reply {
  const document = DOCUMENTS.get(path);
  if (!document || site.webhookOnly) return text(404, "not found");
  const board = site.board();
  if (!board) return text(503, "the cluster is being read for the first time", { "retry-after": "1", refresh: "1" });
  const etag = etagOf(board);
  if (ifNoneMatch?.includes(etag)) return { status: 304, headers: { etag } };
  const body = document.body(board);
  if (body === undefined) return text(404, path.endsWith("diff") ? "the configuration has no sources" : "no report");
  return { status: 200, headers: { "content-type": document.type, etag }, body };
}

/** The contents of a create are for the page: `-o json` has none. */
function withoutObjects(report: DiffReport): DiffReport {
  return { ...report, resources: report.resources.map(({ predicted: _predicted, ...rest }) => rest) };
}

/** On its own, a report must say that it is stale. */
function reportOf(board: Board, command: "diff" | "status"): string | undefined {
  const report = command === "diff" ? board.diff && withoutObjects(board.diff) : board.status;
  return report && stringifyJson({ ...report, warnings: [...board.review.stale, ...report.warnings] });
}

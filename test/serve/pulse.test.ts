import { afterEach, beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { onceAtATime, startFront } from "../../src/serve/front/front.js";
import { answerFrom } from "../../src/serve/http/documents.js";
import { text } from "../../src/serve/http/reply.js";
import { Overdue } from "../../src/serve/overdue.js";
import { createWorker } from "../../src/serve/worker.js";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "performance"] }));
afterEach(() => void vi.useRealTimers());

const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

async function frontOf(ask) {
  const front = await startFront({ listen: "0" }, ask, () => {});
  onTestFinished(front.close);
  front.setReady();
  return async (path: string) => {
    const reply = await fetch(front.url + path, { headers: { connection: "close" } });
    return `${reply.status} ${(await reply.text()).trim()}`;
  };
}

it("is unhealthy after five minutes in which the computing thread does not answer, until it does", async () => {
  let resume: (reply: unknown) => void;
  const answer = new Promise((resolve) => {
    resume = resolve;
  });
  const get = await frontOf(() => answer);
  await pass(295);
  expect([await get("/healthz"), await get("/readyz")]).toEqual(["200 ok", "200 ok"]);
  await pass(10);
  for (const path of ["/healthz", "/readyz", "/metrics", "/api/v1/diff"])
    expect(await get(path)).toBe("503 the thread that computes has not answered for 300 s");
  resume(text(200, "ok"));
  await pass(0);
  expect(await get("/healthz")).toBe("200 ok");
});

it("is unhealthy while a recomputation waits without end, and not after one that failed", async () => {
  const overdue = new Overdue();
  let fail: (error: Error) => void;
  const run = () =>
    new Promise<void>((_, reject) => {
      fail = reject;
    });
  const worker = createWorker({ run, onError() {}, overdue });
  const get = await frontOf((question) => answerFrom({ whyWedged: () => overdue.reason() }, question));
  worker.wake();
  await expect.poll(() => fail).toBeDefined();
  await pass(14 * 60);
  expect(await get("/healthz")).toBe("200 ok");
  await pass(70);
  expect(await get("/healthz")).toBe("503 a recomputation has not ended in 15 minutes");
  fail(new Error("it failed"));
  await worker.stop();
  await pass(5);
  expect(await get("/healthz")).toBe("200 ok");
});

it("asks once for the requests that wait for the same report, and anew for a later one", async () => {
  const inner = vi.fn(async ({ path }) => text(200, path));
  const ask = onceAtATime(inner);
  const questions = [{ path: "/a" }, { path: "/a" }, { path: "/a", ifNoneMatch: "tag" }, { path: "/b" }];
  const replies = await Promise.all(questions.map(ask));
  expect(replies.map(({ body }) => body)).toEqual(["/a\n", "/a\n", "/a\n", "/b\n"]);
  expect(inner).toHaveBeenCalledTimes(3);
  await ask({ path: "/a" });
  expect(inner).toHaveBeenCalledTimes(4);
});

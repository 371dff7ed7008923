import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { competeFor } from "../../src/serve/heal/lease.js";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance", "Date"] }));
afterEach(() => vi.useRealTimers());

const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

/** One Lease with the server's optimistic locking, and replicas that can be cut off from it. */
function arena(spec?: object) {
  let version = 0;
  const server = { lease: spec && { metadata: { resourceVersion: "0" }, spec } };
  function replica(name: string) {
    const link = { down: false, logs: [] };
    const reach = () => (link.down ? Promise.reject(new Error("cut off")) : Promise.resolve());
    const store = {
      read: () => reach().then(() => server.lease),
      async write(current, spec) {
        await reach();
        if (current !== server.lease) return false;
        server.lease = { metadata: { resourceVersion: String(++version) }, spec };
        return true;
      },
      close() {},
    };
    const log = (_, message) => link.logs.push(message);
    return Object.assign(
      link,
      competeFor(store, name, log, () => {}),
    );
  }
  return { server, replica };
}

it("gives one of two replicas the term, for as long as it renews", async () => {
  const { replica } = arena();
  const [a, b] = [replica("a"), replica("b")];
  await pass(0);
  const term = a.term();
  await pass(120);
  expect([term.aborted, a.term(), b.term()]).toEqual([false, term, undefined]);
});

it("ends the term of a replica that is cut off before another begins", async () => {
  const { replica, server } = arena();
  const [a, b] = [replica("a"), replica("b")];
  await pass(5);
  const term = a.term();
  a.down = true;
  const states = [];
  for (let second = 0; second < 30; second++, await pass(1)) states.push(`${!term.aborted} ${b.term() !== undefined}`);
  expect([...new Set(states)]).toEqual(["true false", "false false", "false true"]);
  expect(a.logs.filter((message) => message === "cannot use the lease")).toHaveLength(1);
  expect(server.lease.spec).toMatchObject({ holderIdentity: "b", leaseTransitions: 1 });
});

it.each(["1999", "2999"])("goes by its own clock, though the holder's says %s", async (year) => {
  const renewTime = `${year}-01-01T00:00:00.000000Z`;
  const b = arena({ holderIdentity: "a", leaseDurationSeconds: 30, renewTime }).replica("b");
  await pass(29);
  expect(b.term()).toBeUndefined();
  await pass(4);
  expect(b.term()).toBeDefined();
});

it("does not take a deleted Lease while its holder may still write", async () => {
  const { replica, server } = arena();
  const [a, b] = [replica("a"), replica("b")];
  await pass(5);
  a.down = true;
  server.lease = undefined;
  await pass(6);
  expect([a.term() !== undefined, b.term()]).toEqual([true, undefined]);
  await pass(15);
  expect([a.term(), b.term() !== undefined]).toEqual([undefined, true]);
});

it("stops at once when it finds another holder", async () => {
  const { replica, server } = arena();
  const a = replica("a");
  await pass(0);
  const term = a.term();
  server.lease = { metadata: { resourceVersion: "x" }, spec: { holderIdentity: "b" } };
  await pass(2);
  expect(term.aborted).toBe(true);
});

it("hands the Lease over on shutdown, but only after its last write", async () => {
  const { replica } = arena();
  const [a, b] = [replica("a"), replica("b")];
  await pass(0);
  const term = a.term();
  const released = a.release(new Promise((resolve) => setTimeout(resolve, 5000)));
  await pass(4);
  expect([term.aborted, b.term()]).toEqual([true, undefined]);
  await pass(3);
  await released;
  expect(b.term()).toBeDefined();
});

import { expect, it } from "vitest";
import { Stopwatch } from "../../src/serve/stopwatch.js";

/** Each call is one pass at that second, with a suspicion that managedFields date at `recorded`, or with none. */
function start(saved?) {
  const stopwatch = new Stopwatch(300_000, saved);
  function pass(second: number, recorded?: number, uid = "one") {
    const suspicions = recorded === undefined ? [] : [{ rule: "generation-lag", since: recorded * 1000 }];
    const subject = { item: { key: "Widget/shop/a", object: { metadata: { uid } } } };
    return stopwatch.time([{ subject, suspicions }], second * 1000).due.size === 1;
  }
  const restart = (second: number) => start(stopwatch.toSave(second * 1000));
  const since = () => Object.values(stopwatch.toSave(0)).map((timing) => Date.parse(timing.since) / 1000);
  return {
    pass,
    restart,
    since,
    stale: (isStale: boolean, second: number) => stopwatch.setStale(isStale, second * 1000),
  };
}

it("outlasts a recorded time that keeps moving, or is unknown", () => {
  const [moving, unknown] = [start(), start()];
  expect([0, 200, 300, 301].map((second) => moving.pass(second, second))).toEqual([false, false, false, true]);
  expect([0, 301].map((second) => unknown.pass(second, Infinity))).toEqual([false, true]);
});

it("believes an old recorded time at the start, after a second look, and never later", () => {
  const { pass } = start();
  expect([pass(0, -999), pass(4, -999), pass(5), pass(6, -999), pass(300, -999), pass(307, -999)]).toEqual([
    false,
    true,
    false,
    false,
    false,
    true,
  ]);
});

it("starts again for a new object of the same name", () => {
  const { pass } = start();
  expect([pass(0, 0), pass(301, 0, "two")]).toEqual([false, false]);
});

it("does not count an outage, and keeps a finding through one", () => {
  const { pass, stale } = start();
  pass(0, 0);
  stale(true, 100);
  expect(pass(900, 0)).toBe(false);
  stale(false, 1000);
  expect([pass(1199, 0), pass(1201, 0)]).toEqual([false, true]);
  stale(true, 1300);
  expect(pass(1400, 0)).toBe(true);
  stale(false, 2000);
  expect(pass(2000, 0)).toBe(true);
});

it("goes on after a restart with the grace that is left, and the time at which it first saw", () => {
  const first = start();
  first.pass(0);
  first.pass(10, 10);
  // The second run ends before it has examined anything.
  const { pass, since } = first.restart(110).restart(500);
  expect([pass(1000, 999), pass(1199, 999), pass(1201, 999)]).toEqual([false, false, true]);
  expect(since()).toEqual([10]);
});

it("gives a finding of the last run a second look, unless its object was created again or it had ended", () => {
  const first = start();
  expect([first.pass(0, 0), first.pass(301, 0)]).toEqual([false, true]);
  const [same, another, ended] = [first.restart(400), first.restart(400), first.restart(400)];
  expect([same.pass(1000, 999), same.pass(1004, 999)]).toEqual([false, true]);
  expect([another.pass(1000, 999, "two"), another.pass(1004, 999, "two")]).toEqual([false, false]);
  expect([ended.pass(1000), ended.pass(1001, 999), ended.pass(1005, 999)]).toEqual([false, false, false]);
});

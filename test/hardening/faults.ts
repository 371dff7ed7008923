import fc from "fast-check";

const status = (code, reason) => (response) =>
  response
    .writeHead(code, { "content-type": "application/json", "retry-after": "0" })
    .end(JSON.stringify({ kind: "Status", apiVersion: "v1", status: "Failure", code, reason }));

const FAULTS = {
  reset: (response) => response.socket.destroy(),
  stall: () => {},
  403: status(403, "Forbidden"),
  404: (response) => response.writeHead(404).end("404 page not found"),
  410: status(410, "Expired"),
  429: status(429, "TooManyRequests"),
  500: status(500, "InternalError"),
  503: status(503, "ServiceUnavailable"),
  "an empty object": (response) => response.writeHead(200, { "content-type": "application/json" }).end("{}"),
  async "a body cut off"(response, pass) {
    const { status, headers, body } = await pass();
    response.writeHead(status, headers).write(body.subarray(0, body.length >> 1), () => response.socket?.destroy());
  },
  async "half a body, ended properly"(response, pass) {
    const { status, headers, body } = await pass();
    const { "content-length": _, ...others } = headers;
    response.writeHead(status, others).end(body.subarray(0, body.length >> 1));
  },
};

/** A request without its continue token, which differs from run to run. */
export const placeOf = (url: string) => url.replace(/continue=[^&]*/, "continue").replace(/limit=\d+&?/, "");

/** One plan for each place, where a fault lasts, and `mixed` plans with several faults that may pass. */
export function faultPlans(places: string[], mixed: number, seed: number) {
  const fault = fc.constantFrom(...Object.keys(FAULTS));
  const lasting = fc.sample(fault, { seed, numRuns: places.length, unbiased: true });
  const one = fc.record({ place: fc.constantFrom(...places), fault, times: fc.constantFrom(1, 2, Infinity) });
  return [
    ...places.map((place, index) => [{ place, fault: lasting[index], times: Infinity }]),
    ...fc.sample(fc.array(one, { minLength: 2, maxLength: 5 }), { seed, numRuns: mixed, unbiased: true }),
  ];
}

/** For `startFaultProxy`. Pages are kept short, so that a list can fail halfway. */
export function injecting(plan) {
  const pending = plan.map((step) => ({ ...step }));
  return async (request, response, pass) => {
    request.url = request.url.replace(/limit=\d+/, "limit=8");
    const step = pending.find(({ place, times }) => times > 0 && place === placeOf(request.url));
    if (!step) return false;
    step.times--;
    await FAULTS[step.fault](response, pass);
    return true;
  };
}

import type { KindRef, ObjectRef } from "../object/identity.js";

/** What a run will ask a cluster for. Reading it early changes no answer. */
export interface Forecast {
  readonly objects: readonly ObjectRef[];
  /** For the objects that state none. Without it, that of the context. */
  readonly namespace: string | undefined;
  /** Built-in kinds without a namespace that will be listed. */
  readonly lists: readonly KindRef[];
}

export type Expect = (forecast: Forecast) => void;

export interface MomentOptions {
  /** The run looks at the cluster at one moment, so what was read once need not be read again. */
  readonly isOneMoment?: boolean | undefined;
  /** Gets the way to read ahead in such a run, as soon as requests can be sent. */
  readonly onConnecting?: ((expect: Expect) => void) | undefined;
}

/** Holds forecasts back until their cluster can take them, which may first need a login. */
export class Forecasts {
  private readonly waiting: Forecast[] = [];
  private expect: Expect | undefined;

  add(forecast: Forecast): void {
    if (this.expect) this.expect(forecast);
    else this.waiting.push(forecast);
  }

  sendTo(expect: Expect): void {
    this.expect = expect;
    for (const forecast of this.waiting.splice(0)) expect(forecast);
  }
}

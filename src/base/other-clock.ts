// Gives the job's own code another time than the system's.

/** A `Date` class whose `new Date()` and `Date.now()` go by `now`. Libraries such as Luxon follow it too, but `Intl` does not. */
export function dateOnClock(now: () => number): DateConstructor {
  return new Proxy(Date, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [now()], subclass) as object,
    get: (target, property): unknown => (property === 'now' ? now : Reflect.get(target, property)),
  });
}

/** Calls a synchronous function while the clock stands at `instant`, in epoch milliseconds. No other code can run meanwhile. */
export function atInstant<Result>(instant: number, call: () => Result): Result {
  const running = Date;
  globalThis.Date = dateOnClock(() => instant);
  try {
    return call();
  } finally {
    globalThis.Date = running;
  }
}

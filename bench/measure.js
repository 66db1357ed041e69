export async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
}

export function median(values) {
  return percentile(values, 0.5);
}

/** Runs the contenders in turn, round after round, so that a slow spell of the machine hits them all. Each returns seconds. */
export async function medians({ db }, rounds, contenders) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) {
      // Otherwise one contender would pay for writing out what the one before it left in memory.
      await db.query('checkpoint');
      times[name].push(await run());
      console.error(`  ${name}: ${times[name].at(-1).toFixed(2)} s`);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, seconds]) => [name, median(seconds)]));
}

/** A line of the report. With `atMost` or `atLeast` it says whether the target was met. */
export function figure(name, value, unit, { atMost, atLeast } = {}) {
  const target = atMost ?? atLeast;
  const isMet = atMost === undefined ? value >= atLeast : value <= atMost;
  return {
    figure: name,
    measured: `${Number(value.toPrecision(unit === '%' ? 5 : 3))} ${unit}`,
    target: target === undefined ? '' : `${atMost === undefined ? '≥' : '≤'} ${target}: ${isMet ? 'met' : 'MISSED'}`,
  };
}
